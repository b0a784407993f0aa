import { run } from "sandglass";
import { describe, expect, test } from "vitest";
import { keyboard, printed } from "../support/guests.ts";

const MIB = 1 << 20;
const FORTY = "a".repeat(40);

const ENDLESS = [
  ["an awk loop", `awk 'BEGIN { print "started"; while (1); }'`],
  [
    "awk's built-ins on long texts",
    `awk 'BEGIN { print "started"; s = sprintf("%900000d", 1); while (1) toupper(s) }'`,
  ],
  ["a pattern in awk", `awk 'BEGIN { print "started"; while (1) { s = sprintf("%9000d", 1); gsub(/ /, "x", s) } }'`],
  ["a sed loop", "echo started | sed -n 'p;:a;ba'"],
  ["a jq loop", `jq -nr '"started", (def f: f; f)'`],
  ["a bc loop", `echo 'print "started\\n"; while (1) x += 1' | bc`],
  ["bc's library", `echo 'print "started\\n"; scale = 40000; a(1)' | bc -l`],
  ["backtracking", `printf 'started\\n${FORTY}\\n' | grep -P '^s|^(a+)+(?=b)'`],
  ["back references", `printf 'started\\n${FORTY.repeat(5)}\\n' | grep -E '^s|(a*)*(a*)*(a*)*\\1\\2\\3[bc]'`],
];

describe("time", () => {
  test.each([
    ...ENDLESS,
    [
      "a pattern with millions of states",
      "echo started; tr -dc ab < /dev/urandom | fold -w 9999 | grep -E 'a[ab]{25}[cd]'",
    ],
    ["a hard diff", "echo started; diff <(shuf -i 1-90000) <(shuf -i 1-90000)"],
    ["factoring", `echo started; factor 1${"0".repeat(120)}7`],
    ["a checksum of endless input", "echo started; sha256sum /dev/zero"],
  ])("stops %s, and keeps what it printed", async (_name, line) => {
    expect(await run(line, { timeoutMs: 400 })).toMatchObject({ stoppedBy: "timeout", output: "started\n" });
  });

  test.each(ENDLESS)("stop() ends %s", async (_name, line) => {
    const running = run(line);
    await printed(running, "started");
    expect(await running.stop()).toMatchObject({ stoppedBy: "abort" });
  });

  test.each(["-E '^(a+)+[bc]'", "-P '^(a+)+\\d'", "-oE '(a|aa)*(a*)*[bc]'"])(
    "grep %s needs no backtracking",
    async (pattern) => {
      const result = await run(`grep ${pattern}`, { stdin: FORTY.repeat(100), fuel: 5e6 });
      expect(result).toMatchObject({ exitCode: 1, stoppedBy: null, output: "" });
    },
  );
});

describe("fuel", () => {
  test.each(ENDLESS)("runs out in %s", async (_name, line) => {
    expect(await run(line, { fuel: 5e7 })).toMatchObject({ stoppedBy: "fuel", fuelUsed: 5e7 });
  });

  test("is the same each time, and grows with the input", async () => {
    const fuelFor = async (count) => {
      const line = `seq ${count} | sed -E 's/(1+)/\\1\\1/' | awk '{ print $1 % 97 }' | sort -n | uniq | jq -s length`;
      const { output, fuelUsed } = await run(line, { deterministic: true });
      expect(output).toBe("97\n");
      return fuelUsed;
    };
    const small = await fuelFor(2000);
    expect(await fuelFor(2000)).toBe(small);
    expect(await fuelFor(20_000)).toBeGreaterThan(small + 1e7);
  });
});

