import nodeFs from "node:fs";
import { tmpdir } from "node:os";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { FileSystem } from "../../src/fs/file-system.ts";
import { initialTree } from "../../src/fs/initial-tree.ts";
import { O_APPEND, O_CREAT, O_RDONLY, O_RDWR, O_WRONLY } from "../../src/fs/open-flags.ts";
import { applyOperation } from "../../src/fs/operations.ts";
import {
  bytesOf,
  describeTree,
  finish,
  LIMITS,
  newProcess,
  outcome,
  perform,
  randomSteps,
  type Step,
  writeFile,
} from "./file-fixtures.ts";

const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

function performForReal(root: string, step: Step): unknown {
  const { type, size } = step;
  const [path, other] = [`${root}/${step.path}`, `${root}/${step.other}`];
  return outcome(() => {
    if (type === "mkdir" || type === "rmdir" || type === "unlink") return nodeFs[`${type}Sync`](path);
    if (type === "rename" || type === "link") return nodeFs[`${type}Sync`](other, path);
    if (type === "symlink") return nodeFs.symlinkSync(step.other, path);
    if (type === "chmod") return nodeFs.chmodSync(path, 0o700 | (step.byte & 0o77));
    const fd = nodeFs.openSync(path, step.flags);
    try {
      if (type === "truncate") return nodeFs.ftruncateSync(fd, size);
      return nodeFs.writeSync(fd, new Uint8Array(size).fill(step.byte), 0, size, step.position);
    } finally {
      nodeFs.closeSync(fd);
    }
  });
}

function describeReal(folder: string, shownAs: string, seen: Record<string, string> = {}) {
  for (const name of nodeFs.readdirSync(folder)) {
    const [path, shown] = [`${folder}/${name}`, `${shownAs}/${name}`];
    const stats = nodeFs.lstatSync(path);
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isFile()) seen[shown] = `file ${mode} ${stats.nlink} ${nodeFs.readFileSync(path, "latin1")}`;
    else if (stats.isSymbolicLink()) seen[shown] = `symlink ${mode} ${stats.nlink} ${nodeFs.readlinkSync(path)}`;
    else {
      // Counted here, since some filesystems report 1 for every folder.
      const folders = nodeFs.readdirSync(path, { withFileTypes: true }).filter((entry) => entry.isDirectory());
      seen[shown] = `directory ${mode} ${2 + folders.length} `;
      describeReal(path, shown, seen);
    }
  }
  return seen;
}

