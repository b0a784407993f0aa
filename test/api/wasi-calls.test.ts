import { createSandbox } from "sandglass";
import { describe, expect, test } from "vitest";
import { ERRNO, onClock, onRead, onWrite, program, runModule, sys, trace, vector, words } from "../wasi/programs.ts";

const CWD = 3;
const [READ, WRITE] = [2, 64];
const [CREATE, DIRECTORY, EXCLUSIVE, TRUNCATE] = [1, 2, 4, 8];
const [APPEND, NONBLOCK] = [1, 4];
const END = 65536;

/** Leaves the descriptor at address 0. */
const open = (path, rights = READ, flags = 0, fdFlags = 0, from = CWD) => [
  "path_open",
  ...[from, 1, path, flags, rights, 0, fdFlags, 0],
];
const opened = { at: 0 };
const into = (address, length) => [words(address, length), 1];
const textOf = (bytes) => new TextDecoder().decode(bytes);

/** Runs calls, each given with the errno that it must end in. */
async function expectErrnos(steps, options) {
  const traced = await trace(
    steps.map(([call]) => call),
    options,
  );
  const named = (errnos) => errnos.map((errno, index) => `${index} ${steps[index][0][0]}: ${errno}`);
  expect(named(traced.errnos)).toEqual(named(steps.map(([, errno = 0]) => errno)));
  return traced;
}

const succeed = (calls, options) =>
  expectErrnos(
    calls.map((call) => [call]),
    options,
  );

test("arguments and the environment arrive whole", async () => {
  const { u32, text, wroteOnly } = await succeed(
    [
      ["args_sizes_get", 0, 4],
      ["args_get", 16, 100],
      ["environ_sizes_get", 8, 12],
      ["environ_get", 200, 300],
    ],
    { args: ["é", ""], env: { NOTE: "a=b\nc" } },
  );
  expect([u32(0), u32(4), u32(16), u32(20), u32(24)]).toEqual([3, 21, 100, 117, 120]);
  expect(text(100, 21)).toBe("/usr/local/bin/p\0é\0\0");
  expect(text(300, u32(12)).split("\0")).toEqual(expect.arrayContaining(["PWD=/workspace", "NOTE=a=b\nc"]));
  expect(wroteOnly([0, 28], [100, 21], [200, u32(8) * 4], [300, u32(12)])).toBe(true);
});

describe("folders", () => {
  async function preopens(options) {
    const fds = [3, 4, 5, 6, 7, 8, 9];
    const calls = fds.flatMap((fd) => [
      ["fd_prestat_get", fd, fd * 8],
      ["fd_prestat_dir_name", fd, fd * 100, 100],
    ]);
    const { errnos, u32, text } = await trace(calls, options);
    return fds.filter((_, index) => errnos[index * 2] === 0).map((fd) => text(fd * 100, u32(fd * 8 + 4)));
  }

  test("the cwd is open as /, and each top-level folder by its name", async () => {
    expect(await preopens()).toEqual(["/", "/dev", "/home", "/tmp", "/usr", "/workspace"]);
    expect(await preopens({ cwd: "/" })).toEqual(["/"]);
  });

  test("a name in the cwd hides the top-level folder of that name, unless the cwd is in it", async () => {
    const files = { "tmp/x": "", "workspace/x": "" };
    expect(await preopens({ files })).toEqual(["/", "/dev", "/home", "/usr", "/workspace"]);
  });

  test("a path may climb out of a preopened folder, and out of no other", async () => {
    await expectErrnos(
      [
        [open("../../tmp/t")],
        [open("/tmp/t"), ERRNO.NOTCAPABLE],
        [open("inner", READ, DIRECTORY)],
        [open("../inner/f", READ, 0, 0, opened), ERRNO.NOTCAPABLE],
        [open("./f", READ, 0, 0, opened)],
        [open("f", READ, 0, 0, opened), ERRNO.NOTDIR],
      ],
      { cwd: "sub", files: { "/tmp/t": "", "sub/inner/f": "" } },
    );
  });

  test("a listing goes on from any cookie, is cut at the buffer's end, and survives removals", async () => {
    const { u32, u64, text, memory, wroteOnly } = await succeed(
      [
        ["fd_readdir", CWD, 100, 80, 0, 0],
        ["path_unlink_file", CWD, "a"],
        ["fd_readdir", CWD, 300, 200, 3, 4],
        ["fd_readdir", CWD, 600, 200, 4, 8],
        ["fd_readdir", CWD, 900, 200, -1, 12],
      ],
      { files: { a: "", bb: "", "c/d": "" } },
    );
    expect([u32(0), u32(4), u32(8), u32(12)]).toEqual([80, 51, 25, 0]);
    expect([text(124, 1), text(149, 2), text(175, 1), text(324, 2), text(350, 1)]).toEqual([".", "..", "a", "bb", "c"]);
    expect([u64(300), memory[320], u64(600), memory[620]]).toEqual([4n, 4, 5n, 3]);
    expect(wroteOnly([0, 16], [100, 80], [300, 51], [600, 25])).toBe(true);
  });
});

