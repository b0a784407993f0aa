import { type Content, readContent } from "../fs/content.ts";
import { attempt, ErrnoError } from "../fs/errno.ts";
import { O_RDWR } from "../fs/open-flags.ts";
import { inodeAt } from "../fs/tree.ts";
import { hasWasmMagic } from "../limits/wasm/module.ts";
import { CATALOGUE } from "../programs/catalogue.ts";
import { relay } from "../programs/network/relay.ts";
import type { Language } from "../protocol/languages.ts";
import { LANGUAGES } from "../protocol/languages.ts";
import type { AssetName, RuntimeSpec } from "../protocol/messages.ts";
import { node, warmNode } from "../runtimes/javascript/node.ts";
import { python, warmPython } from "../runtimes/python/program.ts";
import type { runWasi } from "../runtimes/wasi/wasi.ts";
import type {
  Environment,
  Loader,
  Process,
  ProcessFiles,
  Program,
  Programs,
  RuntimeScript,
  Task,
} from "../worker/syscalls.ts";
import { Exited } from "../worker/syscalls.ts";

type Resolved = ReturnType<Programs["resolve"]>;

function fromAsset(asset: AssetName, name: string): Program {
  return function* (process: Process): Task<number> {
    const exports = yield* process.script<Record<string, Program>>(asset);
    return yield* (exports[name] as Program)(process);
  };
}

function fromRuntime({ id }: RuntimeSpec, what: string | Content): Program {
  return function* (process: Process): Task<number> {
    return yield* (yield* process.script<RuntimeScript>(`${id}#script`)).run(process, id, what);
  };
}

/** As Node does for itself: a standard descriptor that is closed becomes /dev/null. */
function withStandardStreams(program: Program): Program {
  return (process: Process): Task<number> => {
    // Each `open` takes the lowest free number.
    for (const fd of [0, 1, 2]) if (!process.files.find(fd)) process.files.open("/dev/null", O_RDWR);
    return program(process);
  };
}

/** Every Vite needs native code, and blames npm for its absence. So its failure gets the true cause, and the way on. */
function withViteAdvice(program: Program): Program {
  return function* (process: Process): Task<number> {
    const script = process.argv.find((arg) => /(^|\/)vite(\.js)?$/.test(arg));
    const isVite = script && attempt(() => process.files.realpath(script))?.endsWith("/node_modules/vite/bin/vite.js");
    if (!isVite) return yield* program(process);
    try {
      return yield* program(process);
    } catch (error) {
      if (!(error instanceof Exited) || error.code === 0) throw error;
      const hasWeb = process.programs.builtIn.includes("devserver");
      const way = hasWeb ? "Run" : 'Add web() from "sandglass/web" to the runtimes option, and run';
      const advice = `Vite needs native code, which a sandbox cannot run. ${way} \`devserver\` in its place (docs/web.md).`;
      yield* process.print("stderr", `\n${advice}\n`);
      throw error;
    }
  };
}

const BUILT_IN: ReadonlyMap<string, Program> = new Map([
  ["node", withStandardStreams(withViteAdvice(node))],
  ["python", python],
  ["python3", python],
  ...Object.entries(CATALOGUE).flatMap(([asset, names]) =>
    names.split(" ").map((name): [string, Program] => [name, fromAsset(`shell-${asset}`, name)]),
  ),
]);

/** For `preload`: what starts each language's command ahead of its first run. */
const WARMERS: Readonly<Record<string, (loader: Loader) => Task<unknown>>> = {
  node: warmNode,
  python3: warmPython,
  *bash({ assets }): Task<void> {
    for (const asset of Object.keys(CATALOGUE)) yield* assets.script(`shell-${asset}`);
  },
};

const BUILT_IN_FOLDER = /^\/(usr\/(local\/)?)?bin\//;
/** For a process that has no PATH. */
const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";
/** These two are Linux's. */
const HEAD_BYTES = 256;
const MAX_INTERPRETERS = 4;
const EXECUTABLE = 1;

function headOf(files: ProcessFiles, path: string): Uint8Array {
  const head = new Uint8Array(HEAD_BYTES);
  return head.subarray(0, readContent(files.contentOf(path), 0, head));
}

/** A WebAssembly program needs no execute bit, since most ways of putting one in a sandbox lose it. */
function canRun(files: ProcessFiles, path: string): boolean {
  return attempt(() => (files.stat(path).mode & 0o100) !== 0 || hasWasmMagic(headOf(files, path))) ?? false;
}

