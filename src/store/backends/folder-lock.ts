import { createHash, randomBytes } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { mkdir, readdir, stat, utimes, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Release } from "./backend.ts";
import { removeFile, whenFree } from "./busy-files.ts";

// Node has no file locks. Each contender makes an empty file whose name says who it is, and then looks for others: of
// two that race, at least one sees the other and steps back. A dead holder's file is simply removed, never taken over.

const HEARTBEAT_MS = 5000;
/** For a holder on another machine or in another container, whose process cannot be asked after. */
const SILENT_MS = 30_000;
const RETRY_MS = 20;

function fromProc<Text>(read: () => Text): Text | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** On Linux, tells a process from a later one with its number. */
function startOf(pid: number): string {
  const fields = fromProc(() => readFileSync(`/proc/${pid}/stat`, "latin1"))
    ?.split(") ")
    .at(-1)
    ?.split(" ");
  return fields?.[0] === "Z" ? "ended" : (fields?.[19] ?? "");
}

let machine: string | undefined;

function thisMachine(): string {
  machine ??= createHash("sha256")
    .update(`${hostname()} ${fromProc(() => readlinkSync("/proc/self/ns/pid"))}`)
    .digest("hex")
    .slice(0, 12);
  return machine;
}

async function isAlive(folder: string, file: string): Promise<boolean> {
  const [, itsMachine, pid, start] = file.split(".");
  if (itsMachine !== thisMachine()) {
    return stat(join(folder, file)).then(
      ({ mtimeMs }) => Date.now() - mtimeMs < SILENT_MS,
      () => false,
    );
  }
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
  return startOf(Number(pid)) === start;
}

async function hasRival(folder: string, name: string, own: string): Promise<boolean> {
  for (const file of await readdir(folder)) {
    if (file === own || !file.startsWith(`${name}.`)) continue;
    if (await isAlive(folder, file)) return true;
    await removeFile(join(folder, file));
  }
  return false;
}

export async function lockFolder(folder: string, name: string, waitMs: number): Promise<Release | undefined> {
  const own = [name, thisMachine(), process.pid, startOf(process.pid), randomBytes(4).toString("hex")].join(".");
  const path = join(folder, own);
  const endsAt = performance.now() + waitMs;
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (;;) {
    await whenFree(() => writeFile(path, ""));
    if (!(await hasRival(folder, name, own))) break;
    await removeFile(path);
    if (performance.now() >= endsAt) return undefined;
    await sleep(Math.random() * RETRY_MS);
  }
  const heartbeat = setInterval(() => utimes(path, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS).unref();
  return (): Promise<void> => {
    clearInterval(heartbeat);
    return removeFile(path);
  };
}