test.runIf(process.platform === "linux")(
  "random operations give Linux's results and leave the same files",
  () => {
    const property = fc.property(randomSteps, (steps) => {
      const root = nodeFs.mkdtempSync(`${tmpdir()}/sandglass-`);
      try {
        const files = newProcess();
        files.umask = process.umask();
        for (const step of steps) {
          const [ours, real] = [perform(files, step), performForReal(root, step)];
          // Versions of Linux disagree on which fault to report when a rename has a trailing slash and another.
          if (step.type === "rename" && ours === "ENOTDIR") expect(real).not.toBe("ok");
          else expect(ours).toBe(real);
        }
        const ours = Object.entries(describeTree(files.fs.tree)).filter(([path]) => path.startsWith("/workspace/"));
        expect(Object.fromEntries(ours)).toEqual(describeReal(root, "/workspace"));
        expect(files.fs.tree.files).toBe(ours.length);
      } finally {
        nodeFs.rmSync(root, { recursive: true });
      }
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  },
  60_000,
);

describe("permissions", () => {
  test("the owner's bits bind a guest", () => {
    const files = newProcess();
    files.mkdir("d");
    writeFile(files, "d/f", "x");
    files.setAttributes("d/f", { mode: 0o466 });
    expect(outcome(() => writeFile(files, "d/f", "y"))).toBe("EACCES");
    files.setAttributes("d/f", { mode: 0o244 });
    expect(outcome(() => files.readFile("d/f"))).toBe("EACCES");
    files.setAttributes("d", { mode: 0o500 });
    expect(outcome(() => files.unlink("d/f"))).toBe("EACCES");
    expect(outcome(() => files.mkdir("d/new"))).toBe("EACCES");
    expect(outcome(() => files.rename("d/f", "g"))).toBe("EACCES");
    files.setAttributes("d", { mode: 0o300 });
    expect(outcome(() => files.readdir("d"))).toBe("EACCES");
    files.setAttributes("d", { mode: 0o600 });
    expect(outcome(() => files.stat("d/f"))).toBe("EACCES");
    expect(outcome(() => files.chdir("d"))).toBe("EACCES");
  });

  test("they do not bind the sandbox's owner", () => {
    const files = newProcess();
    files.mkdir("d", 0);
    applyOperation(files.fs, { type: "write", files: [{ path: "/workspace/d/f", bytes: bytesOf("x") }] });
    expect(describeTree(files.fs.tree)["/workspace/d/f"]).toBe("file 644 1 x");
  });

  test("the built-in mount points and /dev stay as they are", () => {
    const files = newProcess();
    expect(outcome(() => files.rmdir("/workspace"))).toBe("EBUSY");
    expect(outcome(() => files.rename("/tmp", "/old"))).toBe("EBUSY");
    expect(outcome(() => files.unlink("/dev/null"))).toBe("EACCES");
    expect(outcome(() => files.link("/dev/null", "null"))).toBe("EXDEV");
    expect(outcome(() => files.setAttributes("/dev", { mode: 0o777 }))).toBe("EPERM");
    expect(files.fs.tree).toBe(initialTree());
  });
});

describe("limits", () => {
  test("bytes, holes and names count, and a refused call changes nothing", () => {
    const onDiskFull = vi.fn();
    const files = newProcess(new FileSystem(initialTree(), { ...LIMITS, diskBytes: 10, maxFiles: 2 }), { onDiskFull });
    writeFile(files, "a", "12345678");
    files.link("a", "b");
    const fd = files.open("a", O_WRONLY);
    const { tree } = files.fs;
    expect(outcome(() => finish(files.get(fd).write(bytesOf("abc"), 8)))).toBe("ENOSPC");
    expect(outcome(() => files.truncate(fd, 2 ** 40))).toBe("ENOSPC");
    expect(outcome(() => files.mkdir("c"))).toBe("ENOSPC");
    expect(outcome(() => writeFile(files, "/dev/full", "x"))).toBe("ENOSPC");
    expect(onDiskFull).toHaveBeenCalledTimes(3);
    expect(files.fs.tree).toBe(tree);
  });

  test("a removed file stays usable, and counts, until it is closed", () => {
    const files = newProcess(new FileSystem(initialTree(), { ...LIMITS, diskBytes: 10 }));
    const file = files.get(files.open("a", O_RDWR | O_CREAT));
    files.unlink("a");
    finish(file.write(bytesOf("12345678"), null));
    const into = new Uint8Array(3);
    finish(file.read(into, 2));
    expect([text(into), file.stat().nlink, files.fs.freeBytes, files.fs.tree.bytes]).toEqual(["345", 0, 2, 0]);
    files.closeAll();
    expect(files.fs.freeBytes).toBe(10);
  });

  test("descriptors run out at 1024, and the lowest free one is reused", () => {
    const files = newProcess();
    for (let fd = 3; fd < 1024; fd++) files.open("/dev/null", O_RDONLY);
    expect(outcome(() => files.open("new", O_CREAT))).toBe("EMFILE");
    expect(files.kindOf("new")).toBeUndefined();
    files.close(17);
    expect(files.open("/dev/null", O_RDONLY)).toBe(17);
  });

  test("no path grows past 4095 bytes, by descending or by renaming", () => {
    const files = newProcess();
    const name = "n".repeat(200);
    while (outcome(() => files.mkdir(name)) === "ok") files.chdir(name);
    expect(outcome(() => files.mkdir(name))).toBe("ENAMETOOLONG");
    files.chdir("/workspace");
    expect(outcome(() => files.mkdir("é".repeat(128)))).toBe("ENAMETOOLONG");
    files.mkdir("m".repeat(200));
    expect(outcome(() => files.rename(name, `${"m".repeat(200)}/${name}`))).toBe("ENAMETOOLONG");
  });
});

test("two forks that append to one file do not see each other's bytes", () => {
  const base = newProcess();
  writeFile(base, "log", "a");
  writeFile(base, "log", "b", O_APPEND);
  const [left, right] = [0, 1].map(() => newProcess(new FileSystem(base.fs.tree, LIMITS)));
  writeFile(left, "log", "L", O_APPEND);
  writeFile(right, "log", "R", O_APPEND);
  expect([base, left, right].map((files) => text(files.readFile("log")))).toEqual(["ab", "abL", "abR"]);
});

test("an open file does not reach the stranger that has its number in a new tree", () => {
  const [files, other] = [newProcess(), newProcess()];
  const file = files.get(files.open("mine", O_WRONLY | O_CREAT));
  writeFile(other, "theirs", "kept");
  files.fs.tree = other.fs.tree;
  finish(file.write(bytesOf("lost"), null));
  expect(text(files.readFile("theirs"))).toBe("kept");
});

test("the working directory follows a rename, and is empty once removed", () => {
  const files = newProcess();
  files.mkdir("a");
  files.chdir("a");
  files.rename("/workspace/a", "/tmp/b");
  expect(files.cwd).toBe("/tmp/b");
  files.rmdir("/tmp/b");
  expect(outcome(() => writeFile(files, "f", ""))).toBe("ENOENT");
});

test("the private file hides the real one only from its process, until that writes there", () => {
  const other = newProcess();
  writeFile(other, "main.js", "real");
  const files = newProcess(other.fs, { privateFile: { path: "/workspace/main.js", bytes: bytesOf("snippet") } });
  files.close(files.open("./main.js", O_RDONLY));
  expect([text(files.readFile("../workspace/main.js")), text(other.readFile("main.js"))]).toEqual(["snippet", "real"]);
  expect(files.fs.freeBytes).toBe(LIMITS.diskBytes - 4);
  writeFile(files, "main.js", "!", O_APPEND);
  expect(text(files.readFile("main.js"))).toBe("real!");
});
