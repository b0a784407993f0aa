import fc from "fast-check";
import { createSandbox } from "sandglass";
import { afterEach, describe, expect, test } from "vitest";
import { sleep } from "../support/guests.ts";
import { openScreen } from "../support/screen.ts";

const [UP, DOWN, RIGHT, LEFT] = ["A", "B", "C", "D"].map((letter) => `\x1b[${letter}`);
const [CTRL_C, CTRL_D, BACKSPACE] = ["\x03", "\x04", "\x7f"];

let box;
async function open(options, size) {
  box = await createSandbox(options);
  return openScreen(box, size);
}
afterEach(() => box.close());

describe("the shell", () => {
  test("prompts, echoes, and keeps its state", async () => {
    const { type, lines } = await open();
    expect(lines()).toBe("/workspace $ PS1='$ '\n$");
    await type("x=1; f() { echo $x$1; }; cd /tmp\r", "cd /tmp\n$");
    await type("f 2; pwd; printf unfinished\r", "12\n/tmp\nunfinished\n$");
    await type("nope\recho $?\r", "$ nope\nbash: nope: command not found\n$ echo $?\n127\n$");
    await type("echo )\r", /syntax error.*\n(.*\n)?\$$/);
    await type("for n in 1 2\rdo echo $n\rdone\r", "$ for n in 1 2\n> do echo $n\n> done\n1\n2\n$");
    await type(
      "echo saved > /workspace/a; [ -t 0 ] && [ -t 1 ] && echo tty; [ -t 1 ] | cat; echo ${PIPESTATUS[0]}\r",
      "tty\n1\n$",
    );
    expect(await box.files.read("a")).toBe("saved\n");
  });

  test("edits lines and recalls them", async () => {
    const { type } = await open();
    await type(`echo acX${BACKSPACE}${LEFT}b\r`, "$ echo abc\nabc\n$");
    await type("junk\x15cho one two\x17three\x01e\x05!\r", "$ echo one three!\none three!\n$");
    await type(`echo draft${UP}${UP}`, "$ echo abc");
    await type(`${DOWN}${DOWN}\r`, "$ echo draft\ndraft\n$");
    await type(`echo 日本e\u0301${BACKSPACE}${LEFT}x${RIGHT}y\r`, "$ echo 日x本y\n日x本y\n$");
  });

  test("shows what it will run, whatever is typed on a narrow screen", async () => {
    const { type, terminal, shows } = await open({}, { cols: 12, rows: 200 });
    const key = fc.constantFrom(
      "a",
      "bcd",
      "efghijk",
      LEFT,
      LEFT + LEFT + LEFT,
      RIGHT,
      BACKSPACE,
      "\x1b[3~",
      "\x01",
      "\x05",
      "\x0b",
    );
    await type("cat > /dev/null\r", "null");
    for (const [round, keys] of fc
      .sample(fc.array(key, { minLength: 10, maxLength: 40 }), { seed: 5, numRuns: 25 })
      .entries()) {
      let [before, after] = ["", ""];
      for (const each of keys.flatMap((item) => (item.startsWith(LEFT) ? item.split("D").slice(1).fill(LEFT) : item))) {
        if (each === LEFT) [before, after] = [before.slice(0, -1), before.slice(-1) + after];
        else if (each === RIGHT) [before, after] = [before + after.slice(0, 1), after.slice(1)];
        else if (each === BACKSPACE) before = before.slice(0, -1);
        else if (each === "\x1b[3~") after = after.slice(1);
        else if (each === "\x01") [before, after] = ["", before + after];
        else if (each === "\x05") [before, after] = [before + after, ""];
        else if (each === "\x0b") after = "";
        else before += each;
      }
      terminal.write(`${keys.join("")}<${round}>`);
      await shows(`\n${before}<${round}>${after}`);
      terminal.write("\r");
    }
  });

  test("completes commands, paths and variables", async () => {
    const files = { "my notes.txt": "text\n", "src/one.js": "", "src/only.js": "", "$(touch x)": "safe\n" };
    const { type } = await open({ files });
    await type("pyth\t", "$ python");
    await type("\x15ca\t", /case +cat\n\$ ca$/);
    await type("t my\t\r", "$ cat my\\ notes.txt\ntext\n$");
    await type("echo s\to\t\t", "one.js   only.js\n$ echo src/on");
    await type("l\t$HOM\t\r", "src/only.js /home/user\n$");
    await type("cat \\$\\(\t\r", "safe\n$");
    expect(await box.files.exists("x")).toBe(false);
  });

  test("cancels a line or a command on Ctrl-C, and leaves jobs alone", async () => {
    const { type } = await open();
    await type("sleep 100 &\r", /\[1\] \d+\n\$$/);
    await type("half", "$ half");
    await type(`${CTRL_C}echo $?\r`, "$ half^C\n$ echo $?\n130\n$");
    for (const command of ["sleep 100", "while :; do :; done", "yes | cat > /dev/null", "cat", "read x"]) {
      await type(`echo go; ${command}; echo after\r`, "\ngo");
      await type(CTRL_C, "go\n^C\n$");
    }
    await type("jobs\r", /Running +sleep 100 &\n\$$/);
  });

  test("ends on Ctrl-D or exit", async () => {
    const { type, terminal } = await open();
    await type(`cat\rline\r${CTRL_D}`, "$ cat\nline\nline\n$");
    await type(CTRL_D, "$ exit");
    expect(await terminal.exited).toBe(0);
    const second = await openScreen(box);
    second.terminal.write("exit 3\r");
    expect(await second.terminal.exited).toBe(3);
    await second.terminal.close();
    expect(() => second.terminal.write("x")).toThrow("closed");
  });

  test("holds each command to the sandbox's limits, and goes on", async () => {
    const { type } = await open({ limits: { timeoutMs: 300, maxOutputBytes: 100 } });
    await type("x=kept; while :; do :; done\r", "bash: stopped: the time limit of 300 ms was reached\n$");
    await type("node -e 'for(;;);'\r", "for(;;);'\nbash: stopped: the time limit of 300 ms was reached\n$");
    await type("yes\r", "y\nbash: stopped: the output limit of 100 bytes was reached\n$");
    await sleep(400);
    await type("echo $x $?\r", "kept 137\n$");
  });

  test("shares the sandbox with runs", async () => {
    const { type } = await open();
    expect((await box.run("echo from a run > a")).ok).toBe(true);
    await type("cat a\r", "from a run\n$");
  });
});

