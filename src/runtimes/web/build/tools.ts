import { joinBytes } from "../../../fs/content.ts";
import { attempt } from "../../../fs/errno.ts";
import { O_CREAT, O_RDONLY, O_TRUNC, O_WRONLY } from "../../../fs/open-flags.ts";
import { childPath, resolvePath } from "../../../fs/paths.ts";
import { type OpenFile, type Process, Signal, type Task } from "../../../worker/syscalls.ts";
import compilers from "../guest/compilers.js?raw";
import { BuildError, type Place } from "./problem.ts";

const READ_BYTES = 65_536;
const NEWLINE = 10;

/** What guest/compilers.js answers. */
export interface Compiled {
  readonly code?: string;
  readonly css?: string;
  /** Other files that it read. */
  readonly inputs?: readonly string[];
  readonly error?: Partial<Place> & { readonly message: string };
}

/** A child whose standard input and output are pipes of ours. */
interface Child {
  readonly process: Process;
  readonly input: OpenFile;
  readonly output: OpenFile;
  close(): void;
}

/** The first error in esbuild's log. */
function errorIn(log: string, root: string): BuildError {
  const [, first = log] = log.split(/^(?:✘|X) \[ERROR\] /m);
  const [, file, line, column] = /^[^\n]*\n\n {4}(\S.*):(\d+):(\d+):$/m.exec(first) ?? [];
  const place = file ? { file: resolvePath(root, file), line: Number(line), column: Number(column) + 1 } : undefined;
  return new BuildError(first.split("\n")[0] || "esbuild ran out of memory, or was killed.", place);
}

/** The other programs that a build runs. They are children of the server, and so under its run's limits. */
export class Tools {
  readonly process: Process;
  readonly root: string;
  /** The runtime's. */
  readonly id: string;
  #compilers: Child | undefined;

  constructor(process: Process, root: string, id: string) {
    this.process = process;
    this.root = root;
    this.id = id;
  }

  /** Gives what it prints. With `input`, it reads that in place of a file. */
  *esbuild(args: readonly string[], input = ""): Task<string> {
    const { files } = this.process;
    const [logReader, logWriter] = files.pipe();
    // One error is far less than a pipe holds, so the log can be read last.
    const argv = ["/usr/bin/esbuild", "--log-level=error", "--log-limit=1", "--color=false", "--charset=utf8", ...args];
    let child: Child | undefined;
    try {
      try {
        child = this.#start(argv, files.get(logWriter));
      } finally {
        files.close(logWriter);
      }
      if (input) yield* child.input.write(new TextEncoder().encode(input), null);
      child.input.close();
      const output = yield* this.#read(child.output);
      const log = yield* this.#read(files.get(logReader));
      if ((yield* this.process.join(child.process)).code !== 0) throw errorIn(log, this.root);
      return output;
    } finally {
      child?.close();
      files.close(logReader);
    }
  }

  /** Has the project's own Vue, Svelte, Sass or Less compile a file. They are guests: one `node` keeps them loaded. */
  *compile(file: string, text: string, scope: string): Task<Compiled> {
    if (!this.#compilers || this.#compilers.process.ending) {
      this.#compilers?.close();
      const argv = ["/usr/bin/node", "--input-type=module", "-e", compilers];
      this.#compilers = this.#start(argv, this.process.files.find(2));
    }
    const child = this.#compilers;
    yield* child.input.write(new TextEncoder().encode(`${JSON.stringify({ file, text, scope })}\n`), null);
    const line = yield* this.#read(child.output, NEWLINE);
    let answer: Compiled;
    try {
      answer = JSON.parse(line);
    } catch {
      child.process.signal(Signal.KILL);
      throw new BuildError("Its compiler ended without an answer. See the server's log.", { file });
    }
    return answer;
  }

  /** A folder for what the server makes: in node_modules, where a snapshot keeps it, unless that cannot be written. */
  cacheFolder(): string {
    const { files } = this.process;
    const kept = childPath(this.root, "node_modules/.devserver");
    const passing = `/tmp/.devserver${this.root.replaceAll("/", "-")}`;
    attempt(() => files.mkdir(kept));
    const probe = attempt(() => files.open(`${kept}/empty.cjs`, O_WRONLY | O_CREAT | O_TRUNC));
    if (probe === undefined) attempt(() => files.mkdir(passing));
    files.close(probe ?? files.open(`${passing}/empty.cjs`, O_RDONLY | O_CREAT));
    return probe === undefined ? passing : kept;
  }

  *write(path: string, text: string): Task<void> {
    const { files } = this.process;
    const fd = files.open(path, O_WRONLY | O_CREAT | O_TRUNC);
    try {
      yield* files.get(fd).write(new TextEncoder().encode(text), null);
    } finally {
      files.close(fd);
    }
  }

  remove(path: string): void {
    const { files } = this.process;
    if (attempt(() => files.stat(path, false))?.kind !== "directory") return void attempt(() => files.unlink(path));
    for (const [name] of files.readdir(path)) this.remove(childPath(path, name));
    files.rmdir(path);
  }

  #start(argv: readonly string[], stderr: OpenFile | undefined): Child {
    const { files } = this.process;
    const [childInput, input] = files.pipe();
    const [output, childOutput] = files.pipe();
    const close = (): void => {
      for (const fd of [input, output]) files.close(fd);
    };
    const streams = [files.get(childInput), files.get(childOutput), ...(stderr ? [stderr] : [])];
    try {
      const process = this.process.spawn({ argv, cwd: this.root, descriptors: new Map(streams.entries()) });
      return { process, input: files.get(input), output: files.get(output), close };
    } catch (error) {
      close();
      throw error;
    } finally {
      for (const fd of [childInput, childOutput]) files.close(fd);
    }
  }

  /** To the end, or until a piece ends with that byte. */
  *#read(file: OpenFile, last?: number): Task<string> {
    const pieces: Uint8Array[] = [];
    const releases: (() => void)[] = [];
    const buffer = new Uint8Array(READ_BYTES);
    try {
      for (let count = yield* file.read(buffer, null); count > 0; count = yield* file.read(buffer, null)) {
        releases.push(this.process.memory.hold(count));
        pieces.push(buffer.slice(0, count));
        if (buffer[count - 1] === last) break;
      }
      return new TextDecoder().decode(joinBytes(pieces));
    } finally {
      for (const release of releases) release();
    }
  }
}
