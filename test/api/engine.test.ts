// The engine's patches, where Node 20 is no oracle. Those where it is are in test/programs/engine.txt.
import fc from "fast-check";
import { createSandbox, run } from "sandglass";
import { describe, expect, test } from "vitest";

async function output(code, options) {
  const { stdout, stderr, stoppedBy } = await run({ language: "javascript", code }, options);
  return stoppedBy ?? stdout + stderr;
}

test("Iterator.prototype.map frees its items", async () => {
  const code = `function* blocks() { for (let i = 0; i < 200; i++) yield new ArrayBuffer(1e6); }
    console.log(blocks().map((block) => block.byteLength).reduce((a, b) => a + b));`;
  expect(await output(code, { memoryBytes: 32 << 20 })).toBe("200000000\n");
});

test("a FinalizationRegistry survives a collection with no memory left", async () => {
  // It fills the memory with strings, which start no collection, and then makes an object, which does.
  const code = `const registry = new FinalizationRegistry(() => {});
    const ballast = new Array(6e4).fill(0);
    const fill = (count) => { let i = 0; try { for (; i < count; i++) ballast[i] = "x".repeat(23); } catch {} return i; };
    for (let spare = 4; spare >= 0; spare--) {
      const fits = fill(ballast.length);
      ballast.fill(0);
      for (let i = 0; i < 3; i++) registry.register({}, i);
      fill(fits - spare);
      try { ({}); } catch {}
      ballast.fill(0);
    }
    console.log("survived");`;
  expect(await output(code, { memoryBytes: 3 << 20, timeoutMs: 30_000 })).toBe("survived\n");
});

test("a WeakRef lets go of its target after the turn", async () => {
  expect(await output("const ref = new WeakRef({}); setImmediate(() => console.log(ref.deref()));")).toBe(
    "undefined\n",
  );
});

describe("a typed array whose buffer shrinks during", () => {
  const shrinking = `const buffer = new ArrayBuffer(4096, { maxByteLength: 4096 });
    const bytes = new Uint8Array(buffer).fill(7);
    const shrink = () => buffer.resize(2);
    const target = Object.defineProperty(function () {}.bind(), "prototype", { get: () => (shrink(), Uint8Array.prototype) });
    const show = (make) => { try { const made = make(); console.log(made.length, Array.prototype.reduce.call(made, (a, b) => a + b, 0)); } catch (e) { console.log(e.name); } };`;

  test.each([
    ["with", "bytes.with(0, { valueOf: () => (shrink(), 1) })", "4096 8\n"],
    ["its copy", "Reflect.construct(Uint8Array, [bytes], target)", "4096 14\n"],
    ["its making", "Reflect.construct(Uint8Array, [buffer, 0, 4096], target)", "TypeError\n"],
    ["its making, to follow the buffer", "Reflect.construct(Uint8Array, [buffer], target)", "2 14\n"],
    [
      "sort",
      "bytes.map((_, i) => i).forEach((v, i) => (bytes[i] = v)) ?? bytes.sort((a, b) => (shrink(), b - a))",
      "2 510\n",
    ],
  ])("%s stays inside it", async (_name, code, expected) => {
    expect(await output(`${shrinking} show(() => ${code});`)).toBe(expected);
  });
});

test("random for-await loops do what they do on the host's engine", async () => {
  const exits = ["break;", "continue;", "continue top;", "break top;", "return x;", "throw x;"];
  const sources = fc.constantFrom("items()", "failing()", "[1,2]", "sync()", "endless()");
  const { statement } = fc.letrec((tie) => ({
    statement: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom("log(x);", "later.push(() => x);", "PAUSE;", ";", ...exits),
      fc.tuple(tie("statement"), tie("statement")).map(([first, second]) => `{${first}${second}}`),
      tie("statement").map((body) => `if(x>1)${body}else;`),
      tie("statement").map((body) => `try{${body}}catch{log("caught")}`),
      fc.tuple(tie("statement"), tie("statement")).map(([body, last]) => `try{${body}}finally{${last}}`),
      tie("statement").map((body) => `for(const x of sync())${body}`),
      tie("statement").map((body) => `switch(x){case 1:${body}}`),
      fc.tuple(sources, tie("statement")).map(([source, body]) => `for await(const x of ${source})${body}`),
    ),
  }));
  const loops = fc.sample(statement, { seed: 1, numRuns: 400 }).flatMap((body) => {
    const loop = `top: for await(const x of items())${body}log("after")`;
    return [
      `return (async () => { ${loop.replaceAll("PAUSE", "await 0")} })()`,
      `const g = (async function* () { ${loop.replaceAll("PAUSE", "yield x")} })(); log(await g.next()); return g.return(9)`,
    ];
  });
  // As text, so that both engines run the very same code.
  const traceAll = `async (loops) => {
    const AsyncFunction = (async () => {}).constructor;
    const traces = [];
    for (const code of loops) {
      const seen = [];
      const later = [];
      const log = (entry) => seen.push(entry);
      const counter = (close) => {
        let count = 0;
        return { next: () => ({ done: ++count > 2, value: count }), return: close };
      };
      const items = () => ({ [Symbol.asyncIterator]: () => counter(async () => ({ logged: log(await "closed") })) });
      const failing = () => ({ [Symbol.asyncIterator]: () => counter(() => Promise.reject("close failed")) });
      const endless = () => ({ [Symbol.asyncIterator]: () => counter(undefined) });
      const sync = () => ({ [Symbol.iterator]: () => counter(() => ({ logged: log("closed sync") })) });
      const compile = async () => new AsyncFunction("log, later, items, failing, endless, sync", code);
      const end = await compile()
        .then((loop) => loop(log, later, items, failing, endless, sync))
        .catch((error) => "threw " + error);
      traces.push(JSON.stringify([code, seen, later.map((read) => read()), end]));
    }
    return traces.join("\\n");
  }`;
  const expected = await new Function(`return ${traceAll}`)()(loops);
  const actual = await output(`(${traceAll})(${JSON.stringify(loops)}).then(console.log)`);
  const lines = actual.split("\n");
  for (const [index, line] of expected.split("\n").entries()) expect(lines[index]).toBe(line);
});

