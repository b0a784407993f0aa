import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { type Benchmark, PEERS, peerRunning, type Sample } from "./benchmark.ts";

export interface WasiRun {
  readonly url: string;
  readonly args: string[];
  readonly input: string;
}

const HELLO = '#include <stdio.h>\nint main(void) { puts("Hello, world"); }';
/** Rounds of each kernel in test/wasi/kernels.c, for some tenths of a second. */
const KERNELS = { calls: 60, sieve: 60, matrix: 60, sort: 60, hash: 60, format: 30 };
const ESBUILD = "/node_modules/@esbuild/wasi-preview1/esbuild.wasm";

const built = new Map<string, Promise<string>>();

/** With our own `cc`, once. Gives the module's address. */
function compiled(name: string, source: string): Promise<string> {
  const compile = async (): Promise<string> => {
    writeFileSync(`.${PEERS}/${name}.c`, source);
    const flags = [
      "--clang",
      "--file",
      `${name}.c`,
      "--out",
      ".",
      "--",
      "cc",
      "-O2",
      `${name}.c`,
      "-o",
      `${name}.wasm`,
    ];
    execFileSync(process.execPath, [`${process.cwd()}/dist/cli.js`, "run", ...flags], { cwd: `.${PEERS}` });
    return `${PEERS}/${name}.wasm`;
  };
  if (!built.has(name)) built.set(name, compile());
  return built.get(name) as Promise<string>;
}

/** Our output is kept as what the peer must print too. */
function beside(peer: string, describe: () => Promise<WasiRun>, count = 1): Pick<Benchmark, "ours" | "peer"> {
  let expected = "";
  const ours: Sample = async (page) => {
    const [ms, output] = await page.evaluate(
      async ({ url, args, input, count }) => {
        const boxes = globalThis as unknown as Record<string, import("sandglass").Sandbox>;
        boxes[url] ??= await sandglass.createSandbox({
          files: { main: new Uint8Array(await (await fetch(url)).arrayBuffer()) },
        });
        const start = performance.now();
        let printed = "";
        for (let done = 0; done < count; done++) {
          const { ok, output } = await boxes[url].run(["./main", ...args], { stdin: input });
          if (!ok || output === "") throw new Error(`Sandglass printed ${JSON.stringify(output)}`);
          printed = output;
        }
        return [(performance.now() - start) / count, printed] as const;
      },
      { ...(await describe()), count },
    );
    expected = output;
    return ms;
  };
  return { ours, peer: async (page) => peerRunning(peer, JSON.stringify(await describe()), expected, count)(page) };
}

const UNMETERED = { peerName: "the same module, unmetered", rounds: 7 };

export const wasiBenchmarks: Benchmark[] = [
  {
    name: "WASI: hello world, warm",
    peerName: "@wasmer/sdk",
    isIsolated: true,
    rounds: 7,
    ...beside("wasmer", async () => ({ url: await compiled("hello", HELLO), args: [], input: "" }), 20),
  },
  {
    name: "WASI compute: esbuild minifies acorn",
    ...UNMETERED,
    ...beside("unmetered", async () => ({
      url: ESBUILD,
      args: ["--minify"],
      input: readFileSync("node_modules/acorn/dist/acorn.js", "utf8"),
    })),
  },
  ...Object.entries(KERNELS).map(([kernel, scale]) => ({
    name: `WASI compute: C, ${kernel}`,
    ...UNMETERED,
    ...beside("unmetered", async () => ({
      url: await compiled("kernels", readFileSync("test/wasi/kernels.c", "utf8")),
      args: [kernel, `${scale}`],
      input: "",
    })),
  })),
];
