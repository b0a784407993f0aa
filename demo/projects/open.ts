import {
  createSandbox,
  type FileMap,
  localStore,
  memoryStore,
  type Sandbox,
  SandboxError,
  type Store,
} from "sandglass";
import { allSettings, isListedForGood, type RunSettings, type Settings, updateSettings } from "./catalog.ts";
import { EXAMPLES, filesOfExample } from "./examples.ts";
import { packageOptions } from "./packages.ts";

export interface OpenProject {
  readonly id: string;
  name: string;
  readonly box: Sandbox;
  readonly store: Store;
  /** False where the browser gives the page no storage. */
  readonly isStored: boolean;
  readonly settings: Settings;
}

/** What a project starts from. */
export interface Seed {
  readonly name: string;
  readonly files: FileMap;
  /** The permission bits of each file whose bits are not the usual ones. */
  readonly modes?: Readonly<Record<string, number>>;
  /** Each symbolic link's target. */
  readonly links?: Readonly<Record<string, string>>;
  /** Those that are empty. */
  readonly folders?: readonly string[];
  readonly open?: string;
  readonly settings?: RunSettings;
}

/** Run brings its own. */
const SHELL_LIMITS = { maxOutputBytes: 2 ** 20 };

const memoryStores = new Map<string, Store>();

export const hasCode = (error: unknown, ...codes: SandboxError["code"][]): boolean =>
  error instanceof SandboxError && codes.includes(error.code);

export const nameOfProject = (id: string): string | undefined => EXAMPLES.get(id)?.name ?? allSettings()[id]?.name;

export const newProjectId = (): string => `own-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;

/** Adds what a map of files cannot hold. Links come last, so that nothing is written through one. */
async function complete({ files }: Sandbox, { modes = {}, folders = [], links = {} }: Partial<Seed>): Promise<void> {
  for (const [path, mode] of Object.entries(modes)) {
    await files.write(path, await files.read(path, { as: "bytes" }), { mode });
  }
  for (const path of folders) await files.mkdir(path);
  for (const [path, target] of Object.entries(links)) await files.symlink(target, path);
}

/** Each project is a keyed sandbox in a store of its own, so each has its own snapshots and tags. */
async function openBox(
  id: string,
  seed: Partial<Seed>,
  settings: RunSettings,
): Promise<Pick<OpenProject, "box" | "store" | "isStored">> {
  const setup = (box: Sandbox): Promise<unknown> => complete(box, seed).then(() => box.snapshot({ tag: "original" }));
  const options = { key: id, files: seed.files, setup, limits: SHELL_LIMITS, ...(await packageOptions(settings)) };
  const openIn = async (store: Store, isStored: boolean) => {
    return { box: await createSandbox({ store, ...options }), store, isStored };
  };
  try {
    return await openIn(localStore(`playground/${id}`), true);
  } catch (error) {
    if (!hasCode(error, "unavailable")) throw error;
    const store = memoryStores.get(id) ?? memoryStore();
    memoryStores.set(id, store);
    return openIn(store, false);
  }
}

/** Throws `locked` if another tab has it open, and `not_found` if one has deleted it. */
export async function openProject(id: string, seed?: Seed): Promise<OpenProject> {
  const seeded = seed && { ...seed.settings, name: seed.name, open: seed.open };
  const settings: Settings = { ...EXAMPLES.get(id)?.settings, ...allSettings()[id], ...seeded };
  const opened = await openBox(id, seed ?? { files: filesOfExample(id) }, settings);
  const isOwn = !EXAMPLES.has(id);
  if (seeded) updateSettings(id, seeded);
  else if (isOwn && opened.isStored && opened.box.created) {
    // Opening has made it anew, empty, under a name that no list has.
    await eraseProject({ ...opened, id });
    throw new SandboxError("not_found", "That project has been deleted.", { hint: "Choose another." });
  }
  const isStored = opened.isStored && (!isOwn || isListedForGood(id));
  return { ...opened, isStored, id, name: nameOfProject(id) ?? "Project", settings };
}

export async function eraseProject({ id, box, store }: Pick<OpenProject, "id" | "box" | "store">): Promise<void> {
  await box.destroy();
  updateSettings(id, null);
  for (const snapshot of await store.snapshots.list()) await store.snapshots.delete(snapshot.id);
}