describe("files", () => {
  test("are written, appended to, sought in and read", async () => {
    const { result, u32, u64, text, wroteOnly } = await succeed([
      open("f", READ | WRITE, CREATE),
      ["fd_write", opened, { text: "abcdef" }, 4],
      ["fd_pwrite", opened, { text: "X" }, 1, 4],
      ["fd_seek", opened, -4, 2, 8],
      ["fd_read", opened, words(100, 1, 0, 0, 110, 50), 3, 16],
      ["fd_pread", opened, ...into(200, 2), 0, 20],
      ["fd_fdstat_set_flags", opened, APPEND],
      ["fd_seek", opened, 0, 0, 24],
      ["fd_write", opened, { text: "!" }, 4],
      ["fd_tell", opened, 24],
      ["fd_allocate", opened, 7, 2],
    ]);
    expect([u64(8), u32(16), text(100, 1), text(110, 3), text(200, 2), u64(24)]).toEqual([2n, 4, "c", "def", "aX", 7n]);
    expect(wroteOnly([0, 32], [100, 1], [110, 3], [200, 2])).toBe(true);
    expect(textOf(result.artifacts.f)).toBe("aXcdef!\0\0");
  });

  test("are linked, renamed and removed", async () => {
    const { result, u32, u64, text, memory } = await expectErrnos(
      [
        [["path_create_directory", CWD, "d"]],
        [["path_rename", CWD, "f", CWD, "d/g"]],
        [["path_symlink", "d/g", CWD, "soft"]],
        [["path_symlink", "/tmp", CWD, "absolute"], ERRNO.PERM],
        [["path_link", CWD, 1, "soft", CWD, "hard"]],
        [["path_readlink", CWD, "soft", 100, 2, 0]],
        [["path_filestat_get", CWD, 0, "soft", 200]],
        [["path_filestat_get", CWD, 1, "soft", 300]],
        [["path_remove_directory", CWD, "d"], ERRNO.NOTEMPTY],
        [["path_unlink_file", CWD, "d"], ERRNO.ISDIR],
        [["path_unlink_file", CWD, "d/g"]],
        [["path_remove_directory", CWD, "d"]],
      ],
      { files: { f: "data" } },
    );
    expect([text(100, u32(0)), memory[216], memory[316], u64(324), u64(332)]).toEqual(["d/", 7, 4, 2n, 4n]);
    expect(textOf(result.artifacts.hard)).toBe("data");
  });

  test("keep a time to the nanosecond, until they are written", async () => {
    const time = 1_700_000_000_123_456_789n;
    const { u64 } = await succeed(
      [
        ["path_filestat_set_times", CWD, 0, "f", time + 1n, time, 5],
        ["path_filestat_get", CWD, 0, "f", 100],
        open("f", WRITE, TRUNCATE),
        ["fd_filestat_get", opened, 200],
      ],
      { files: { f: "x" }, deterministic: { now: 5000 } },
    );
    expect([u64(140), u64(148), u64(240), u64(248)]).toEqual([time + 1n, time, time + 1n, 5_000_000_000n]);
  });

  test("standard output can be renumbered to a file, and /dev/stdout opened", async () => {
    const { result } = await expectErrnos([
      [open("../dev/stdout", WRITE)],
      [["fd_write", opened, { text: "out" }, 4]],
      [open("log", WRITE, CREATE)],
      [["fd_renumber", opened, 1]],
      [["fd_write", 1, { text: "logged" }, 4]],
      [["fd_close", opened], ERRNO.BADF],
      [["fd_renumber", 1, 99], ERRNO.BADF],
    ]);
    expect([result.stdout, textOf(result.artifacts.log)]).toEqual(["out", "logged"]);
  });

  test("a transfer of several slices loses nothing", async () => {
    const big = Uint8Array.from({ length: 3_000_001 }, (_, index) => index % 251);
    const openAs = (name, rights, flags) =>
      `(i32.store8 (i32.const 20) (i32.const ${name.charCodeAt(0)})) (drop ${sys("path_open", 3, 0, 20, 1, flags, rights, 0, 0, 16)})`;
    const fd = "(i32.load (i32.const 16))";
    const body = `${vector(0, 65536, 4e6)} ${openAs("a", READ, 0)} (drop ${sys("fd_read", fd, 0, 1, 4)})
      ${openAs("b", WRITE, CREATE)} (drop ${sys("fd_write", fd, 0, 1, 8)})`;
    const { b } = (await runModule(program(body, { memory: "64" }), { files: { a: big } })).artifacts;
    expect(b.length).toBe(big.length);
    expect(b.every((byte, index) => byte === big[index])).toBe(true);
  });

  test("misuse gives the errno of POSIX", async () => {
    await expectErrnos(
      [
        [open("missing"), ERRNO.NOENT],
        [open("f", WRITE, CREATE | EXCLUSIVE), ERRNO.EXIST],
        [open(".", WRITE), ERRNO.ISDIR],
        [open("f", READ, DIRECTORY), ERRNO.NOTDIR],
        [open("f", READ, 16), ERRNO.INVAL],
        [open("x".repeat(5000)), ERRNO.NAMETOOLONG],
        [["path_create_directory", CWD, Uint8Array.of(0xff), 1], ERRNO.ILSEQ],
        [open("f")],
        [["fd_write", opened, { text: "x" }, 4], ERRNO.BADF],
        [["fd_filestat_set_size", opened, 0], ERRNO.BADF],
        [["fd_seek", opened, -1, 0, 8], ERRNO.INVAL],
        [["fd_seek", opened, 0, 3, 8], ERRNO.INVAL],
        [["fd_fdstat_set_rights", opened, READ | WRITE, 0], ERRNO.NOTCAPABLE],
        [["fd_fdstat_set_rights", opened, READ, 0]],
        [["fd_tell", opened, 8], ERRNO.NOTCAPABLE],
        [["fd_seek", 1, 0, 0, 8], ERRNO.SPIPE],
        [["fd_pread", 0, ...into(8, 1), 0, 4], ERRNO.SPIPE],
        [["fd_read", CWD, ...into(8, 1), 4], ERRNO.ISDIR],
        [["fd_write", 1, 8192, 1025, 4], ERRNO.INVAL],
        [["fd_close", -1], ERRNO.BADF],
        [["sock_shutdown", 1, 0], ERRNO.NOTSOCK],
        [["clock_time_get", 4, 0, 8], ERRNO.INVAL],
      ],
      { files: { f: "" } },
    );
  });

  test("what a program wrote is there for the next one", async () => {
    const body = `(i32.store8 (i32.const 20) (i32.const 100)) (call $proc_exit ${sys("path_create_directory", 3, 20, 1)})`;
    const box = await createSandbox({ files: { p: program(body) } });
    expect([(await box.run(["./p"])).exitCode, (await box.run(["./p"])).exitCode]).toEqual([0, ERRNO.EXIST]);
    expect((await box.files.stat("d")).type).toBe("directory");
  });
});

