import { notProvided } from "../core/errors.ts";
import { system } from "../core/system.ts";
import { standIns } from "../missing/stand-ins.ts";
import { DefaultDeserializer, Deserializer, deserialize } from "../v8/deserializer.ts";
import { DefaultSerializer, Serializer, serialize } from "../v8/serializer.ts";

function getHeapStatistics(): Record<string, number> {
  const { limit, used, live } = system.memory();
  return {
    total_heap_size: used,
    total_heap_size_executable: 0,
    total_physical_size: used,
    total_available_size: limit - live,
    used_heap_size: live,
    heap_size_limit: limit,
    malloced_memory: 0,
    peak_malloced_memory: 0,
    does_zap_garbage: 0,
    number_of_native_contexts: 1,
    number_of_detached_contexts: 0,
    total_global_handles_size: 0,
    used_global_handles_size: 0,
    external_memory: 0,
  };
}

/** As in Node, there is nothing to do unless coverage was asked for. Test runners call it regardless. */
function endCoverage(): void {
  if (process.env.NODE_V8_COVERAGE) throw notProvided("NODE_V8_COVERAGE");
}

export default {
  ...standIns(
    "v8",
    `getHeapSnapshot getHeapSpaceStatistics getHeapCodeStatistics setFlagsFromString
     writeHeapSnapshot queryObjects setHeapSnapshotNearHeapLimit GCProfiler`,
  ),
  cachedDataVersionTag: (): number => 0,
  getHeapStatistics,
  takeCoverage: endCoverage,
  stopCoverage: endCoverage,
  Serializer,
  Deserializer,
  DefaultSerializer,
  DefaultDeserializer,
  serialize: (value: unknown): Buffer => serialize(value),
  deserialize: (bytes: unknown): unknown => deserialize(bytes),
  promiseHooks: standIns("v8.promiseHooks", "createHook onInit onBefore onAfter onSettled"),
  startupSnapshot: {
    ...standIns("v8.startupSnapshot", "addDeserializeCallback addSerializeCallback setDeserializeMainFunction"),
    isBuildingSnapshot: (): number => 0,
  },
};