describe("the library goes on working after a program", () => {
  const tour = `async function tour(require, console, Later) {
    const say = console.log;
    const assert = require("assert"), fs = require("fs"), http = require("http"), zlib = require("zlib");
    try { assert.deepStrictEqual({ a: [1] }, { a: [2] }); } catch (e) { say(e.code, e.message); }
    say([1.5, "two", { three: /3/ }], require("util").format("%s=%d", "n", 4), (1234.5).toLocaleString("de"));
    console.table([{ a: 1 }]);
    fs.writeFileSync("f.txt", "one\\ntwo\\n");
    try { fs.readFileSync("absent"); } catch (e) { say(e.message); }
    say(require("path").resolve("/a/b", "../c"), require("crypto").createHash("md5").update("x").digest("hex"));
    say(new (require("url").URL)("http://a/b?c=1").searchParams, zlib.gunzipSync(zlib.gzipSync("zip")));
    say(await new Later((done) => require("timers").setTimeout(done, 1, "timer")));
    const lines = require("readline").createInterface({ input: fs.createReadStream("f.txt") });
    await new Later((done) => lines.on("line", say).on("close", done));
    const server = http.createServer((request, response) => response.end(request.url));
    await new Later((done) => server.listen(0, done));
    http.get({ port: server.address().port, path: "/served" }, (response) => response.on("data", (data) => { say(data); server.close(); }));
  }`;
  const tourAfter = (change) =>
    output(`${tour} const kept = [require, console, Promise]; { ${change} } tour(kept[0], kept[1], kept[2]);`);
  const adding = (names) => `for (const name of "${names}".split(" ")) Object.prototype[name] = function () {};`;
  const everyMethod = `const owners = [Object, Array, String, Function, Map, Set, WeakMap, RegExp, Number, Uint8Array.__proto__]
      .flatMap((owner) => [owner, owner.prototype]).concat(Math, JSON, Reflect, [].values().__proto__);
    const methods = owners.flatMap((owner) => Reflect.ownKeys(owner)
      .filter((key) => key !== "constructor" && key !== "prototype" && key !== "toLocaleString" && Object.getOwnPropertyDescriptor(owner, key).writable && typeof owner[key] === "function")
      .map((key) => ({ owner, key })));`;

  test.each([
    ["adds a descriptor's fields to Object.prototype", adding("get set value writable enumerable configurable")],
    [
      "adds options to Object.prototype",
      adding("encoding signal flag mode type length size name code end start depth"),
    ],
    ["adds then to Object.prototype", adding("then")],
    ["freezes the prototypes", "for (const { prototype } of [Object, Array, Function]) Object.freeze(prototype);"],
    [
      "deletes every method",
      `${everyMethod} for (let i = 0; i < methods.length; i++) delete methods[i].owner[methods[i].key];`,
    ],
    [
      "replaces every method",
      `${everyMethod} for (let i = 0; i < methods.length; i++) methods[i].owner[methods[i].key] = () => "mine";`,
    ],
    [
      "replaces every global",
      "const global = globalThis; for (const name of Reflect.ownKeys(global)) global[name] = 1;",
    ],
  ])("%s", async (_name, change) => {
    const expected = await tourAfter("");
    expect(expected).toMatch(/^ERR_ASSERTION.*<Buffer 2f 73 65 72 76 65 64>\n$/s);
    expect(await tourAfter(change)).toBe(expected);
  });

  test("declares the name of a global in a cell", async () => {
    const box = await createSandbox();
    const cells = await box.interpreter("javascript");
    await cells.run('const URL = "https://example.com", process = (x) => x; class Map {}');
    const { stdout, stderr } = await cells.run('console.log(require("url").pathToFileURL("a").href, new Set([URL]))');
    await box.destroy();
    expect(stdout + stderr).toBe("file:///workspace/a Set(1) { 'https://example.com' }\n");
  });
});

test("a module's byte order mark gives its encoding", async () => {
  const text = '\ufeffconsole.log("é😀")';
  const littleEndian = new Uint8Array(Uint16Array.from(text.split(""), (unit) => unit.charCodeAt(0)).buffer);
  const files = {
    "utf-8.js": text,
    "little.js": littleEndian,
    "big.js": littleEndian.map((_, index) => littleEndian[index ^ 1]),
  };
  expect(await output('for (const name of ["utf-8", "little", "big"]) require(`./${name}`)', { files })).toBe(
    "é😀\n".repeat(3),
  );
});
