import { createSandbox, preload, run } from "sandglass";
import { downloadPackages, pythonPackages } from "sandglass/python-packages";
import { afterAll, describe, expect, test, vi } from "vitest";
import { isBrowser } from "../support/guests.ts";
import { counterModule, distributionOf, sideModule } from "../support/side-modules.ts";

// Each run of the tests has wheels of its own, so that none is in a cache already.
const STAMP = `# ${Math.random()}\n`;
const folder = await distributionOf({
  fast: {
    depends: ["base", "libshared"],
    files: {
      "fast/__init__.py": `${STAMP}import base, ctypes, os, random, time
from ._counter import count, tally
try:
    import extra
except ImportError:
    extra = None
shared = ctypes.CDLL("libshared.so")
double = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(lambda n: 2 * n)
generator, year, mode = random.Random(), time.gmtime().tm_year, os.environ.get("FAST_MODE")
settings = open("fast.ini").read() if os.path.exists("fast.ini") else None
sum(range(1_000_000))
def later():
    import extra
    return extra.__name__`,
      "fast/_counter.cpython-314-wasm32-emscripten.so": counterModule("_counter"),
    },
  },
  base: { files: { "base.py": `${STAMP}origin = "package"` } },
  libshared: {
    install_dir: "dynlib",
    imports: [],
    files: { "libshared.so": sideModule('(func (export "f") (result i32) (i32.const 7))') },
  },
  extra: { files: { "extra.py": STAMP } },
  noisy: { files: { "noisy.py": 'print("loading")' } },
  secretive: { files: { "secretive.py": "import os\nkey = os.urandom(8).hex()" } },
  endless: { files: { "endless.py": "while True: pass" } },
  ahead: { depends: ["base"], files: { "ahead.py": `${STAMP}import base` } },
  damaged: { files: { "damaged.py": STAMP } },
  flaky: { files: { "flaky.py": STAMP } },
});
folder.get("damaged-1.2-py3-none-any.whl")[40] ^= 1;

// No request leaves the test: this host's are answered from memory.
const HOST = "https://wheels.test";
const requests = [];
const withheld = new Set(["flaky-1.2-py3-none-any.whl"]);
const realFetch = fetch;
vi.stubGlobal("fetch", async (address, ...rest) => {
  if (!String(address).startsWith(HOST)) return realFetch(address, ...rest);
  const [, place, file] = new URL(address).pathname.split("/");
  if (place === "unreadable") throw new TypeError("Failed to fetch");
  if (place === "simple") return new Response(`<a href="/a/${file}-1.2-py3-none-any.whl">`);
  requests.push(file.split("-")[0]);
  const body = place === "empty" || withheld.has(file) ? undefined : folder.get(file);
  return new Response(body, { status: body ? 200 : 404 });
});
if (!isBrowser) vi.stubEnv("XDG_CACHE_HOME", "node_modules/.cache/sandglass/test");
afterAll(() => vi.unstubAllGlobals());

const progress = [];
const runtimes = [pythonPackages({ url: `${HOST}/a`, onProgress: (event) => progress.push(event) })];
const runPy = (code, options) => run({ language: "python", code }, { runtimes, ...options });
const printedBy = async (code, options) => (await runPy(code, options)).output;

