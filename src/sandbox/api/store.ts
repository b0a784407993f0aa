import { host } from "#host";
import { NO_DISK_LIMITS } from "../../protocol/limits.ts";
import type { Backend } from "../../store/backends/backend.ts";
import type { Repository } from "../../store/repository.ts";
import { exportOf, treeFromArchive } from "../files/archives.ts";
import { checkFilled } from "../files/arguments.ts";
import { checkOptions, checkText } from "../options/arguments.ts";
import { diskLimitsOf } from "../options/policy.ts";
import { loadPart } from "./load-part.ts";
import { checkTag, openers } from "./store-access.ts";
import type { Store } from "./types.ts";

const localStores = new Map<string, Store>();

function createStore(openBackend: () => Promise<Backend>): Store {
  let opening: Promise<Repository> | undefined;
  const open = (): Promise<Repository> => {
    opening ??= Promise.all([loadPart(import("../../store/repository.ts")), loadPart(openBackend())]).then(
      ([{ Repository }, backend]) => new Repository(backend),
      (error: unknown) => {
        opening = undefined;
        throw error;
      },
    );
    return opening;
  };
  const checked = (idOrTag: string): string => checkFilled("A snapshot's id or tag", idOrTag);
  const snapshots: Store["snapshots"] = {
    list: async () => (await open()).snapshots.list(),
    tag: async (idOrTag, tag) => (await open()).snapshots.tag(checked(idOrTag), checkTag(tag)),
    delete: async (idOrTag) => (await open()).snapshots.delete(checked(idOrTag)),
    export: async (idOrTag) => exportOf(await (await open()).snapshots.load(checked(idOrTag), NO_DISK_LIMITS)),
    async import(archive, options = {}) {
      const { tag, ...limits } = checkOptions("snapshots.import", options, ["tag", "diskBytes", "maxFiles"]);
      if (tag !== undefined) checkTag(tag);
      const tree = await treeFromArchive(archive, diskLimitsOf(limits));
      const repository = await open();
      return repository.snapshots.save(repository.outlineOf(tree, undefined), tag);
    },
  };
  const store = { snapshots } as Store;
  openers.set(store, open);
  return store;
}

/** IndexedDB in a browser; on Node a folder, which `name` may give. */
export function localStore(name?: string): Store {
  const place = host.storePlace(name === undefined ? undefined : checkText("name", checkFilled("name", name)));
  if (!localStores.has(place))
    localStores.set(
      place,
      createStore(() => host.openStore(place)),
    );
  return localStores.get(place) as Store;
}

export function memoryStore(): Store {
  return createStore(async () => (await import("../../store/backends/memory.ts")).memoryBackend());
}
