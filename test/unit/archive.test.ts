import { execFileSync, spawnSync } from "node:child_process";
import nodeFs from "node:fs";
import { tmpdir } from "node:os";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { packTar, type TarHeader } from "modern-tar";
import { describe, expect, onTestFinished, test } from "vitest";
import { exportTree } from "../../src/fs/archive/export.ts";
import { importTree } from "../../src/fs/archive/import.ts";
import { initialTree } from "../../src/fs/initial-tree.ts";
import { describeTree, LIMITS, newProcess, randomSteps, treeAfter, writeFile } from "./file-fixtures.ts";

const LONG_NAME = `${"é".repeat(100)}.txt`;
const VERSION_1_SAMPLE = `
H4sIAgAAAAAAA6d37ZpNboMwEEZZ9xS+QJPxfzfdd9kbVE7ihiiAESYqPVLP0YtV0AUSaUoSYTcq81hgZWNLz98wmJSmedlmbmWyl9Saja2S6QEAUEJ0
dwAY3gG46sft75RyrRKyDbCWIw6+NlUCEGOuG4QDWbs8t0X96E2x2WbG+3vblK6qCb3769UhoUldbpeB52hDraU8nf+jsVJaJkQGXlfHzPPf+T94WwXc
BJf710py9B+D3v+irNzrLrPTzzH6/B+OKeXAEhLFycz9H3zI5H9zRf2XUmH+Y9D6z9zaZLdW/wH9x6D3v9oVgfbAxf4pCIb+o/Dmqr0vzTrkS8AV+dcC
+78o9P5tXtbvQXZB5//Y+2/9HyiN/mPwbJqn7txv2e+EbFfsp5wDRvp/ztnAP5OaJaSZchGnmLl/Rh9I67s0dfr4+fE/rkXd1Hh2eRbhUt/T1X+tz6//
UjDJEsJi7JWZ57/3Xx2KhU9DzDHa/9Hj5397/ovnP+Gx69SRdIfVcqb0+fcmt2EKwMXvf1Twtv7TGMVp5vn/qf+f+hE72v+LgX+hWPv9B/v/8DAmSNf7
h9P/Vxe+BZxBDO1j+QcQg/xrzTn2fzHIXBHlb1YIgiDIbfEFxiTxtgAsAAA=
`;

function sampleTree() {
  const files = newProcess();
  files.mkdir("empty", 0o700);
  writeFile(files, "run.sh", "echo hi\n");
  files.setAttributes("run.sh", { mode: 0o755 });
  files.link("run.sh", "same.sh");
  writeFile(files, LONG_NAME, "long");
  files.symlink(LONG_NAME, "link");
  writeFile(files, "/home/user/.profile", "");
  return files.fs.tree;
}

const open = async (bytes: Uint8Array, limits = {}) => describeTree(await importTree(bytes, { ...LIMITS, ...limits }));
const refusal = (bytes: Uint8Array, limits = {}) => open(bytes, limits).then(undefined, (error) => error.code);
const tarOf = (...headers: Partial<TarHeader>[]) =>
  packTar(
    headers.map(({ size = 0, ...rest }) => ({ header: { name: "f", size, ...rest }, body: new Uint8Array(size) })),
  );

test("an export restores the same files, and exports to the same bytes again", async () => {
  const property = fc.asyncProperty(randomSteps, async (steps) => {
    const tree = treeAfter(steps);
    const bytes = await exportTree(tree);
    const restored = await importTree(bytes, LIMITS);
    expect(describeTree(restored)).toEqual(describeTree(tree));
    expect(await exportTree(restored)).toEqual(bytes);
  });
  await fc.assert(property, { seed: 6, numRuns: 40 });
}, 60_000);

test("odd names and changes to the built-in folders survive, and /tmp is left out", async () => {
  const files = newProcess();
  for (const name of ["/\ufeffbom", "new\nline", " ", "back\\slash", "__proto__", "😀"]) writeFile(files, name, name);
  for (const path of ["/usr/local/bin", "/home/user", "/home"]) files.rmdir(path);
  writeFile(files, "/home", "a file");
  const expected = describeTree(files.fs.tree);
  writeFile(files, "/tmp/scratch", "x");
  expect(await open(await exportTree(files.fs.tree))).toEqual(expected);
});

test("the stored sample of version 1 opens", async () => {
  expect(await open(Buffer.from(VERSION_1_SAMPLE, "base64"))).toEqual(describeTree(sampleTree()));
});

test("a newer version is refused as such", async () => {
  const tar = gunzipSync(await exportTree(initialTree())).toString("latin1");
  expect(await refusal(gzipSync(Buffer.from(tar.replace("export 1", "export 2"), "latin1")))).toBe("unsupported");
});

