import {
  type CellRun,
  createSandbox,
  type Interpreter,
  type Language,
  type Run,
  type RunOptions,
  type Sandbox,
  type Workspace,
} from "sandglass";
import { LANGUAGES } from "../../protocol/languages.ts";
import type { Content } from "./file-panel.ts";
import type { SnippetState } from "./snippet.ts";

/** One snippet's last run, with all that it takes to run it again. */
export interface PastRun {
  readonly language: Language;
  readonly code: string;
  stdin: string;
}

const sessions = new Map<string, Session>();

/** The sandbox and the interpreters that the snippets with one `session` name share. It lasts while any is in the page. */
export class Session {
  readonly #name: string;
  readonly #members = new Set<SnippetState>();
  readonly #interpreters = new Map<Language, { cells: Promise<Interpreter>; count: number }>();
  /** Those whose variables are there, in the order of their first runs. */
  readonly #history = new Map<SnippetState, PastRun>();
  /** What the markup and the reader last put in each file. A program's own change to one stays until they change it. */
  readonly #written = new Map<string, Content>();
  #box: Promise<Sandbox> | undefined;

  static join(name: string, members: readonly SnippetState[]): Session {
    const session = sessions.get(name) ?? new Session(name);
    sessions.set(name, session);
    for (const member of members) {
      session.#members.add(member);
      member.onLeave = (): void => session.#leave(member);
    }
    return session;
  }

  private constructor(name: string) {
    this.#name = name;
  }

  hasRun(member: SnippetState): boolean {
    return this.#history.has(member);
  }

  /** The runs that this snippet builds on. */
  runsBefore(member: SnippetState): PastRun[] {
    return [...this.#history].flatMap(([other, past]) => (other === member ? [] : [past]));
  }

  /** Also gives what tracebacks and steps call this run's code. */
  async start(
    past: PastRun,
    workspace: Workspace,
    options: RunOptions,
  ): Promise<{ running: Run | CellRun; file?: string }> {
    const { files = {}, ...rest } = workspace;
    this.#box ??= createSandbox(rest);
    const box = await this.#box.catch((error: unknown) => {
      this.#box = undefined;
      throw error;
    });
    for (const [path, content] of Object.entries(files as Record<string, Content>)) {
      if (this.#written.get(path) !== content) await box.files.write(path, content);
      this.#written.set(path, content);
    }
    const { language, code } = past;
    if (!LANGUAGES[language].hasCells) return { running: box.run({ language, code }, options) };
    const interpreter = this.#interpreters.get(language) ?? { cells: box.interpreter(language), count: 0 };
    this.#interpreters.set(language, interpreter);
    const cells = await interpreter.cells.catch((error: unknown) => {
      this.#interpreters.delete(language);
      throw error;
    });
    const running = cells.run(code, options);
    return { running, file: `<cell ${++interpreter.count}>` };
  }

  note(member: SnippetState, past: PastRun, ok: boolean, isStateLost: boolean): void {
    for (const [other, { language }] of isStateLost ? this.#history : []) {
      if (language === past.language) this.#history.delete(other);
    }
    if (ok && !isStateLost) this.#history.set(member, past);
  }

  #leave(member: SnippetState): void {
    this.#members.delete(member);
    if (this.#members.size > 0) return;
    sessions.delete(this.#name);
    this.#box?.then((box) => box.destroy()).catch(() => {});
  }
}
