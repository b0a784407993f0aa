import type { RuntimeSpec } from "../../protocol/messages.ts";
import type { Runtime } from "../api/types.ts";
import { invalid } from "../options/arguments.ts";

/** The page's end of what a runtime's processes in one run say. */
export interface RuntimeConnection {
  /** Throws on anything that a sound worker would not say. */
  receive(message: unknown): void;
  close(): void;
}

/** The page's side of an optional runtime. */
export interface RuntimeParts {
  readonly spec: RuntimeSpec;
  /** One of its files, for a worker to keep. "script" is its side in the worker. */
  load(file: string): Promise<Uint8Array<ArrayBuffer>>;
  download?(onProgress: (loadedBytes: number, totalBytes: number) => void): Promise<void>;
  connect?(reply: (message: unknown) => void): RuntimeConnection;
}

/** Each subpath is a bundle of its own, so they share no module with the core, only this key. */
const PARTS: unique symbol = /* @__PURE__ */ Symbol.for("sandglass.runtime");

export function createRuntime(parts: RuntimeParts): Runtime {
  return Object.freeze({ name: parts.spec.name, [PARTS]: parts }) as unknown as Runtime;
}

/** All that this page has been given, by id. */
export const knownRuntimes: Map<string, RuntimeParts> = /* @__PURE__ */ new Map();

/** Two runtimes with one id may differ in what they preload. */
export const partsOf = (runtime: unknown): RuntimeParts | undefined => (runtime as { [PARTS]?: RuntimeParts })?.[PARTS];

export function checkRuntimes(runtimes: unknown = []): RuntimeSpec[] {
  if (!Array.isArray(runtimes)) throw invalid("runtimes", "an array", runtimes);
  const specs = new Map<string, RuntimeSpec>();
  for (const runtime of runtimes) {
    const parts = partsOf(runtime);
    if (!parts)
      throw invalid("Each entry of runtimes", "what clang(), pythonPackages(), wasix() or web() returns", runtime);
    if (specs.has(parts.spec.name)) throw invalid("Each entry of runtimes", "a different runtime", parts.spec.name);
    if (!knownRuntimes.has(parts.spec.id)) knownRuntimes.set(parts.spec.id, parts);
    specs.set(parts.spec.name, parts.spec);
  }
  return [...specs.values()];
}
