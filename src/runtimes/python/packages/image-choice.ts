import { SandboxError } from "../../../errors.ts";
import type { Process, Task } from "../../../worker/syscalls.ts";
import type { GuestDriver } from "../guest-driver.ts";
import type { Library } from "../library/library.ts";
import type { Distribution } from "./distribution.ts";
import type { Image, Step, Wish } from "./image.ts";
import { obtainImage } from "./image-store.ts";
import { SITE_PACKAGES } from "./places.ts";

// Whether a process starts from an image, and from which, depends only on the program and its surroundings. It never
// depends on what a worker has at hand: a missing image is made. So neither a result nor its fuel can tell a cache.

const MAX_WISHED = 256;
const MAX_STEPS = 8;
/** Images are made off the clock, so a run that starts program after program must not ask for new ones without end. */
const MAX_RECIPES_PER_RUN = 16;
const DOTTED_NAME = /^\w+(\.\w+)*$/;

const recipesOfRun = new WeakMap<object, Set<string>>();

export const topOf = (module: string): string => module.split(".")[0] as string;

function isModuleIn(libraries: readonly Library[], module: string): boolean {
  const path = `${SITE_PACKAGES}/${module.replaceAll(".", "/")}`;
  const files = ["/__init__.py", ".py", ".cpython-314-wasm32-emscripten.so", ".abi3.so", ".so"].map(
    (end) => path + end,
  );
  return libraries.some((library) => files.some((file) => library.get(file)));
}

/** A step for each package. Those that need the most come first, since they import much of what the others would. */
function* stepsFor(process: Process, distribution: Distribution, wish: Wish): Task<Step[]> {
  const plain = (names: readonly string[]): string[] =>
    [...new Set(names.slice(0, MAX_WISHED))]
      .filter((name) => DOTTED_NAME.test(name) && !name.includes("__main__"))
      .sort();
  const providerOf = (module: string): string | undefined => distribution.providerOf(topOf(module));
  const packages = [...new Set(plain(wish.modules).flatMap((module) => providerOf(module) ?? []))];
  const weightOf = (name: string): number => distribution.withDependencies([name]).length;
  packages.sort((a, b) => weightOf(b) - weightOf(a));

  const libraries = yield* distribution.filesOf(distribution.withDependencies(packages), process);
  const modules = plain(wish.modules).filter((module) => isModuleIn(libraries, module));
  const attributes = plain(wish.attributes).filter((name) => isModuleIn(libraries, name));
  const steps = packages.map((name) => ({
    modules: modules.filter((module) => providerOf(module) === name),
    attributes: [],
  }));
  return [...steps, { modules: [], attributes }];
}

/** Whether the imports would have gone the same way in this process. */
function suits({ assumptions, absentPaths }: Image, { env, files, pid }: Process, wish: Wish): boolean {
  const ownNames = new Set(wish.ownNames);
  return (
    !assumptions.names.some((name) => ownNames.has(name)) &&
    Object.entries(assumptions.variables).every(([name, value]) => (env[name] ?? null) === value) &&
    (assumptions.cwd ?? files.cwd) === files.cwd &&
    (assumptions.pid ?? pid) === pid &&
    !absentPaths.some((path) => files.kindOf(path))
  );
}

function mayAsk({ runKey }: Process, steps: readonly Step[]): boolean {
  const asked = recipesOfRun.get(runKey) ?? new Set();
  recipesOfRun.set(runKey, asked);
  if (asked.size < MAX_RECIPES_PER_RUN) asked.add(JSON.stringify(steps));
  return asked.has(JSON.stringify(steps));
}

/** The image with as much of the wish as can be had. The program imports the rest itself. */
export function* chooseImage(driver: GuestDriver, distribution: Distribution, wish: Wish): Task<Image | undefined> {
  const { process } = driver;
  const year = new Date(process.clock.nowMs()).getUTCFullYear();
  const taken: Step[] = [];
  let image: Image | undefined;
  try {
    for (const wanted of yield* stepsFor(process, distribution, wish)) {
      const loaded = new Set(image?.assumptions.modules);
      const modules = wanted.modules.filter((module) => !loaded.has(module));
      const step = {
        // Importing a module imports its parents.
        modules: modules.filter((module) => !modules.some((other) => other.startsWith(`${module}.`))),
        attributes: wanted.attributes.filter((name) => !loaded.has(name) && loaded.has(topOf(name))),
      };
      const steps = [...taken, step];
      if (step.modules.length + step.attributes.length === 0 || steps.length > MAX_STEPS || !mayAsk(process, steps))
        continue;
      const next = yield* obtainImage(driver, { distribution: distribution.id, year, steps }, image);
      if (!next || !suits(next, process, wish)) continue;
      image = next;
      taken.push(step);
    }
  } catch (error) {
    // A download has failed. The program's own import tries again, and says why if it fails too.
    if (!(error instanceof SandboxError)) throw error;
  }
  return image;
}