test("a bad pointer fails the call before it has any effect", async () => {
  const timer = Uint8Array.from(onClock(0, 0));
  const steps = [END, END - 1, -1, -4].flatMap((bad) => [
    ["args_get", bad, 0],
    ["args_get", 0, bad],
    ["args_sizes_get", 0, bad],
    ["environ_get", 0, bad],
    ["environ_sizes_get", bad, 0],
    ["clock_res_get", 1, bad],
    ["clock_time_get", 1, 0, bad],
    ["random_get", bad, 2],
    ["random_get", 2, bad],
    ["fd_write", 1, bad, 1, 0],
    ["fd_write", 1, words(8192, 1, bad, 2), 2, 0],
    ["fd_write", 1, { text: "lost" }, bad],
    ["fd_read", 0, ...into(0, 4), bad],
    ["fd_read", 0, ...into(2, bad), 0],
    ["fd_fdstat_get", 1, bad],
    ["fd_filestat_get", 1, bad],
    ["fd_prestat_get", CWD, bad],
    ["fd_prestat_dir_name", CWD, bad, 2],
    ["fd_readdir", CWD, 0, 100, 0, bad],
    ["fd_readdir", CWD, bad, 100, 0, 0],
    ["path_open", CWD, 0, "made", CREATE, WRITE, 0, 0, bad],
    ["path_create_directory", CWD, bad, 2],
    ["path_filestat_get", CWD, 0, ".", bad],
    ["path_readlink", CWD, "f", bad, 2, 0],
    ["path_rename", CWD, "f", CWD, bad, 2],
    ["poll_oneoff", bad, 0, 1, 100],
    ["poll_oneoff", timer, bad, 1, 0],
    ["poll_oneoff", timer, 0, 1, bad],
  ]);
  const { result, text, wroteOnly } = await expectErrnos(
    [...steps.map((call) => [call, ERRNO.FAULT]), [["fd_read", 0, ...into(2000, 4), 2004]]],
    { stdin: "kept", files: { f: "" } },
  );
  expect([result.stdout, Object.keys(result.artifacts), text(2000, 4)]).toEqual(["", [], "kept"]);
  expect(wroteOnly([2000, 8])).toBe(true);
});

