import { run } from "sandglass";
import { describe, expect, test } from "vitest";
import { printed } from "../support/guests.ts";

const bash = (code, options) => run({ language: "bash", code }, options);
const MiB = 2 ** 20;

const ENDLESS = [
  "while :; do :; done",
  "for ((;;)); do x=$((x + 1)); done",
  "trap '' TERM EXIT; until false; do (:); done",
  `s=$(printf 'a%.0s' {1..60000}); while :; do : $\{s//*b/}; done`,
  `s=$(printf 'a%.0s' {1..3000}); while :; do [[ $s == *(*(a)*(a))!(*a*a)b ]]; done`,
  "while read -r line; do :; done < <(yes)",
  "yes | xargs true",
  "gzip < /dev/zero > /dev/null",
  "dd if=/dev/zero of=/dev/null",
  "sleep 1000 & wait",
];

describe("time", () => {
  test.each(ENDLESS)("ends %s", async (code) => {
    expect(await bash(code, { timeoutMs: 100 })).toMatchObject({ stoppedBy: "timeout" });
  });

  test("keeps what was printed before", async () => {
    expect(await bash("echo a; ls -d /; sleep 9", { timeoutMs: 500 })).toMatchObject({
      stoppedBy: "timeout",
      stdout: "a\n/\n",
    });
  });

  test("stop() ends a loop that traps every signal", async () => {
    const running = bash("trap '' INT TERM HUP; echo on; while :; do :; done");
    await printed(running, "on");
    running.stop();
    expect(await running).toMatchObject({ stoppedBy: "abort" });
  });

  test("timeout ends an engine that spins", async () => {
    expect(await bash("timeout 0.2 node -e 'for (;;);'; echo $?")).toMatchObject({ stdout: "124\n" });
  });
});

describe("fuel", () => {
  test.each(ENDLESS.slice(0, -1))("ends %s", async (code) => {
    expect(await bash(code, { fuel: 1e7 })).toMatchObject({ stoppedBy: "fuel" });
  });

  test("is the same for each deterministic run, as the output is", async () => {
    const code =
      "for i in {1..50}; do echo $RANDOM $(date +%N) > $(mktemp -p .); done; sleep 60; cat tmp* | gzip | cksum; echo $SECONDS";
    const [first, second] = [await bash(code, { deterministic: true }), await bash(code, { deterministic: true })];
    expect(first).toMatchObject({ ok: true, stdout: expect.stringMatching(/\n60\n$/) });
    expect(second).toMatchObject({ stdout: first.stdout, fuelUsed: first.fuelUsed });
  });
});

describe("memory", () => {
  test.each([
    's=x; while :; do s="$s$s"; done',
    "while :; do a+=(item); done",
    "declare -A m; while :; do m[$((i++))]=1; done",
    "while :; do declare v$((i++))=1; done",
    'while :; do eval "f$((i++))() { echo; }"; done',
    'set -- a; while :; do set -- "$@" "$@"; done',
    "echo {1..1000}{1..1000}{1..1000}",
    "x=$(yes)",
    "read x < <(tr '\\0' a < /dev/zero)",
    "mapfile a < <(yes)",
    "printf -v s %999999999s",
    `s=$(printf %9999s); : $\{s//?/$s}`,
    `s=$(printf %99999s); f() { local copy=$s; (f); }; f`,
    "dd if=/dev/zero of=/dev/null bs=1G",
  ])("is refused to %s", async (code) => {
    const result = await bash(code, { memoryBytes: 2 * MiB });
    expect(result).toMatchObject({ stoppedBy: "memory" });
    expect(result.peakMemoryBytes).toBeLessThanOrEqual(2 * MiB);
  });

  test("is given back", async () => {
    const code = `s=$(printf %100000s); f() { local a=$s b=("$s"); read <<< "$a"; }; for i in {1..50}; do f "$s"; t=$(echo "$s"); done`;
    expect(await bash(code, { memoryBytes: 4 * MiB })).toMatchObject({ ok: true, stderr: "" });
  });
});

