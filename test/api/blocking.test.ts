import { createSandbox, run } from "sandglass";
import { describe, expect, test } from "vitest";
import { keyboard, printed } from "../support/guests.ts";
import { CAT } from "../wasi/programs.ts";

// A program that waits for the page in the middle of a call. Each host does that in its own way.

/** Types the next answer at each prompt, as a person does. */
async function converse(box, command, prompt, answers, options) {
  const { stdin, type, end } = keyboard();
  const running = box.run(command, { stdin, ...options });
  let seen = "";
  let answered = 0;
  for await (const { text } of running) {
    seen += text;
    if (seen.split(prompt).length - 1 <= answered) continue;
    if (answered < answers.length) type(`${answers[answered++]}\n`);
    else end();
  }
  return running;
}

describe("a read waits for the person", () => {
  test.each([
    ["input()", ["python3", "-c", "print(input('? ') + input('? '))"]],
    [
      "sys.stdin from inside C",
      [
        "python3",
        "-c",
        "import itertools\nprint(*map(str.strip, itertools.islice(map(input, itertools.repeat('? ')), 2)), sep='')",
      ],
    ],
    [
      "readSync(0)",
      [
        "node",
        "-e",
        `const ask = () => { fs.writeSync(1, "? "); const line = Buffer.alloc(9); return line.toString("utf8", 0, fs.readSync(0, line) - 1); };
        console.log([1, 2].map(ask).join(""))`,
      ],
    ],
    [
      "a child's read",
      [
        "node",
        "-e",
        `child_process.execSync("printf '? '; read a; printf '? '; read b; echo $a$b", { stdio: "inherit" })`,
      ],
    ],
  ])("%s", async (_name, command) => {
    await using box = await createSandbox();
    expect(await converse(box, command, "? ", ["a", "b"])).toMatchObject({ ok: true, output: "? ? ab\n" });
  });

  test("a WASI program's", async () => {
    await using box = await createSandbox({ files: { "cat.wasm": CAT } });
    expect((await converse(box, "printf '? '; ./cat.wasm", "? ", ["a? ", "b? "])).output).toBe("? a? \nb? \n");
  });

  test("pdb's", async () => {
    await using box = await createSandbox({ files: { "a.py": "x = 20\nbreakpoint()\nprint('x is', x)\n" } });
    const { output } = await converse(box, "python3 a.py", "(Pdb) ", ["p x + 1", "!x = 5", "c"]);
    expect(output).toMatch(/\(Pdb\) 21\n.*x is 5\n$/s);
  });

  test.each([
    ["python3 -i", ">>> ", "x = 6"],
    ["node -i", "> ", "var x = 6"],
  ])("the prompt of %s", async (command, prompt, first) => {
    await using box = await createSandbox();
    expect((await converse(box, command, prompt, [first, "x * 7"])).stdout).toContain("42\n");
  });
});

test("200 prompts give the output, files, clock and random numbers of one run", async () => {
  const code = `import random, time
start, total = time.time(), 0
for _ in range(200):
    total += int(input("? "))
    with open("log", "a") as log: print(total, random.random(), file=log)
print(total, random.random(), time.time() - start < 5)`;
  const answers = Array.from({ length: 200 }, (_, index) => index);
  await using box = await createSandbox();
  const typed = await converse(box, { language: "python", code }, "? ", answers, { deterministic: true });
  const piped = await run({ language: "python", code }, { stdin: `${answers.join("\n")}\n`, deterministic: true });
  expect(typed.output).toMatch(/^(\? ){200}19900 0\.\d+ True\n$/);
  expect(typed.output).toBe(piped.output);
  expect(typed.artifacts).toEqual(piped.artifacts);
}, 180_000);

test.each([
  ["waits", "input()"],
  ["spins after an answer", "input()\nprint('on', flush=True)\nwhile True: pass"],
])("stop() ends a program that %s, and keeps its files", async (name, rest) => {
  await using box = await createSandbox();
  const { stdin, type } = keyboard();
  const code = `with open("kept", "w") as file: file.write("yes")\nprint("asking", flush=True)\n${rest}`;
  const running = box.run({ language: "python", code }, { stdin });
  await printed(running, "asking");
  if (name !== "waits") {
    type("\n");
    await printed(running, "on\n");
  }
  expect((await running.stop()).stoppedBy).toBe("abort");
  expect(await box.files.read("kept")).toBe("yes");
});
