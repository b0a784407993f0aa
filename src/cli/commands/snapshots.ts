import type { SnapshotInfo } from "sandglass";
import { badUsage, type Call, type Command, type Flags } from "../command.ts";
import { readHostFile, UNLIMITED_DISK, writeHostFile } from "../host-files.ts";
import { withSandbox } from "../open.ts";
import { DISK_FLAGS, diskLimitsOf, JSON_FLAG, STORE_FLAG, storeOf } from "../options.ts";
import { print, printList, timeOf, toJson } from "../print.ts";

const MAKING_FLAGS: Flags = { tag: { value: "TAG", short: "t", help: "A name for it" }, ...JSON_FLAG, ...STORE_FLAG };

function printMade(info: SnapshotInfo, call: Call): undefined {
  print(call.has("json") ? toJson(info) : info.id);
}

export const snapshotCommands: readonly Command[] = [
  {
    name: "snapshot create",
    operands: "NAME",
    counts: [1, 1],
    summary: "Save a sandbox's files, and print the snapshot's id",
    flags: MAKING_FLAGS,
    examples: ["snapshot create lab --tag course"],
    run: (call) =>
      withSandbox(call, { key: call.operands[0], ...UNLIMITED_DISK }, async (box) =>
        printMade(await box.snapshot({ tag: call.text("tag") }), call),
      ),
  },
  {
    name: "snapshot restore",
    operands: "NAME SNAPSHOT",
    counts: [2, 2],
    summary: "Roll a sandbox back",
    flags: STORE_FLAG,
    examples: ["snapshot restore lab course"],
    async run(call) {
      const [key, from] = call.operands as [string, string];
      await withSandbox(call, { key, ...UNLIMITED_DISK }, (box) => box.restore(from));
      return 0;
    },
  },
  {
    name: "snapshot list",
    operands: "",
    counts: [0, 0],
    summary: "List the snapshots",
    flags: { ...JSON_FLAG, ...STORE_FLAG },
    examples: ["snapshot list --json"],
    run: async (call) =>
      printList(await storeOf(call).snapshots.list(), call.has("json"), {
        ID: ({ id }) => id,
        CREATED: ({ createdAt }) => timeOf(createdAt),
        FILES: ({ files }) => files,
        BYTES: ({ bytes }) => bytes,
        TAGS: ({ tags }) => tags.join(" "),
      }),
  },
  {
    name: "snapshot tag",
    operands: "SNAPSHOT TAG",
    counts: [2, 2],
    summary: "Name a snapshot. A tag that is taken moves",
    flags: STORE_FLAG,
    examples: ["snapshot tag course course-2027"],
    async run(call) {
      await storeOf(call).snapshots.tag(...(call.operands as [string, string]));
      return 0;
    },
  },
  {
    name: "snapshot export",
    operands: "SNAPSHOT [FILE]",
    counts: [1, 2],
    summary: "Write a snapshot as a .tar.gz, to FILE or to stdout",
    flags: STORE_FLAG,
    examples: ["snapshot export course course.tar.gz"],
    async run(call) {
      const [snapshot, path = "-"] = call.operands as [string, string?];
      if (path === "-" && process.stdout.isTTY)
        throw badUsage("An archive is not text.", "Give a FILE, or redirect stdout.");
      const bytes = await storeOf(call).snapshots.export(snapshot);
      if (path === "-") process.stdout.write(bytes);
      else writeHostFile(path, bytes);
      return 0;
    },
  },
  {
    name: "snapshot import",
    operands: "FILE",
    counts: [1, 1],
    summary: "Make a snapshot of an export, a .tar.gz, a .tar or a .zip",
    flags: { ...DISK_FLAGS, ...MAKING_FLAGS },
    examples: ["snapshot import course.tar.gz --tag course"],
    async run(call) {
      const options = { tag: call.text("tag"), ...diskLimitsOf(call) };
      return printMade(await storeOf(call).snapshots.import(readHostFile(call.operands[0] as string), options), call);
    },
  },
  {
    name: "snapshot rm",
    operands: "SNAPSHOT...",
    counts: [1, Number.POSITIVE_INFINITY],
    summary: "Delete snapshots, with all of their tags",
    flags: STORE_FLAG,
    examples: ["snapshot rm course"],
    async run(call) {
      for (const snapshot of call.operands) await storeOf(call).snapshots.delete(snapshot);
      return 0;
    },
  },
];
