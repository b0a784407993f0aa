import { randomBytes } from "node:crypto";
import { basename, join, posix, resolve } from "node:path";
import { listSandboxes, reapSandboxes, type Sandbox, SandboxError } from "sandglass";
import { badUsage, type Command } from "../command.ts";
import { copyFlagged, copyIn, FILE_FLAG, isHostFolder, UNLIMITED_DISK, writeHostFile } from "../host-files.ts";
import { noSuchSandbox, withSandbox } from "../open.ts";
import { DISK_FLAGS, durationOf, FROM_FLAG, JSON_FLAG, LABEL_FLAG, pairsOf, STORE_FLAG, storeOf } from "../options.ts";
import { inertLine, print, printList, timeOf, toJson } from "../print.ts";

/** "lab:src/a.py" is a path in a sandbox, and "./lab:a" or "C:\a" one on this machine. */
function placeOf(operand: string): { key: string | undefined; path: string } {
  const [, key, path] = /^([^:/\\]+):(?!\\)(.*)$/s.exec(operand) ?? [];
  return key === undefined ? { key, path: operand } : { key, path: path || "." };
}

const isFolder = (box: Sandbox, path: string): Promise<boolean> =>
  box.files.list(path).then(
    () => true,
    () => false,
  );

const create: Command = {
  name: "create",
  operands: "[NAME]",
  counts: [0, 1],
  summary: "Make a stored sandbox, and print its name",
  flags: {
    ...FILE_FLAG,
    ...FROM_FLAG,
    ...LABEL_FLAG,
    lifetime: { value: "TIME", help: "Destroy it after this long, such as 7d" },
    ...DISK_FLAGS,
    ...JSON_FLAG,
    ...STORE_FLAG,
  },
  examples: ["create lab --file ./project:.", "create student-1 --from course --label class=7b"],
  run(call) {
    const [key = `box-${randomBytes(4).toString("hex")}`] = call.operands;
    if (!/^[^:/\\]+$/.test(key)) throw badUsage("A sandbox's name cannot be empty, or have a colon or a slash in it.");
    const setup = (box: Sandbox): Promise<void> => copyFlagged(box, call.all("file"));
    return withSandbox(call, { key, setup, lifetimeMs: durationOf(call, "lifetime") }, async ({ created, id }) => {
      if (!created)
        throw badUsage(`There is already a sandbox ${JSON.stringify(key)}.`, "Use another name, or sandglass rm.");
      print(call.has("json") ? toJson({ key, id }) : inertLine(key));
      return 0;
    });
  },
};

async function copyOut(box: Sandbox, source: string, target: string): Promise<void> {
  const name = posix.basename(source);
  const place = target !== "-" && (isHostFolder(target) || /[\\/]$/.test(target)) ? join(target, name) : target;
  if (await isFolder(box, source)) return box.files.download(source, name === ".." ? target : place);
  const bytes = await box.files.read(source, { as: "bytes" });
  if (target === "-") process.stdout.write(bytes);
  else writeHostFile(place, bytes, (await box.files.stat(source)).mode & 0o755);
}

const cp: Command = {
  name: "cp",
  operands: "SOURCE TARGET",
  counts: [2, 2],
  summary: "Copy a file or a folder into or out of a sandbox",
  flags: { ...DISK_FLAGS, ...STORE_FLAG },
  examples: ["cp data.csv lab:", "cp lab:results ./results", "cp lab:notes.txt -"],
  async run(call) {
    const [source, target] = call.operands.map(placeOf) as [ReturnType<typeof placeOf>, ReturnType<typeof placeOf>];
    if ((source.key === undefined) === (target.key === undefined))
      throw badUsage("One side of cp must be NAME:PATH, and the other a path on this machine.");
    if (source.key !== undefined) {
      await withSandbox(call, { key: source.key, ...UNLIMITED_DISK }, (box) => copyOut(box, source.path, target.path));
      return 0;
    }
    await withSandbox(call, { key: target.key }, async (box) => {
      // As with cp, "folder/." means what is in the folder.
      const name = /(^|[\\/])\.$/.test(source.path) ? "." : basename(resolve(source.path));
      const isInside = target.path.endsWith("/") || (await isFolder(box, target.path));
      await copyIn(box, source.path, isInside ? posix.join(target.path, name) : target.path);
    });
    return 0;
  },
};

