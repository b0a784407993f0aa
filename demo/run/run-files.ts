import type { FileInfo, Sandbox } from "sandglass";
import { extensionOf, isProgram, isWithin, ownFiles } from "../code/paths.ts";
import type { Settings } from "../projects/catalog.ts";

const ENTRY_POINTS = ["app", "server", "run", "start", "index"];

const stemOf = (path: string): string => path.replace(/\.\w+$/, "");
const isInput = (path: string): boolean => ["txt", "in"].includes(extensionOf(path));

/** For a project whose main file was never chosen, or is gone. No file is read: only names count. */
function usualMain(programs: readonly string[], { program, open }: Settings): string | undefined {
  const withStem = (stem: string): string[] => programs.filter((path) => stemOf(path) === stem);
  const mains = withStem("main");
  const wishes = [mains.find((path) => path === program), ...mains, program, ...ENTRY_POINTS.flatMap(withStem), open];
  return wishes.find((path) => path !== undefined && programs.includes(path)) ?? programs[0];
}

/** A move keeps a file's size and time. If a command also changed the file, only its kind is left to go by. */
function newNameOf(gone: FileInfo, added: readonly FileInfo[]): string | undefined {
  const alike = added.filter(({ path }) => extensionOf(path) === extensionOf(gone.path));
  const same = [...alike, ...added].find(
    ({ size, modifiedAt }) => size === gone.size && modifiedAt === gone.modifiedAt,
  );
  return (same ?? (alike.length === 1 ? alike[0] : undefined))?.path;
}

/** The project's main file, which Run runs, and the file that is its input, if any. Both follow a rename. */
export class RunFiles {
  readonly #box: Sandbox;
  readonly #settings: Readonly<Settings>;
  readonly #keep: (change: Settings) => void;
  #files = new Map<string, FileInfo>();
  #turn: Promise<void> = Promise.resolve();
  main: string | undefined;
  input: string | undefined;

  /** `keep` must change `settings`. */
  constructor(box: Sandbox, settings: Readonly<Settings>, keep: (change: Settings) => void) {
    this.#box = box;
    this.#settings = settings;
    this.#keep = keep;
  }

  get programs(): string[] {
    return [...this.#files.keys()].filter(isProgram);
  }

  get inputs(): string[] {
    return [...this.#files.keys()].filter((path) => isInput(path) || path === this.input);
  }

  /** For a rename that the page itself has made, of a file or a folder. */
  moved(from: string, to: string): void {
    for (const role of ["main", "input"] as const) {
      const path = this[role];
      if (path === undefined || !isWithin(path, from)) continue;
      this[role] = to + path.slice(from.length);
      this.#keep({ [role]: this[role] });
    }
  }

  /** Takes in the files and the settings as they are now. */
  refresh(): Promise<void> {
    this.#turn = this.#turn.then(() => this.#refresh());
    return this.#turn;
  }

  async #refresh(): Promise<void> {
    const before = this.#files;
    const all = await ownFiles(this.#box);
    if (this.#box.state === "closed") return;
    this.#files = new Map(all.map((file) => [file.path, file]));
    const added = all.filter(({ path }) => !before.has(path));
    for (const role of ["main", "input"] as const) {
      const known = before.get(this[role] ?? "");
      const candidates = role === "main" ? added.filter(({ path }) => isProgram(path)) : added;
      const name = known && !this.#files.has(known.path) && newNameOf(known, candidates);
      if (name) this.#keep({ [role]: name });
    }
    // A choice outlasts its file, which a restore or a checkout may bring back.
    const { main = "", input = "", program } = this.#settings;
    const { programs } = this;
    this.main = programs.includes(main) ? main : usualMain(programs, this.#settings);
    this.input = this.#files.has(input) ? input : undefined;
    if (this.main !== program) this.#keep({ program: this.main });
  }
}
