import { createSandbox, run } from "sandglass";
import { describe, expect, onTestFinished, test } from "vitest";
import { js } from "../support/guests.ts";

const python = (code, options) => run({ language: "python", code }, options);
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP4z8DwHwAFAAH/VscvDQAAAABJRU5ErkJggg==";
const files = { "dot.png": Uint8Array.from(atob(PNG), (letter) => letter.charCodeAt(0)) };

async function open(options) {
  const box = await createSandbox(options);
  onTestFinished(() => box.destroy());
  return box;
}

describe("displays", () => {
  test.each([
    {
      language: "python",
      code: `from sandglass import display
print("é😀"); display({"text/html": "<b>1</b>"}, id="a"); print("two")
display(open("dot.png", "rb").read()); display({"text/html": "<b>2</b>"}, id="a"); print("end")`,
    },
    js(`const { display } = require("sandglass");
console.log("é😀"); display({ "text/html": "<b>1</b>" }, { id: "a" }); console.log("two");
display(require("fs").readFileSync("dot.png")); display({ "text/html": "<b>2</b>" }, { id: "a" }); console.log("end")`),
    {
      language: "bash",
      code: `echo é😀; printf '\\xef\\xbb\\xbf<b>1</b>' > a.html; sandglass display --id a a.html; echo two
sandglass display < dot.png; printf '<b>2</b>' | sandglass display --type text/html --id a; echo end`,
    },
  ])("come in order with the text, and an id replaces in place: $language", async (command) => {
    const heard = [];
    const { output, displays } = await run(command, { files, onDisplay: (display) => heard.push(display) });
    const html = (text) => ({ data: { "text/html": text }, id: "a", outputOffset: 4 });
    const picture = { data: { "image/png": PNG }, outputOffset: 8 };
    expect([output, displays]).toEqual(["é😀\ntwo\nend\n", [html("<b>2</b>"), picture]]);
    expect(heard).toEqual([html("<b>1</b>"), picture, html("<b>2</b>")]);
  });

  test("Python's objects are asked as Jupyter asks them", async () => {
    const { displays, stderr } = await python(
      `from unittest.mock import Mock
from IPython.display import *
from IPython.core.display import HTML
class Rich:
    def _repr_html_(self): return "<i>x</i>"
    def _repr_svg_(self): return None
    def _repr_png_(self): return open("dot.png", "rb").read(), {"width": 1}
    def __repr__(self): return "rich"
display(Rich(), Rich, Mock(name="m"), HTML("<p>"), SVG("<svg/>"), Image("dot.png"), JSON({"a": 1}), Markdown("# A"), [1])
display("first", display_id=True).update("second")
for n in range(3): clear_output(wait=True); display(n)
Image(url="https://example.com/a.png")`,
      { files },
    );
    expect(displays[0].data).toEqual({ "text/html": "<i>x</i>", "image/png": PNG, "text/plain": "rich" });
    expect(displays.slice(1, 9).map(({ data }) => Object.keys(data)[0])).toEqual([
      ...["text/plain", "text/plain", "text/html", "image/svg+xml", "image/png"],
      ...["application/json", "text/markdown", "application/json"],
    ]);
    expect(displays.slice(9).map(({ data }) => data["text/plain"])).toEqual(["second", "2"]);
    expect(stderr).toContain("cannot load from the network");
  });

  test.each([
    ["python", "class T:\n  def _repr_html_(self): return '<hr>'\nprint(1)\nT()", "[T(), 2]"],
    ["javascript", "console.log(1); ({ [Symbol.for('Jupyter.display')]: () => ({ 'text/html': '<hr>' }) })", "[2]"],
  ])("a cell's last value is one if it has more than text: %s", async (language, rich, plain) => {
    const cells = await (await open()).interpreter(language);
    const { displays, value } = await cells.run(rich);
    expect(displays).toEqual([{ data: { "text/html": "<hr>", "text/plain": value }, outputOffset: 2 }]);
    expect((await cells.run(plain)).displays).toEqual([]);
  });

  test("they count toward the output limit, and a replaced one no longer does", async () => {
    const loop = (options) =>
      run(js(`for (let n = 0; n < 50; n++) require("sandglass").display("x".repeat(990), ${options})`), {
        maxOutputBytes: 3500,
      });
    const [kept, replaced] = [await loop("{}"), await loop("{ id: 'one' }")];
    expect([kept.stoppedBy, kept.truncated, kept.displays.length]).toEqual(["output", true, 3]);
    expect([replaced.ok, replaced.displays.length]).toEqual([true, 1]);
  });

  test("a background process keeps its newest, and a terminal's are heard", async () => {
    const box = await open();
    const started = await box.start("for n in 1 2 3; do printf $n | sandglass display; done", { maxOutputBytes: 22 });
    expect((await started.wait()).displays.map(({ data }) => data["text/plain"])).toEqual(["2", "3"]);
    const heard = [];
    const onDisplay = ({ data }) => heard.push(data);
    await (await box.terminal({ cols: 80, rows: 24, command: "printf a | sandglass display", onDisplay })).exited;
    expect(heard).toEqual([{ "text/plain": "a" }]);
  });

  test("secrets are masked in text, and a picture that holds one is left out", async () => {
    const code = `import html, os, sandglass
key = os.environ["KEY"]
print(key)
sandglass.display({"text/html": html.escape(key), "image/png": open("dot.png", "rb").read() + key.encode()}, id=key)`;
    const { displays } = await python(code, { files, secrets: { KEY: "a<b&hunter2" } });
    expect(displays).toEqual([{ data: { "text/html": "***" }, id: "***", outputOffset: 4 }]);
  });
});

