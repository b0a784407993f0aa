import type { Backend, Bytes } from "./backend.ts";

export function memoryBackend(): Backend {
  const records = new Map<string, Bytes>();
  return {
    get: async (names) => names.map((name) => records.get(name)),
    list: async (kind) => [...records.keys()].filter((name) => name.startsWith(`${kind}/`)),
    async write(steps): Promise<void> {
      for (const [name, bytes] of steps.flatMap((step) => [...step])) {
        if (bytes) records.set(name, bytes);
        else records.delete(name);
      }
    },
    // No other tab or process can reach it.
    lock: async () => async (): Promise<void> => {},
  };
}