describe("nesting", () => {
  test.each(
    [
      "f() { f; }; f",
      `e='eval "$e"'; eval "$e"`,
      "echo '. ./again' > again; . ./again",
      `p='$\{p@P}'; echo "$\{p@P}"`,
      `${"( ".repeat(5000)}:${" )".repeat(5000)}`,
      `echo ${"$(".repeat(5000)}${")".repeat(5000)}`,
      `echo ${"${a:-".repeat(5000)}${"}".repeat(5000)}`,
      `find ${"! ".repeat(5000)} -true`,
    ].map((code) => [code.slice(0, 30), code]),
  )("is bounded in %s", async (_, code) => {
    expect(await bash(code)).toMatchObject({ stoppedBy: "stack", stderr: expect.stringMatching(/nest/) });
  });

  test("allows 5,000 calls, and syntax nearly as deep as its bound", async () => {
    const deep = `${"if :; then ".repeat(190)}echo $((${"(".repeat(190)}1${")".repeat(190)}))${"; fi".repeat(190)}`;
    expect(await bash(`f() { if (($1)); then f $(($1 - 1)); else ${deep}; fi; }; f 5000`)).toMatchObject({
      ok: true,
      stdout: "1\n",
    });
  });

  test("of variables in arithmetic is an error", async () => {
    const result = await bash(`for i in {1..60}; do declare "v$i=v$((i + 1))+v$((i + 1))"; done; echo $((v1))`);
    expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("recursion level exceeded") });
  });
});

describe("other limits", () => {
  test("output", async () => {
    expect(await bash("while :; do echo line; done", { maxOutputBytes: 1000 })).toMatchObject({ stoppedBy: "output" });
  });

  test.each([
    "set -e; while :; do printf %9999s >> f; done",
    "cp /dev/zero f",
    "head -c 2M /dev/zero | gzip > f.gz; gunzip f.gz",
  ])("disk: %s", async (code) => {
    expect(await bash(code, { diskBytes: MiB })).toMatchObject({
      stoppedBy: "disk",
      stderr: expect.stringContaining("No space left"),
    });
  });

  test("processes", async () => {
    const result = await bash("while :; do sleep 9 & done", { maxProcesses: 4, timeoutMs: 1000 });
    expect(result).toMatchObject({
      stoppedBy: "processes",
      stderr: expect.stringContaining("fork: Resource temporarily"),
    });
  });

  test("a line's last command needs no process of its own", async () => {
    expect(await run("cd /tmp && ls -d /tmp", { maxProcesses: 1 })).toMatchObject({ ok: true, stdout: "/tmp\n" });
  });
});

describe("tar extracts nothing outside its target", () => {
  test("through a link", async () => {
    const code = `mkdir -p a b/l out target; ln -s ../out a/l; echo x > b/l/f
      tar cf t.tar -C a l -C ../b l/f; tar xf t.tar -C target; echo $?; ls out`;
    expect(await bash(code)).toMatchObject({ stdout: "2\n", stderr: expect.stringContaining("outside the target") });
  });

  test.each([
    ["../f", "2\n./t.tar\n"],
    ["/f/f", "0\n./t.tar\n./target/f/f\n"],
  ])("by the name %s", async (name, stdout) => {
    const code = `mkdir target; touch xxxx; tar cf t.tar xxxx; rm xxxx
      sum=$((8#$(dd if=t.tar bs=1 skip=148 count=6 status=none) - 4 * 120 + ${[...name].reduce((sum, each) => sum + each.charCodeAt(0), 0)}))
      printf ${name} | dd of=t.tar conv=notrunc status=none; printf %06o $sum | dd of=t.tar bs=1 seek=148 conv=notrunc status=none
      tar xf t.tar -C target; echo $?; find . -type f`;
    expect(await bash(code)).toMatchObject({ stdout });
  });
});