const ls: Command = {
  name: "ls",
  operands: "[NAME[:PATH]]",
  counts: [0, 1],
  summary: "List the sandboxes, or the files in one",
  flags: {
    label: { value: "NAME=VALUE", repeats: true, help: "Only sandboxes with this label" },
    recursive: { short: "R", help: "With all that is in each folder" },
    ...JSON_FLAG,
    ...STORE_FLAG,
  },
  examples: ["ls --label class=7b", "ls lab:src -R"],
  async run(call) {
    const [operand] = call.operands;
    if (operand === undefined) {
      return printList(
        await listSandboxes({ store: storeOf(call), labels: pairsOf(call, "label") }),
        call.has("json"),
        {
          NAME: ({ key, id }) => key ?? id,
          CREATED: ({ createdAt }) => timeOf(createdAt),
          USED: ({ usedAt }) => timeOf(usedAt),
          LABELS: ({ labels }) =>
            Object.entries(labels)
              .map((pair) => pair.join("="))
              .join(" "),
        },
      );
    }
    const { key = operand, path } = placeOf(operand.includes(":") ? operand : `${operand}:`);
    const files = await withSandbox(call, { key, ...UNLIMITED_DISK }, async (box) =>
      (await isFolder(box, path))
        ? box.files.list(path, { recursive: call.has("recursive") })
        : [await box.files.stat(path)],
    );
    return printList(files, call.has("json"), {
      MODE: ({ mode }) => mode.toString(8),
      SIZE: ({ size }) => size,
      MODIFIED: ({ modifiedAt }) => timeOf(modifiedAt),
      PATH: (file) => file.path + { file: "", directory: "/", symlink: "@" }[file.type],
    });
  },
};

const rm: Command = {
  name: "rm",
  operands: "NAME...",
  counts: [1, Number.POSITIVE_INFINITY],
  summary: "Destroy sandboxes, with their files and logs",
  flags: STORE_FLAG,
  examples: ["rm lab"],
  async run(call) {
    const store = storeOf(call);
    const keys = new Set(call.operands);
    const known = new Set((await listSandboxes({ store })).map(({ key }) => key));
    for (const key of keys) if (!known.has(key)) throw noSuchSandbox(key);
    for (const key of keys) {
      // Unlike opening it, this works when its files are damaged.
      if ((await reapSandboxes({ store, key, olderThanMs: 0 })).length > 0) continue;
      throw new SandboxError("locked", `The sandbox ${JSON.stringify(key)} is in use.`, {
        hint: "End what runs in it first.",
      });
    }
    return 0;
  },
};

const audit: Command = {
  name: "audit",
  operands: "NAME",
  counts: [1, 1],
  summary: "Show what has happened in a sandbox",
  flags: { ...JSON_FLAG, ...STORE_FLAG },
  examples: ["audit lab --json"],
  async run(call) {
    const events = await withSandbox(call, { key: call.operands[0], ...UNLIMITED_DISK }, (box) => box.audit());
    const shown = ([name, value]: [string, unknown]): string[] =>
      ["action", "argv", "run"].includes(name) || value === null ? [] : [`${name}=${JSON.stringify(value)}`];
    // The last is this command's own opening of it.
    return printList(events.slice(0, -1), call.has("json"), {
      TIME: ({ at }) => timeOf(at),
      TYPE: ({ type }) => type,
      ACTION: ({ detail }) => String(detail.action),
      DETAIL: ({ detail }) => Object.entries(detail).flatMap(shown).join(" "),
    });
  },
};

export const sandboxCommands: readonly Command[] = [create, cp, ls, rm, audit];