describe("a package", () => {
  test("is not fetched for a program that imports none", async () => {
    expect(await printedBy("import json, subprocess; print(1)")).toBe("1\n");
    expect(requests).toEqual([]);
  });

  test("is fetched in the middle of a run, with what it needs and not what it only tries", async () => {
    const code =
      'import importlib\nprint(0)\nfast = importlib.import_module("fast")\nprint(fast.count(), fast.shared.f(), fast.extra)';
    expect(await runPy(code)).toMatchObject({ output: "0\n1 7 None\n", artifacts: {} });
    expect(requests.toSorted()).toEqual(["base", "fast", "libshared", "pyodide"]);
    const { length } = folder.get("fast-1.2-py3-none-any.whl");
    expect(progress).toContainEqual({ name: "fast", loadedBytes: length, totalBytes: length });
    expect(await printedBy("import fast; print(fast.later())")).toBe("extra\n");
  });

  test("comes from the cache for another page", async () => {
    requests.length = 0;
    expect(
      await printedBy("import base; print(base.origin)", { runtimes: [pythonPackages({ url: `${HOST}/b` })] }),
    ).toBe("package\n");
    expect(requests).toEqual(["pyodide"]);
  });

  test("works in cells and in children, and has metadata before it is imported", async () => {
    const box = await createSandbox({ runtimes });
    const cells = await box.interpreter("python");
    expect((await cells.run("import fast\nfast.count()")).value).toBe("1");
    expect(await cells.run("import noisy\nfast.count()")).toMatchObject({ value: "2", output: "loading\n" });
    const child = `import subprocess; subprocess.run(["python3", "-c", "import extra, fast; print(fast.tally())"])`;
    expect((await box.run({ language: "python", code: child })).output).toBe("101\n");
    await box.destroy();
    expect(await printedBy('from importlib.metadata import version; print(version("Base"))')).toBe("1.2\n");
  });

  test("is read-only, and seen only by the process that imported it", async () => {
    expect(await printedBy("import base; open(base.__file__, 'w')")).toContain("Read-only file system");
    expect(await printedBy("import os; print(os.path.exists('/usr/lib/python3.14/site-packages/base.py'))")).toBe(
      "False\n",
    );
  });

  test("that cannot be had is an ImportError that names it, and is tried again", async () => {
    expect(await printedBy("import damaged")).toMatch(
      /ImportError: damaged is not available.* its SHA-256 is not the one/,
    );
    expect(await printedBy("import flaky")).toMatch(/ImportError: .*the Python package flaky from https:\S+: HTTP 404/);
    withheld.clear();
    expect(await runPy("import flaky")).toMatchObject({ exitCode: 0, output: "" });
    expect(await printedBy("import absent")).toMatch(/ModuleNotFoundError.*\nabsent .* not among the packages/);
    const nowhere = [pythonPackages({ url: `${HOST}/empty` })];
    expect(await printedBy("import fast", { runtimes: nowhere })).toMatch(
      /ImportError: fast .*pyodide-lock.json: HTTP 404/,
    );
    expect(await printedBy("import numpy", { runtimes: [] })).toMatch(
      /ModuleNotFoundError.*\n.*runtimes: \[pythonPackages\(\)\]/,
    );
  });
});

describe("an image", () => {
  const STATE =
    "print(fast.count(), fast.tally(), fast.shared.f(), fast.double(4), fast.mode, fast.settings, fast.base.origin)";

  test("spares a run the import, and gives each the same start", async () => {
    const importing = await runPy(`fast = __import__("fast")\n${STATE}`);
    for (const code of [
      "import fast",
      "try:\n import fast\nfinally: pass",
      "from helper import fast",
      "exec(open('helper.py').read())",
    ]) {
      const result = await runPy(`${code}\n${STATE}\nfast.base.origin = "changed"`, {
        files: { "helper.py": "import fast" },
      });
      expect(result.output).toBe("1 101 7 8 None None package\n");
      expect(result.fuelUsed).toBeLessThan(importing.fuelUsed / 4);
    }
  });

  test("leaves deterministic fuel the same whether it was at hand or not", async () => {
    const options = { runtimes: [pythonPackages({ url: `${HOST}/c` })], deterministic: true };
    const twice = `python3 -c 'import fast; print(fast.generator.random(), id([]))' | python3 -c 'print(__import__("fast").count(), input())'`;
    const [first, second] = [await run(twice, options), await run(twice, options)];
    expect(first.output).toMatch(/^1 0\.\d+ \d+\n$/);
    expect(second).toMatchObject({
      output: first.output,
      fuelUsed: first.fuelUsed,
      peakMemoryBytes: first.peakMemoryBytes,
    });
  });

  test.each([
    ["a variable", "", { env: { FAST_MODE: "x" } }, "x None package"],
    ["a variable that the program sets", "import os; os.environ['FAST_MODE'] = 'y'", {}, "y None package"],
    ["a file of settings", "", { files: { "fast.ini": "z" } }, "None z package"],
    ["a module of the program's", "", { files: { "base.py": "origin = 'own'" } }, "None None own"],
    [
      "an installed module",
      "",
      { files: { "/usr/local/lib/python3.14/site-packages/base.py": "origin = 'pip'" } },
      "None None pip",
    ],
  ])("is not used where the import would see %s", async (_what, before, options, expected) => {
    expect(await printedBy(`${before}\nimport fast\n${STATE}`, options)).toBe(`1 101 7 8 ${expected}\n`);
  });

  test("shares no random state, output or year between runs", async () => {
    const code =
      "import fast, noisy, random, secretive; print(fast.generator.random(), random.random(), secretive.key)";
    const [first, second] = [(await printedBy(code)).split(/\s/), (await printedBy(code)).split(/\s/)];
    expect(first.filter((word, at) => word && word === second[at])).toEqual(["loading"]);
    expect(await printedBy("import fast; print(fast.year)", { deterministic: { now: Date.UTC(2040, 5) } })).toBe(
      "2040\n",
    );
  });

  test("that is being made holds up neither a stop nor the next run", async () => {
    expect(await runPy("import endless", { signal: AbortSignal.timeout(700) })).toMatchObject({ stoppedBy: "abort" });
    expect(await printedBy("import base; print(1)")).toBe("1\n");
  });

  test("counts toward the memory limit", async () => {
    expect(await runPy("import fast; bytearray(24 << 20)", { memoryBytes: 32 * 2 ** 20 })).toMatchObject({
      stoppedBy: "memory",
    });
  });
});

