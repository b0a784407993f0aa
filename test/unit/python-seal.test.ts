import { readdirSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { instructionsOf, Unit } from "../../scripts/build/python-linker.ts";
import { Op } from "../../src/limits/wasm/instructions.ts";
import { splitEngineAsset, unpackFrame } from "../../src/runtimes/python/engine/zstd.ts";

function asset(name) {
  const file = readdirSync("dist/assets").find((each) => new RegExp(`^${name}-[0-9a-f]{8}\\.bin$`).test(each));
  return gunzipSync(readFileSync(`dist/assets/${file}`));
}

const [decoder, frame] = splitEngineAsset(asset("python"));
const engine = Buffer.from(unpackFrame(new WebAssembly.Module(decoder), frame).buffer);

test("CPython imports these functions and nothing else", () => {
  const allowed = `
    access chdir chmod fchdir getcwd mkdir open readlink rename setTimes stat statfs symlink truncate umask unlink
    close dup dup2 fchmod fcntl fstat fstatfs ftruncate list pipe read seek write mmap msync munmap
    clock joinTime monotonicMs nowMs poll random sleep splitTime
    control ioctl link takeSignal
    closedDoor describeLaunch evaluateOnNewStack exit grantStack growHeap pause refuel resume`;
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(engine));
  expect(imports.map(({ kind, module, name }) => `${kind} ${module}.${name}`).sort()).toEqual(
    allowed
      .trim()
      .split(/\s+/)
      .map((name) => `function host.${name}`)
      .sort(),
  );
});

test("it has no instruction that could catch a stop, or grow its memory unasked", () => {
  const used = new Set();
  for (const { body } of new Unit(engine).routines) if (body) for (const [op] of instructionsOf(body)) used.add(op);
  expect(used).toContain(Op.loop);
  expect([Op.try, Op.tryTable, Op.memoryGrow].filter((op) => used.has(op))).toEqual([]);
});

test("the notices pass on the licences of what is in it", () => {
  const notices = readFileSync("dist/THIRD_PARTY_NOTICES.txt", "utf8");
  for (const text of ["Mozilla Public License Version 2.0", "PYTHON SOFTWARE FOUNDATION LICENSE", "moment-timezone"]) {
    expect(notices).toContain(text);
  }
});