describe("poll_oneoff", () => {
  const poll = (...subscriptions) => [
    "poll_oneoff",
    Uint8Array.from(subscriptions.flat()),
    100,
    subscriptions.length,
    0,
  ];
  const eventsOf = ({ u32, memory }) =>
    Array.from({ length: u32(0) }, (_, index) => [u32(100 + index * 32), memory[108 + index * 32]]);

  test("sleeps until the first timer is due", async () => {
    const traced = await succeed([
      ["clock_time_get", 1, 0, 8],
      poll(onClock(1, 20_000), onClock(2, 40)),
      ["clock_time_get", 1, 0, 16],
    ]);
    expect(eventsOf(traced)).toEqual([[2, 0]]);
    expect(traced.u64(16) - traced.u64(8)).toBeGreaterThanOrEqual(39_999_000n);
    expect(traced.wroteOnly([0, 4], [8, 16], [100, 32])).toBe(true);
  });

  test("waits for a time of day", async () => {
    const { u64 } = await succeed([poll(onClock(1, 9e9, { id: 0, absolute: true })), ["clock_time_get", 0, 0, 8]], {
      deterministic: { now: 1000 },
    });
    expect(u64(8) / 1_000_000n).toBe(9_000_000_000n);
  });

  test("reports what is ready, and each bad subscription, without waiting", async () => {
    const list = [onClock(1, 20_000), onRead(2, 0), onWrite(3, 1), onRead(4, 77), onClock(5, 0, { id: 9 })];
    expect(eventsOf(await succeed([poll(...list)], { stdin: "x" }))).toEqual([
      [2, 0],
      [3, 0],
      [4, ERRNO.BADF],
      [5, ERRNO.INVAL],
    ]);
  });

  test("refuses an empty list, a huge one and an unknown kind", async () => {
    await expectErrnos([
      [poll(), ERRNO.INVAL],
      [["poll_oneoff", 0, 0, -1, 0], ERRNO.INVAL],
      [poll(onRead(1, 0).with(8, 3)), ERRNO.INVAL],
    ]);
  });

  test("a program can look for live input without waiting for it", async () => {
    const traced = await expectErrnos(
      [
        [["fd_fdstat_set_flags", 0, NONBLOCK]],
        [["fd_read", 0, ...into(8, 1), 4], ERRNO.AGAIN],
        [poll(onRead(1, 0), onClock(2, 0))],
      ],
      { stdin: new TransformStream().readable },
    );
    expect(eventsOf(traced)).toEqual([[2, 0]]);
  });
});

test("readOnly holds against writes, links, renames and removal", async () => {
  const refused = [
    open("d/kept/f", WRITE),
    open("d/kept/new", WRITE, CREATE),
    ["path_link", CWD, 0, "d/kept/f", CWD, "twin"],
    ["path_rename", CWD, "d", CWD, "gone"],
    ["path_unlink_file", CWD, "d/kept/f"],
    ["path_filestat_set_times", CWD, 1, "d/kept/f", 0, 0, 10],
  ];
  await expectErrnos([...refused.map((call) => [call, ERRNO.ROFS]), [open("d/kept/f")]], {
    files: { "d/kept/f": "" },
    readOnly: ["d/kept"],
  });
});
