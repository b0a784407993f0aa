import type { Backend, Bytes } from "./backend.ts";

export function memoryBackend(): Backend {
  const records = new Map<string, Bytes>();
  const held = new Set<string>();
  return {
    get: async (names) => names.map((name) => records.get(name)),
    list: async (kind) => [...records.keys()].filter((name) => name.startsWith(`${kind}/`)),
    async write(steps): Promise<void> {
      for (const [name, bytes] of steps.flatMap((step) => [...step])) {
        if (bytes) records.set(name, bytes);
        else records.delete(name);
      }
    },
    // No other tab or process can reach it, and this page's own users queue before they ask.
    lock: async (name) =>
      held.has(name) || !held.add(name) ? undefined : async (): Promise<void> => void held.delete(name),
  };
}