describe("memory", () => {
  test.each([
    ["sort", "yes | sort"],
    ["tac", "yes | tac"],
    ["tail", "yes | tail -n 100000000"],
    ["an awk array", "awk 'BEGIN { while (1) a[i++] = i }'"],
    ["an awk string", `awk 'BEGIN { s = "x"; while (1) s = s s }'`],
    ["awk's fields", "awk 'BEGIN { $100000000 = 1 }'"],
    ["a width in awk", `awk 'BEGIN { printf "%2000000000d", 1 }'`],
    ["sed's spaces", "echo x | sed ':a;h;G;ba'"],
    ["a jq array", "jq -n '[range(1e9)]'"],
    ["a bc array", "echo 'x = 9 ^ 50000; while (1) a[i++] = x' | bc"],
    ["a pattern's stack", "head -c 2000000 /dev/zero | tr '\\0' a | sed -E 's/(a|b)*/\\1/'"],
    ...["grep x", "sed p", "awk 1", "cut -c1", "uniq", "sort", "jq -R ."].map((tool) => [
      `one endless line in ${tool}`,
      `${tool} < /dev/zero`,
    ]),
  ])("bounds %s", async (_name, line) => {
    const result = await run(line, { memoryBytes: 16 * MIB });
    expect(result).toMatchObject({ ok: false, stoppedBy: "memory", stdout: "" });
    expect(result.stderr).toMatch(/memory/);
    expect(result.peakMemoryBytes).toBeLessThanOrEqual(16 * MIB);
  });

  test("is given back as awk deletes and returns", async () => {
    const program = `function f(  t, i) { for (i = 0; i < 500; i++) t[i] = i "x" }
      BEGIN { for (n = 0; n < 200; n++) { f(); for (i = 0; i < 500; i++) a[n][i] = i "y"; delete a[n] } print n }`;
    expect(await run(["awk", program], { memoryBytes: MIB })).toMatchObject({ ok: true, output: "200\n" });
  });

  test("stays flat while tools stream", async () => {
    const line =
      "yes 0123456789abcde | head -c 4000000 | cat | tr a b | grep b | sed s/b/c/ | cut -c1-7 | awk 1 | wc -c";
    expect(await run(line, { memoryBytes: MIB })).toMatchObject({ ok: true, output: "2000000\n" });
  });
});

describe("nesting", () => {
  const nested = (depth) => `${"(".repeat(depth)}1${")".repeat(depth)}`;

  test.each([
    ["awk's calls", ["awk", "function f(n) { return f(n + 1) } BEGIN { f(1) }"], ""],
    ["awk's syntax", ["awk", `BEGIN { print ${nested(5000)} }`], ""],
    ["a chain in awk", ["awk", `BEGIN { print ${"1 + ".repeat(5000)}1 }`], ""],
    ["bc's calls", ["bc"], "define f(n) { return f(n + 1) }\nf(1)\n"],
    ["bc's syntax", ["bc"], `${nested(5000)}\n`],
  ])("refuses too much in %s", async (_name, argv, stdin) => {
    const result = await run(argv, { stdin });
    expect(result).toMatchObject({ ok: false, stoppedBy: "stack" });
    expect(result.stderr).toContain("nested too deeply");
  });

  test.each([
    [["awk", `BEGIN { print ${nested(190)} }`], ""],
    [["awk", `BEGIN { print ${"0 + ".repeat(190)}1 }`], ""],
    [["awk", `BEGIN { ${"if (1) ".repeat(190)}print 1 }`], ""],
    [["bc"], `${nested(190)}\n`],
    [["grep", "-E", nested(199).replaceAll(")", "|x)")], "1\n"],
    [["sed", "-n", `${"{".repeat(5000)}p${"}".repeat(5000)}`], "1\n"],
  ])("has stack enough for what it accepts (%#)", async (argv, stdin) => {
    expect(await run(argv, { stdin })).toMatchObject({ ok: true, output: "1\n" });
  });

  test.each([
    [["grep", "-E", nested(5000)], "", "nested too deeply"],
    [["grep", "-E", `a${"*".repeat(5000)}`], "", "nested too deeply"],
    [["grep", "-E", "((a{1000}){1000}){1000}"], "", "too big"],
    [["jq", "."], "[".repeat(20_000), "depth limit"],
    [["bc"], "2 ^ 999999999\n", "over 100000 digits"],
  ])("says what is too large (%#)", async (argv, stdin, message) => {
    const result = await run(argv, { stdin });
    expect(result.exitCode).toBeGreaterThan(0);
    expect(result.stderr).toContain(message);
  });
});

test.each(["cat", "grep 1", "sed s/x//", "awk 1", "cut -c1", "tr a b", "uniq", "bc"])(
  "%s answers a line before the next comes",
  async (line) => {
    const { stdin, type, end } = keyboard();
    const running = run(line, { stdin });
    type("1\n");
    await printed(running, "1\n");
    end();
    expect(await running).toMatchObject({ ok: true, output: "1\n" });
  },
);
