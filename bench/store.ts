import type { Benchmark, Sample } from "./benchmark.ts";

const FEW_FILES = 2000;
const RESTORED_FILES = 10_000;
const FILE_BYTES = 5000;

type Operation = "fork" | "mark" | "snapshot";

/** All of the files are in one folder, which is the hard case for a tree of hashes. */
function afterOneChange(operation: Operation, fileCount: number): Sample {
  return (page) =>
    page.evaluate(
      async ({ operation, fileCount }) => {
        const boxes = globalThis as unknown as Record<string, import("sandglass").Sandbox>;
        const files = (): Record<string, string> =>
          Object.fromEntries(Array.from({ length: fileCount }, (_, n) => [`f${n}`, `${n}`]));
        boxes[`box${fileCount}`] ??= await sandglass.createSandbox({
          files: files(),
          store: sandglass.localStore(`${fileCount}`),
        });
        const box = boxes[`box${fileCount}`] as import("sandglass").Sandbox;
        const calls = { fork: () => box.fork(), mark: () => box.files.mark(), snapshot: () => box.snapshot() };
        // The two that take microseconds are repeated after each change, so that the clock can see them.
        const [changes, repeats] = operation === "snapshot" ? [20, 1] : [5, 1000];
        let ms = 0;
        for (let change = 0; change < changes; change++) {
          await box.files.write(`f${change}`, `${Math.random()}`);
          const start = performance.now();
          for (let repeat = 0; repeat < repeats; repeat++) await calls[operation]();
          ms += performance.now() - start;
        }
        return ms / changes;
      },
      { operation, fileCount },
    );
}

/** Stores the same files as a keyed sandbox and as one IndexedDB record each, once. */
async function prepare({ count, bytes }: { count: number; bytes: number }): Promise<void> {
  if (sessionStorage.isPrepared) return;
  const files: Record<string, Uint8Array> = {
    "main.js": new TextEncoder().encode("console.log(require('fs').statSync('d9/f9999').size)"),
  };
  for (let n = 0; n < count; n++) files[`d${n % 10}/f${n}`] = crypto.getRandomValues(new Uint8Array(bytes));
  await (await sandglass.createSandbox({ key: "large", files })).close();
  await new Promise((onsuccess) => {
    const opening = Object.assign(indexedDB.open("plain"), { onsuccess });
    opening.onupgradeneeded = (): void => {
      const table = opening.result.createObjectStore("files");
      for (const [path, content] of Object.entries(files)) table.put(content, path);
    };
  });
  sessionStorage.isPrepared = "yes";
}

function afterReload(work: (bytes: number) => Promise<number>): Sample {
  return async (page) => {
    await page.evaluate(prepare, { count: RESTORED_FILES, bytes: FILE_BYTES });
    await page.reload();
    await page.waitForFunction("globalThis.sandglassImportMs");
    return page.evaluate(work, FILE_BYTES);
  };
}

const restoreAndRun = afterReload(async (bytes) => {
  const start = performance.now();
  const { output } = await (await sandglass.createSandbox({ key: "large" })).run("node main.js");
  if (output !== `${bytes}\n`) throw new Error(output);
  return performance.now() - start;
});

const restore = afterReload(async (bytes) => {
  const start = performance.now();
  const { size } = await (await sandglass.createSandbox({ key: "large" })).files.stat("d9/f9999");
  if (size !== bytes) throw new Error(`The file has ${size} bytes.`);
  return performance.now() - start;
});

const readRecords = afterReload(async (bytes) => {
  const start = performance.now();
  const result = <Value>(request: IDBRequest<Value>): Promise<Value> =>
    new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
  const table = (await result(indexedDB.open("plain"))).transaction("files").objectStore("files");
  const records = await Promise.all(
    (await result(table.getAllKeys())).map((key) => result<Uint8Array>(table.get(key))),
  );
  if (records[0]?.length !== bytes) throw new Error("A record is wrong.");
  return performance.now() - start;
});

const RECORDS = { peerName: "10,000 IndexedDB records, asked for at once", rounds: 5, peer: readRecords };

export const storeBenchmarks: Benchmark[] = [
  ...(["fork", "mark", "snapshot"] as const).map((operation) => ({
    name: `Store, 20,000 files: ${operation === "snapshot" ? "a snapshot" : `1,000 ${operation}s`}`,
    peerName: "2,000 files",
    rounds: 7,
    ours: afterOneChange(operation, FEW_FILES * 10),
    peer: afterOneChange(operation, FEW_FILES),
  })),
  { name: "Store, 10,000 files: restore", ours: restore, ...RECORDS },
  { name: "Store, 10,000 files: restore and run", ours: restoreAndRun, ...RECORDS },
];