/** The one place that knows every runtime. */
class Catalogue implements Programs {
  readonly builtIn: readonly string[];
  readonly relay: Programs["relay"] = relay;
  readonly runtimes: readonly RuntimeSpec[];
  readonly #programs = new Map(BUILT_IN);

  constructor(runtimes: readonly RuntimeSpec[]) {
    this.runtimes = runtimes;
    for (const runtime of runtimes)
      for (const name of runtime.commands) this.#programs.set(name, fromRuntime(runtime, name));
    this.builtIn = [...this.#programs.keys()].sort();
  }

  *gateway(process: Process): Task<number> {
    return yield* (yield* process.script<Program>("gateway"))(process);
  }

  isBuiltIn(path: string): boolean {
    return this.#builtInAt(path) !== undefined;
  }

  locate(files: ProcessFiles, name: string, searchPath: string | undefined): string[] {
    return this.#candidates(files, name, searchPath).filter((path) => this.isBuiltIn(path) || canRun(files, path));
  }

  resolve(files: ProcessFiles, argv: readonly string[], { PATH }: Environment): Resolved {
    const [name = ""] = argv;
    const path = name.includes("/")
      ? name
      : (this.locate(files, name, PATH)[0] ?? this.#candidates(files, name, PATH)[0]);
    if (path === undefined) throw new ErrnoError("ENOENT");
    return this.#programAt(files, path, argv, 0);
  }

  *warm(loader: Loader, languages: readonly Language[]): Task<void> {
    const { assets } = loader;
    for (const language of languages) yield* WARMERS[LANGUAGES[language].command[0]]?.(loader) ?? [];
    for (const { id } of this.runtimes)
      yield* (yield* assets.script<RuntimeScript>(`${id}#script`)).warm?.(loader, id) ?? [];
  }

  #builtInAt(path: string): Program | undefined {
    return BUILT_IN_FOLDER.test(path) ? this.#programs.get(path.replace(BUILT_IN_FOLDER, "")) : undefined;
  }

  /** In its usual folders a built-in program comes first, so that a file that one run leaves cannot stand in for it. */
  #candidates(files: ProcessFiles, name: string, searchPath = DEFAULT_PATH): string[] {
    const paths = searchPath.split(":").flatMap((folder) => {
      const path = `${folder.replace(/\/$/, "") || (folder ? "" : ".")}/${name}`;
      if (this.isBuiltIn(path)) return `/usr/bin/${name}`;
      return files.kindOf(path) === "file" ? path : [];
    });
    return [...new Set(paths)];
  }

  #programAt(files: ProcessFiles, path: string, argv: readonly string[], depth: number): Resolved {
    const builtIn = this.#builtInAt(path);
    if (builtIn) return [builtIn, argv];
    // Through a link it gets its own name, which tells it what to be.
    const target = files.realpath(path);
    const linked = this.#builtInAt(target);
    if (linked) return [linked, argv.with(0, target)];
    if (files.stat(path).kind !== "file") throw new ErrnoError("EACCES");
    const head = headOf(files, path);
    if (hasWasmMagic(head)) {
      const content = files.contentOf(path);
      const taker = this.runtimes.find(({ takesModules }) => takesModules);
      const { ino } = files.stat(path);
      const program = function* (process: Process): Task<number> {
        const given = inodeAt(process.firstTree, ino);
        const isGiven = given?.kind === "file" && given.content === content;
        const run = yield* process.script<typeof runWasi>("wasi");
        return yield* run(process, content, isGiven, taker && fromRuntime(taker, content));
      };
      return [program, argv];
    }
    files.access(path, EXECUTABLE);
    if (depth > MAX_INTERPRETERS) throw new ErrnoError("ELOOP");
    const [firstLine = ""] = new TextDecoder().decode(head).split("\n");
    if (firstLine.includes("\0")) throw new ErrnoError("ENOEXEC");
    // As execvp does, this takes other text for a shell script.
    const [, interpreter = "/bin/sh", argument] = /^#![ \t]*([^ \t]+)[ \t]*(.*?)[ \t]*$/s.exec(firstLine) ?? [];
    if (interpreter.endsWith("\r")) throw new ErrnoError("ENOENT", "its #! line has a Windows line end (CRLF)");
    return this.#programAt(
      files,
      interpreter,
      [interpreter, ...(argument ? [argument] : []), path, ...argv.slice(1)],
      depth + 1,
    );
  }
}

const plain = new Catalogue([]);

export function programsWith(runtimes: readonly RuntimeSpec[]): Programs {
  return runtimes.length > 0 ? new Catalogue(runtimes) : plain;
}
