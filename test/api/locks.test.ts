import { createSandbox, run } from "sandglass";
import { describe, expect, test } from "vitest";
import { keyboard, printed } from "../support/guests.ts";

const python = (code) => ({ language: "python", code });

describe("file locks", () => {
  const probe = `
import fcntl, os, struct, subprocess, sys
def ask(code):
    child = f"import fcntl, struct\\nf = open('lock', 'r+')\\ntry: {code}; print('got')\\nexcept BlockingIOError: print('busy')"
    print(subprocess.check_output([sys.executable, "-c", child], text=True).strip(), end=" ")
f = open("lock", "w+")
`;

  test("flock belongs to the open file, and lasts until its last descriptor closes", async () => {
    const code = `${probe}
fcntl.flock(f, fcntl.LOCK_SH)
ask("fcntl.flock(f, fcntl.LOCK_SH | fcntl.LOCK_NB)")
ask("fcntl.flock(f, fcntl.LOCK_EX | fcntl.LOCK_NB)")
ask("fcntl.lockf(f, fcntl.LOCK_EX | fcntl.LOCK_NB)")
try: fcntl.flock(open("lock"), fcntl.LOCK_EX | fcntl.LOCK_NB)
except BlockingIOError as error: print(error.errno, end=" ")
twin = os.dup(f.fileno())
f.close()
ask("fcntl.flock(f, fcntl.LOCK_EX | fcntl.LOCK_NB)")
os.close(twin)
ask("fcntl.flock(f, fcntl.LOCK_EX | fcntl.LOCK_NB)")`;
    expect(await run(python(code))).toMatchObject({ stderr: "", stdout: "got busy got 11 busy got " });
  });

  test("a record lock covers a range, and goes when its process closes the file", async () => {
    const code = `${probe}
fcntl.lockf(f, fcntl.LOCK_EX, 30, 10)
fcntl.lockf(f, fcntl.LOCK_UN, 10, 20)
for start in (0, 19, 20, 30, 40): ask(f"fcntl.lockf(f, fcntl.LOCK_SH | fcntl.LOCK_NB, 1, {start})")
ask("print(*struct.unpack('hhqq', fcntl.fcntl(f, fcntl.F_GETLK, struct.pack('hhqqq', 1, 0, 25, 0, 0))[:24]), end=' ')")
open("lock").close()
ask("fcntl.lockf(f, fcntl.LOCK_EX | fcntl.LOCK_NB)")`;
    expect(await run(python(code))).toMatchObject({ stderr: "", stdout: "got busy got busy got 1 0 30 10 got got " });
  });

  test("another run waits for a lock, and gets it when its holder is stopped", async () => {
    const box = await createSandbox();
    const take = "import fcntl\nf = open('lock', 'a')\nprint('asking')\nfcntl.flock(f, fcntl.LOCK_EX)\nprint('has')";
    const holder = box.run(python(`${take}\ninput()`), { stdin: keyboard().stdin });
    await printed(holder, "has");
    expect(await box.run(python(take), { timeoutMs: 1000 })).toMatchObject({
      stdout: "asking\n",
      stoppedBy: "timeout",
    });
    const waiter = box.run(python(take));
    await printed(waiter, "asking");
    await holder.stop();
    expect((await waiter).stdout).toBe("asking\nhas\n");
  });
});

test.each(["delete", "wal"])("runs that write one SQLite file (%s) lose no committed row", async (journal) => {
  const box = await createSandbox();
  const open = "import sqlite3, time\ndb = sqlite3.connect('a.db', timeout=20, isolation_level='IMMEDIATE')\n";
  await box.run(python(`${open}db.execute('pragma journal_mode=${journal}')\ndb.execute('create table t(n)')`));
  const writer = (count) =>
    python(
      `${open}for n in range(${count}):\n  db.execute('insert into t values(?)', [n]); time.sleep(0.002); db.commit(); time.sleep(0.002)`,
    );
  // One that stays connected throughout, with the file's pages in its cache.
  const keys = keyboard();
  const bystander = box.run(
    python(`${open}for _ in range(2):\n  db.execute('insert into t values(-1)'); db.commit(); print('wrote'); input()`),
    { stdin: keys.stdin },
  );
  await printed(bystander, "wrote");
  const results = await Promise.all([box.run(writer(40)), box.run(writer(30))]);
  keys.type("\n\n");
  expect([...results, await bystander].map(({ stderr }) => stderr)).toEqual(["", "", ""]);
  const check = `${open}print(*db.execute('select count(*) from t').fetchone(), *db.execute('pragma integrity_check').fetchone())`;
  expect((await box.run(python(check))).stdout).toBe("72 ok\n");
});

test("a thread waits for another's flock", async () => {
  const code = `
import fcntl, threading, time
def work(name):
    with open("lock", "w") as f:
        fcntl.flock(f, fcntl.LOCK_EX); print(name, end=""); time.sleep(0.02); print(name, end="")
for name in "ab": threading.Thread(target=work, args=name).start()`;
  expect((await run(python(code))).output).toBe("aabb");
});

test("what a program writes to a mapping is in the file, even if it is stopped", async () => {
  const code =
    "import mmap\nf = open('f', 'r+b')\nm = mmap.mmap(f.fileno(), 0)\nm[0:1] = b'X'\nf.seek(3); f.write(b'Y'); f.flush()\nwhile True: pass";
  const { stoppedBy, artifacts } = await run(python(code), { files: { f: "abcd" }, fuel: 2e8 });
  expect([stoppedBy, new TextDecoder().decode(artifacts.f)]).toEqual(["fuel", "XbcY"]);
});
