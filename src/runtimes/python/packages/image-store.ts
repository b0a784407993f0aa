import { encode } from "../../../fs/raw-text.ts";
import { DEFAULT_LIMITS } from "../../../protocol/limits.ts";
import type { Errand, Process, Task } from "../../../worker/syscalls.ts";
import type { GuestDriver } from "../guest-driver.ts";
import type { Image, Recipe, Step } from "./image.ts";

const MAX_KEPT_BYTES = 256 * 2 ** 20;
const MAX_KEPT_REFUSALS = 256;
/** What a sandbox has unless it is told otherwise. A process that differs in a variable that was read gets no image. */
const VARIABLES = { HOME: "/home/user", LANG: "C.UTF-8", PATH: "/usr/local/bin:/usr/bin:/bin", USER: "user" };
/** The bound that counts is fuel, since it is the same on every machine. seaborn takes about a tenth of it. */
const LIMITS = { ...DEFAULT_LIMITS, fuel: 3e11, timeoutMs: 600_000, memoryBytes: 512 * 2 ** 20 };
const STANDARD_DESCRIPTORS = 3;

interface Making {
  readonly errand: Errand;
  waiters: number;
  image?: Image;
}

/** By recipe. The last used is at the end. */
const kept = new Map<string, Image>();
/** The recipes whose imports failed, or did something that an image cannot hold. */
const refused = new Set<string>();
const makings = new Map<string, Making>();

const sizeOf = ({ data, heap }: Image): number => data.length + heap.length;

function keep(key: string, image: Image): void {
  kept.delete(key);
  kept.set(key, image);
  let bytes = [...kept.values()].reduce((sum, each) => sum + sizeOf(each), 0);
  for (const [oldKey, old] of kept) {
    if (bytes <= MAX_KEPT_BYTES) break;
    kept.delete(oldKey);
    bytes -= sizeOf(old);
  }
}

/** The form that guest/_sandglass/package_images.py reads. */
function describeStep({ modules, attributes }: Step): Uint8Array {
  const variables = Object.entries(VARIABLES).map(([name, value]) => `${name}=${value}`);
  return encode(["image", 0, modules.join(" "), attributes.join(" "), ...variables].join("\0"));
}

function* importAndCapture(driver: GuestDriver, step: Step, before: Image | undefined): Task<Image | undefined> {
  const { process, library } = driver;
  const extensions = yield* driver.extensions();
  extensions.beginImage();
  if (before) yield* extensions.restore(before);
  yield* driver.runLaunch(describeStep(step));
  const { assumptions } = extensions;
  if (!assumptions || process.files.descriptors().size > STANDARD_DESCRIPTORS) return undefined;
  // What exists by now is in every sandbox, or is the imports' own work, such as a cache.
  const absent = [...(library.outside ?? [])].filter((path) => !process.files.kindOf(path));
  return {
    ...extensions.capture(),
    assumptions,
    absentPaths: [...new Set([...(before?.absentPaths ?? []), ...absent])],
  };
}

function startMaking(asker: GuestDriver, recipe: Recipe, before: Image | undefined): Making {
  const { engine } = asker;
  function* program(process: Process): Task<number> {
    making.image = yield* importAndCapture(yield* engine.open(process), recipe.steps.at(-1) as Step, before);
    return 0;
  }
  const deterministic = { seed: 0, now: Date.UTC(recipe.year, 0, 1) };
  const making: Making = {
    errand: asker.process.startErrand(program, { env: VARIABLES, limits: LIMITS, deterministic }),
    waiters: 0,
  };
  return making;
}

/** Waits, off the clock, until the worker has the image or knows that there can be none. `before` lacks the last step. */
export function* obtainImage(asker: GuestDriver, recipe: Recipe, before: Image | undefined): Task<Image | undefined> {
  const key = JSON.stringify(recipe);
  const known = kept.get(key);
  if (known) keep(key, known);
  if (known || refused.has(key)) return known;

  const making = makings.get(key) ?? startMaking(asker, recipe, before);
  const { errand } = making;
  makings.set(key, making);
  making.waiters++;
  try {
    while (!errand.ending) yield { ready: (): boolean => errand.ending !== undefined, on: "asset" };
  } finally {
    if (--making.waiters === 0) {
      makings.delete(key);
      errand.stop();
    }
  }
  // What an import prints is the program's to show.
  const image = errand.hasOutput ? undefined : making.image;
  if (image) keep(key, image);
  else if (errand.ending === "done" && refused.size < MAX_KEPT_REFUSALS) refused.add(key);
  return image;
}