test("pip takes the packages as installed", async () => {
  const { output } = await run("pip install 'fast>=1'; pip install --no-index 'base>2'; pip list | grep -c '1.2$'", {
    runtimes,
  });
  expect(output).toBe("Requirement already satisfied: fast (1.2)\npip: No matching distribution found for base>2\n9\n");
});

test.runIf(isBrowser)("pip goes on to the next index when a browser cannot read an answer", async () => {
  const options = { network: { allow: ["wheels.test"] }, env: { PIP_INDEX_URL: `${HOST}/unreadable` } };
  expect((await run(`pip install --extra-index-url ${HOST}/simple base`, options)).output).toBe(
    "Successfully installed base-1.2\n",
  );
  expect((await run("pip install base", options)).stderr).toMatch(/^pip: No matching distribution found for base: 404/);
});

test("urllib3 is kept from its transport for pages", async () => {
  const files = {
    "urllib3/__init__.py": "from .contrib.emscripten import inject_into_urllib3\ninject_into_urllib3()",
    "urllib3/contrib/emscripten.py": "import js",
  };
  expect(await runPy("import urllib3", { files, runtimes: [] })).toMatchObject({ exitCode: 0, output: "" });
});

test("preload fetches and prepares packages, and refuses a name that there is not", async () => {
  const seen = [];
  await preload(["python", pythonPackages({ url: `${HOST}/a`, preload: ["Ahead"] })], (...figures) =>
    seen.push(figures),
  );
  expect(requests).toContain("ahead");
  expect(seen.at(-1)[0]).toBe(seen.at(-1)[1]);
  await expect(preload([pythonPackages({ url: `${HOST}/a`, preload: ["absent"] })])).rejects.toMatchObject({
    code: "not_found",
  });
  expect(() => pythonPackages({ preload: "numpy" })).toThrow("must be an array of names");
});

test("downloadPackages gives a folder with what a package needs, and no more", async () => {
  const files = await downloadPackages(["ahead"], { url: `${HOST}/a` });
  expect(Object.keys(files)).toEqual(["ahead-1.2-py3-none-any.whl", "base-1.2-py3-none-any.whl", "pyodide-lock.json"]);
  const more = await downloadPackages(["extra"], {
    url: `${HOST}/a`,
    addTo: new TextDecoder().decode(files["pyodide-lock.json"]),
  });
  expect(Object.keys(JSON.parse(new TextDecoder().decode(more["pyodide-lock.json"])).packages)).toEqual([
    "ahead",
    "base",
    "extra",
  ]);
});

test("the onProgress of downloadPackages hears nothing once that call has ended", async () => {
  const heard = new Set();
  const url = `${HOST}/once`;
  await downloadPackages(["noisy"], { url, onProgress: ({ name }) => heard.add(name) });
  await downloadPackages(["endless"], { url });
  expect([...heard]).toEqual(["noisy"]);
});
