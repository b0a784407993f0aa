import { SandboxError } from "../../errors.ts";
import { changedPaths } from "../../fs/changes.ts";
import type { Tree } from "../../fs/tree.ts";
import { shortened } from "../../worker/notes.ts";
import type { Exit, Note, RunSpec, Usage } from "../../worker/protocol.ts";
import { randomId } from "../random-id.ts";
import type { AuditLog } from "./log.ts";

/** A file that keeps growing is reported every few milliseconds, and logged once in this long. */
const SAME_WRITE_MS = 60_000;
const MOST_REMEMBERED = 10_000;

function commandOf({ argv, snippet, cell, cwd }: RunSpec): Record<string, unknown> {
  const isLine = argv.length === 4 && argv[0] === "bash" && argv[1] === "-c" && argv[2] === "--";
  const words = shortened(argv);
  return { command: isLine ? argv[3] : words.join(" "), argv: words, code: (snippet ?? cell)?.code, cwd };
}

/** Writes what one run does to its sandbox's log. Its events share `detail.run`. */
export class RunTrail {
  readonly #log: AuditLog;
  readonly #spec: RunSpec;
  readonly #id = randomId();
  readonly #writtenAt = new Map<string, number>();

  constructor(log: AuditLog, spec: RunSpec) {
    this.#log = log;
    this.#spec = spec;
    if (spec.isBackground) this.#record("run", { action: "start", ...commandOf(spec) });
  }

  changed(before: Tree, after: Tree): void {
    const now = performance.now();
    if (this.#writtenAt.size > MOST_REMEMBERED) this.#writtenAt.clear();
    for (const { type, path } of changedPaths(before, after)) {
      if (type === "removed") this.#writtenAt.delete(path);
      else if (now - (this.#writtenAt.get(path) ?? -SAME_WRITE_MS) < SAME_WRITE_MS) continue;
      else this.#writtenAt.set(path, now);
      this.#record("file", { action: type === "removed" ? "remove" : "write", path });
    }
  }

  /** Only what is named here is taken from the worker. */
  noted(notes: readonly Note[]): void {
    for (const note of notes) {
      if (note.kind === "child") {
        const argv = shortened(note.argv.map(String));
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

  ended(end: Exit | SandboxError, { durationMs, fuelUsed }: Usage): void {
    const outcome = end instanceof SandboxError ? { exitCode: null, stoppedBy: null, error: end.message } : end;
    const usage = { durationMs: Math.round(durationMs), fuelUsed };
    this.#record("run", { action: this.#spec.cell ? "cell" : "run", ...commandOf(this.#spec), ...outcome, ...usage });
  }

  #record(type: Parameters<AuditLog["record"]>[0], detail: Record<string, unknown>): void {
    this.#log.record(type, { ...detail, run: this.#id });
  }
}