describe("turtle", () => {
  const svgOf = ({ displays }) => displays.at(-1).data["image/svg+xml"];
  const SQUARE = "import turtle\nturtle.speed(1)\nfor _ in range(4): turtle.fd(100); turtle.lt(90)";

  test("a grader can read the finished drawing", async () => {
    const result = await python(`from turtle import *
print("before"); bgcolor("light blue"); color("red", (0, 0.5, 1)); pensize(2)
with fill():
    fd(100); lt(90); fd(50)
print("after"); teleport(-10, 0); dot(8, "gray50"); write("a<b", align="center"); stamp(); clearstamp(stamp())
Turtle(visible=False).back(5)
done()`);
    const svg = svgOf(result);
    expect([result.output, result.displays.length, result.displays[0].outputOffset]).toEqual(["before\nafter\n", 1, 7]);
    expect([...svg.matchAll(/class="(\w+)"/g)].map(([, name]) => name).join(" ")).toBe(
      "background fill line dot stamp line turtle turtle",
    );
    for (const piece of [
      'fill="lightblue"',
      '<polygon class="fill" points="0,0 100,0 100,-50" fill="#0080ff"/>',
      '<polyline class="line" points="0,0 100,0 100,-50" stroke="red" stroke-width="2"/>',
      '<circle class="dot" cx="-10" cy="0" r="4" fill="#7f7f7f"/>',
      ">a&lt;b</text>",
      'data-x="-10" data-y="0" data-heading="90"',
      '<g class="turtle" data-x="-5" data-y="0" data-heading="0"></g>',
    ])
      expect(svg).toContain(piece);
  });

  test("it moves for someone who watches, off the clock, and ends the same", async () => {
    const frames = new Set();
    const start = performance.now();
    const watched = await python(SQUARE, { onDisplay: ({ data }) => frames.add(data["image/svg+xml"]) });
    const wallMs = performance.now() - start;
    // Each side and each turn is 30 updates of 10 ms.
    expect(wallMs - watched.durationMs).toBeGreaterThan(2000);
    expect(frames.size).toBeGreaterThan(20);
    expect(svgOf(watched)).toBe(svgOf(await python(SQUARE)));
  });

  test("an endless drawing still meets its time limit, and keeps what it drew", async () => {
    const result = await python("import turtle\nturtle.delay(900)\nwhile True: turtle.circle(50)", { timeoutMs: 400 });
    expect([result.stoppedBy, svgOf(result)]).toEqual(["timeout", expect.stringContaining("<polyline")]);
    const code = "from _sandglass.page import link\nprint(link.rest(3_600_000))";
    expect((await python(code, { onDisplay() {} })).output).toBe("False\n");
  });

  test("a failed program keeps its drawing, and each cell shows what it added", async () => {
    expect(svgOf(await python("import turtle\nturtle.fd(7); turtle.fd(8); 1 / 0"))).toContain("0,0 7,0 15,0");
    const cells = await (await open()).interpreter("python");
    await cells.run("import turtle\nturtle.fd(7)");
    expect((await cells.run("1")).displays).toEqual([]);
    expect(svgOf(await cells.run("turtle.fd(1); turtle.fd(2); turtle.done()"))).toContain("0,0 7,0 8,0 10,0");
    expect(svgOf(await cells.run("turtle.fd(3)"))).toContain('"0,0 3,0"');
  });

  test("keys, clicks and drags reach their handlers, until the events end", async () => {
    const code = `import turtle
t, screen = turtle.Turtle(), turtle.Screen()
screen.onkey(lambda: t.fd(50), "Up"); screen.onkeypress(lambda: print("space"), "space"); screen.listen()
screen.onclick(lambda x, y: print("screen", x, y)); t.onclick(lambda x, y: print("turtle")); t.ondrag(t.goto)
turtle.done(); print(t.pos())`;
    async function* events() {
      yield* [
        { type: "keyup", key: "ArrowUp" },
        { type: "keydown", key: " " },
        { type: "keyup", key: "x" },
      ];
      yield { type: "pointerdown", x: 0.25, y: 0.25 };
      yield { type: "pointerdown", x: 0.5 + 48 / 640, y: 0.5 };
      yield { type: "pointermove", x: 1, y: 1 };
    }
    const { output } = await python(code, { events: events() });
    expect(output).toBe("space\nscreen -160.0 120.0\nturtle\nscreen 48.0 0.0\n(320.00,-240.00)\n");
    expect((await python(code)).output).toBe("(0.00,0.00)\n");
    const ownLoop = await python(code.replace("turtle.done(); print(t.pos())", "while True: screen.update()"), {
      events: events(),
    });
    expect(ownLoop.stderr).toMatch(/turtle\.Terminator\n$/);
    const bad = (async function* () {
      yield { type: "wheel" };
    })();
    await expect(python(code, { events: bad })).rejects.toMatchObject({ code: "invalid_argument" });
  });

  test("with nobody there, endless timers stop after a minute of their own time", async () => {
    const code =
      "import turtle\nn = 0\ndef tick():\n  global n; n += 1; turtle.ontimer(tick, 1000)\ntick(); turtle.done(); print(n)";
    expect(Number((await python(code)).output)).toBeOneOf([61, 62]);
  });
});

describe("for a run that someone attends", () => {
  test.each([
    { language: "python", code: "import asyncio, time\ntime.sleep(0.7); asyncio.run(asyncio.sleep(0.7))" },
    js("setTimeout(() => {}, 700)"),
    "sleep 0.7",
  ])("countSleep: false keeps sleeps off the clock, and nothing else", async (command) => {
    expect((await run(command, { timeoutMs: 600, countSleep: false })).stoppedBy).toBe(null);
    expect((await run("sleep 9 & while :; do :; done", { timeoutMs: 50, countSleep: false })).stoppedBy).toBe(
      "timeout",
    );
  });

  test.each([
    { language: "python", code: "import getpass\nprint(getpass.getpass('') + input())" },
    "read -s a; read b; echo $a$b",
  ])("live input is told when it is asked for a password", async (command) => {
    const next = async ({ isSecret }) => ({ value: `${isSecret}\n` });
    expect((await run(command, { stdin: { [Symbol.asyncIterator]: () => ({ next }) } })).stdout).toBe("truefalse\n");
  });
});