test("every truncation is corrupt", async () => {
  const bytes = await exportTree(sampleTree());
  for (let length = 0; length < bytes.length; length += length < 20 || length > bytes.length - 20 ? 1 : 7) {
    expect(await refusal(bytes.subarray(0, length))).toBe("corrupt");
  }
});

test("a flipped bit is corrupt, unless it leaves the data as it was", async () => {
  const bytes = await exportTree(sampleTree());
  const property = fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(7), async (index, bit) => {
    const result = await refusal(bytes.with(index, bytes[index] ^ (1 << bit)));
    if (result !== "corrupt") expect(result).toEqual(describeTree(sampleTree()));
  });
  await fc.assert(property, { seed: 7, numRuns: 400 });
}, 60_000);

test("an archive past a limit is refused from its headers, before the rest is read", async () => {
  const large = gzipSync(await tarOf({ size: 20 << 20 }), { level: 1 });
  expect(await refusal(large.subarray(0, -100), { diskBytes: 1000 })).toBe("quota");
  expect(await refusal(await tarOf({ name: "a/b/c" }), { maxFiles: 2 })).toBe("quota");
  expect(await refusal(await exportTree(sampleTree()), { maxFiles: 6, diskBytes: 216 })).toHaveProperty(
    "/workspace/link",
  );
});

test.each<[string, Partial<TarHeader>[]]>([
  ["by ..", [{ name: "a/../../x" }]],
  ["through a link", [{ name: "l", type: "symlink", linkname: "/home" }, { name: "l/x" }]],
  ["through a dangling link", [{ name: "l", type: "symlink", linkname: "../new" }, { name: "l/a/x" }]],
  ["by a link to the root", [{ name: "l", type: "symlink", linkname: ".." }, { name: "l/x" }]],
  ["by a hard link", [{ name: "l", type: "link", linkname: "../dev/null" }]],
  ["by replacing /workspace", [{ name: ".", type: "symlink", linkname: "/" }]],
])("no entry lands outside /workspace %s", async (_, headers) => {
  expect(await refusal(await tarOf(...headers))).toBe("corrupt");
});

test("a later entry replaces a link and is not written through it", async () => {
  const files = await open(await tarOf({ type: "symlink", linkname: "/home/x" }, { name: "/f" }));
  expect([files["/workspace/f"], files["/home/x"]]).toEqual(["file 644 1 ", undefined]);
});

test("other formats and kinds of entry are named, not misread", async () => {
  expect(await refusal(Buffer.from("BZh91AYrest"))).toBe("unsupported");
  expect(await refusal(await tarOf({ type: "character-device" }))).toBe("unsupported");
  expect(await refusal(gzipSync("not a tar".repeat(100)))).toBe("corrupt");
});

describe.runIf(spawnSync("tar", ["--version"]).stdout?.includes("GNU tar"))("GNU tar", () => {
  async function extracted() {
    const folder = nodeFs.mkdtempSync(`${tmpdir()}/sandglass-`);
    onTestFinished(() => nodeFs.rmSync(folder, { recursive: true }));
    const { status, stderr } = spawnSync("tar", ["-xpzf", "-", "-C", folder], {
      input: await exportTree(sampleTree()),
    });
    expect([status, String(stderr)]).toEqual([0, ""]);
    return folder;
  }

  test("opens an export without a warning", async () => {
    const folder = await extracted();
    expect(nodeFs.readdirSync(folder)).toEqual(["home", "usr", "workspace"]);
    expect(nodeFs.readFileSync(`${folder}/workspace/link`, "utf8")).toBe("long");
    expect(nodeFs.statSync(`${folder}/workspace/same.sh`)).toMatchObject({ nlink: 2, mode: 0o100755 });
  });

  test.each([["--format=gnu"], ["--format=posix", "-z"]])("makes archives that open here (%s)", async (...flags) => {
    const bytes = execFileSync("tar", ["-cf", "-", ...flags, "-C", `${await extracted()}/workspace`, "."]);
    const { "/home/user/.profile": _, ...expected } = describeTree(sampleTree());
    expect(await open(bytes)).toEqual(expected);
  });

  test.for(["--format=gnu", "--format=posix"])(
    "a sparse entry is refused, not misread (%s)",
    async (format, { skip }) => {
      const folder = `${await extracted()}/workspace`;
      nodeFs.writeFileSync(`${folder}/first`, "x".repeat(100_000));
      nodeFs.truncateSync(`${folder}/run.sh`, 1 << 20);
      const bytes = execFileSync("tar", ["-cSf", "-", format, "-C", folder, "first", "run.sh"], { maxBuffer: 2 << 20 });
      skip(bytes.length > 1 << 20, "this filesystem keeps no holes");
      expect(await refusal(bytes)).toBe("unsupported");
    },
  );
});
