import { readdirSync, readFileSync } from "node:fs";
import type { AssetName } from "../../src/protocol/messages.ts";
import type { Part } from "../../src/runtimes/python/library/library.ts";
import { bundledFiles, bundleKernelPart } from "./bundle.ts";
import { cached } from "./cache.ts";
import { compileModules, makeImage } from "./python-boot.ts";
import { buildPythonEngine, pyodideFile } from "./python-engine.ts";
import {
  type Files,
  librarySources,
  pack,
  partOf,
  splitOffLate,
  unpack,
  withoutSpareBytecode,
  zoneFiles,
} from "./python-library.ts";
import { packEngine, packFrame } from "./python-zstd.ts";

const RUNTIME = "src/runtimes/python";

function sourcesIn(folder: string, names: RegExp): Uint8Array[] {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => names.test(path));
  return paths.sort().map((path) => readFileSync(`${folder}/${path}`));
}

/** Python's assets. The first four are what every program needs. */
export async function buildPython(): Promise<Record<Extract<AssetName, `python${string}`>, Uint8Array>> {
  const scripts = sourcesIn("scripts/build", /^python.*\.ts$/);
  const versions = ["pyodide", "moment-timezone", "tzdata"].map((name) =>
    readFileSync(`node_modules/${name}/package.json`),
  );
  const engineInputs = [
    ...sourcesIn("src/limits", /\.(ts|wat)$/),
    ...sourcesIn(RUNTIME, /(\.wat|(layout|joint|signatures)\.ts)$/),
  ];
  const modules = unpack(
    await cached("python-modules", [...versions, ...scripts, ...engineInputs], async () =>
      pack([new Map(Object.entries(await buildPythonEngine()))], 0),
    ),
  );
  const engine = new Uint8Array(modules.get("engine") as Uint8Array);

  const libraryInputs = [...versions, ...scripts, ...sourcesIn(RUNTIME, /(\.py|library\.ts)$/)];
  const complete = await cached("python-complete-library", libraryInputs, async () => {
    const { stock, ours } = librarySources();
    const archive = pack([stock, ours], 0);
    // The slowest step. Its result depends on nothing but the compiler and these two.
    const compilerInputs = [pyodideFile("python_stdlib.zip"), readFileSync(`${RUNTIME}/guest/_sandglass/compiler.py`)];
    const bytecode = await cached("python-bytecode", [...compilerInputs, [...stock.keys()].join()], async () =>
      pack([await compileModules(engine, pack([ours, stock], 0), stock)], 0),
    );
    return pack([stock, unpack(bytecode), ours, await compileModules(engine, archive, ours), zoneFiles()], 0);
  });
  const shipped = (): Files => splitOffLate(withoutSpareBytecode(unpack(complete))).early;
  const library = await cached("python-library", [complete, ...scripts], async () => pack([shipped()], 9, partOf));
  const packPart = (part: Part): Promise<Uint8Array> =>
    cached(`${part}-part`, [complete, ...scripts], async () =>
      pack([new Map([...shipped()].filter(([path]) => partOf(path) === part))], 9),
    );
  const late = await cached("python-page", [complete, ...scripts], async () =>
    pack([splitOffLate(unpack(complete)).late], 9),
  );
  const imageInputs = [engine, complete, ...scripts, ...sourcesIn(RUNTIME, /^(?!native|packages).*\.ts$/)];
  const image = await cached("python-image", imageInputs, () => makeImage(engine, complete));

  bundledFiles.add("node_modules/moment-timezone/package.json").add("node_modules/tzdata/package.json");
  const host = await bundleKernelPart(`${RUNTIME}/runtime.ts`);
  return {
    python: await packEngine(engine),
    "python-host": Buffer.from(host),
    "python-image": await packFrame(image),
    "python-library": library,
    "python-modules": await packPart("python-modules"),
    "python-sources": await packPart("python-sources"),
    "python-page": late,
    "python-supplement": modules.get("supplement") as Uint8Array,
    "python-extensions": Buffer.from(await bundleKernelPart(`${RUNTIME}/packages/script.ts`)),
  };
}