describe("programs", () => {
  test("node knows the terminal, asks for input, and hears keys and signals", async () => {
    const files = {
      "ask.js": `const lines = require("readline").createInterface({ input: process.stdin, output: process.stdout });
        console.log(process.stdin.isTTY, process.stdout.columns, require("tty").isatty(1));
        lines.question("Name? ", (name) => { console.log("Hi " + name); lines.close(); });`,
      "keys.js": `process.stdin.setRawMode(true).on("data", (key) => key[0] === 3 ? process.exit() : console.log([...key].join()));
        process.stdout.on("resize", () => console.log("cols " + process.stdout.columns)); console.log("ready");`,
    };
    const { type, terminal, shows } = await open({ files });
    await type("node ask.js\r", "true 60 true\nName?");
    await type(`Adx${BACKSPACE}a\r`, "Name? Ada\nHi Ada\n$");
    await type("node keys.js\r", "ready");
    await type(UP, "27,91,65");
    terminal.resize(50, 40);
    await shows("cols 50");
    await type(CTRL_C, "cols 50\n$");
    await type(
      `node -e 'process.on("SIGINT", () => process.exit(9)); console.log("up"); setInterval(() => {}, 99)'\r`,
      "\nup",
    );
    await type(`${CTRL_C}`, "^C\n$");
    await type("echo $?\r", "9\n$");
  });

  test("the node REPL", async () => {
    const { type } = await open();
    await type("node\r", "information.\n>");
    await type("let a = 20\r", "undefined\n>");
    await type("function f(n) {\rreturn n + 1\r}\r", "> function f(n) {\n... return n + 1\n... }\nundefined\n>");
    await type("{ n: f(a) * 2 }\r", "{ n: 42 }\n>");
    await type("const b = await Promise.resolve(_.n); `x\r${b}`\r", "'x\\n42'\n>");
    await type("nope\r", "Uncaught ReferenceError: nope is not defined\n>");
    await type("1 +* 2\r", /Uncaught SyntaxError: .*\n>$/);
    await type("'open\r", /'open\nUncaught SyntaxError: .*\n>$/);
    await type("console.log('go'); for (;;);\r", "\ngo");
    await type(CTRL_C, /interrupted by `SIGINT`[^$]*\n>$/);
    await type("path.basename('/x/' + a)\r", "'20'\n>");
    await type(CTRL_D, ">\n$");
  });

  test("python asks for input, hides a password, and is interrupted", async () => {
    const code = `import getpass, os, sys
print(sys.stdin.isatty(), tuple(os.get_terminal_size()))
print("Hi", input("Name? "), len(getpass.getpass()))
try:
    while True: pass
except KeyboardInterrupt: print("caught")`;
    const { type } = await open({ files: { "ask.py": code } });
    await type("python3 ask.py\r", "True (60, 40)\nName?");
    await type("Ada\r", "Password:");
    await type("secret\r", "Password:\nHi Ada 6");
    await type(CTRL_C, "^Ccaught\n$");
  });

  test("the python REPL", async () => {
    const { type } = await open();
    await type("python3\r", ">>>");
    await type("def f(n):\r\treturn n * 2\r\rf(21)\r", "42\n>>>");
    await type(`${UP}\r`, "42\n>>> f(21)\n42\n>>>");
    await type("import time; print('go'); time.sleep(99)\r", "\ngo");
    await type(CTRL_C, "KeyboardInterrupt\n>>>");
    await type("half", "half");
    await type(CTRL_C, "half^C\nKeyboardInterrupt\n>>>");
    expect((await box.run("python3 -c 'print(1)'")).stdout).toBe("1\n");
    await type(CTRL_D, ">>>\n$");
  });
});
