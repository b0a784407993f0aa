import { SandboxError } from "../../errors.ts";
import { visitChanges } from "../../fs/changes.ts";
import type { Tree } from "../../fs/tree.ts";
import type { Steps } from "../../pacing.ts";
import type { Exit, Note, Usage } from "../../protocol/messages.ts";
import { shortenArgv } from "../../protocol/shorten-argv.ts";
import { randomId } from "../api/random-id.ts";
import type { AuditLog } from "./log.ts";

/** A file that keeps growing is reported every few milliseconds, and logged once in this long. */
const SAME_WRITE_MS = 60_000;
const MAX_REMEMBERED = 10_000;

/** What the log says of a run or a cell. */
export interface AuditedRun {
  readonly action: "run" | "cell";
  readonly argv: readonly string[];
  readonly code: string | undefined;
  readonly cwd: string;
  /** For one whose end may never come. */
  readonly logsStart: boolean;
}

function commandOf({ argv, code, cwd }: AuditedRun): Record<string, unknown> {
  const isLine = argv.length === 4 && argv[0] === "bash" && argv[1] === "-c" && argv[2] === "--";
  const words = shortenArgv(argv);
  return { command: isLine ? argv[3] : words.join(" "), argv: words, code, cwd };
}

/** Writes what one run does to its sandbox's log. Its events share `detail.run`. */
export class RunTrail {
  readonly #log: AuditLog;
  readonly #run: AuditedRun;
  readonly #id = randomId();
  readonly #writtenAt = new Map<string, number>();

  constructor(log: AuditLog, run: AuditedRun) {
    this.#log = log;
    this.#run = run;
    if (run.logsStart) this.#record("run", { action: "start", ...commandOf(run) });
  }

  /** A moved folder is logged without its contents, so this costs what the guest's own change did. */
  changed(before: Tree, after: Tree): Steps<void> {
    const now = performance.now();
    if (this.#writtenAt.size > MAX_REMEMBERED) this.#writtenAt.clear();
    return visitChanges(before, after, { under: "/", foldsMoves: true }, ({ type, path }) => {
      if (type === "removed") this.#writtenAt.delete(path);
      else if (now - (this.#writtenAt.get(path) ?? -SAME_WRITE_MS) < SAME_WRITE_MS) return;
      else this.#writtenAt.set(path, now);
      this.#record("file", { action: type === "removed" ? "remove" : "write", path });
    });
  }

  /** Only what is named here is taken from the worker. */
  noted(notes: readonly Note[]): void {
    for (const note of notes) {
      if (note.kind === "child") {
        const argv = shortenArgv(note.argv.map(String));
        const exitCode = note.exitCode === null ? null : Number(note.exitCode);
        this.#record("run", { action: "child", command: argv.join(" "), argv, pid: Number(note.pid), exitCode });
      } else if (note.kind === "refused") {
        const { host, port, reason } = note;
        this.#record("network", { action: "refused", host: String(host), port: Number(port), reason: String(reason) });
      } else if (note.kind === "fleeting") {
        for (const action of ["write", "remove"]) this.#record("file", { action, path: String(note.path) });
      } else this.#record("lifecycle", { action: "dropped", count: Number(note.count) });
    }
  }

  requested(method: string, url: string, outcome: { status: number } | { error: string }): void {
    this.#record("network", { action: "request", method, url, ...outcome });
  }

  called(name: string, error: string | undefined, durationMs: number): void {
    this.#record("run", { action: "call", name, error, durationMs: Math.round(durationMs) });
  }

  ended(end: Exit | SandboxError, { durationMs, fuelUsed }: Usage): void {
    const outcome = end instanceof SandboxError ? { exitCode: null, stoppedBy: null, error: end.message } : end;
    const usage = { durationMs: Math.round(durationMs), fuelUsed };
    this.#record("run", { action: this.#run.action, ...commandOf(this.#run), ...outcome, ...usage });
  }

  #record(type: Parameters<AuditLog["record"]>[0], detail: Record<string, unknown>): void {
    this.#log.record(type, { ...detail, run: this.#id });
  }
}
