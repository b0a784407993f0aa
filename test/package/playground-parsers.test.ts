import { deflateSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fromFragment, toFragment } from "../../demo/projects/link.ts";
import { dedent } from "../../src/integrations/element/source-text.ts";
import { errorPlace } from "../../src/integrations/widgets/error-places.ts";

const seeded = { seed: 10, numRuns: 60 };
const fragmentOf = (json) => `#files=${deflateSync(json).toString("base64url")}`;

test("a link gives back every name and byte, and one that is cut short gives nothing", async () => {
  const name = fc.oneof(fc.constant("__proto__"), fc.string({ unit: "grapheme", minLength: 1 }));
  const path = name.filter((text) => !/\/|^\.\.?$/.test(text));
  const text = fc.string({ unit: "binary" }).map((string) => new TextEncoder().encode(`\ufeff${string}`));
  const entries = fc.array(fc.tuple(path, fc.oneof(text, fc.uint8Array())));
  const property = fc.asyncProperty(entries, fc.integer({ min: 1, max: 30 }), async (pairs, cut) => {
    const files = Object.fromEntries(pairs);
    const fragment = await toFragment({ name: "n", files });
    expect(fragment).toMatch(/^#files=[\w-]+$/);
    expect(Object.entries((await fromFragment(fragment)).files)).toEqual(Object.entries(files));
    await expect(fromFragment(fragment.slice(0, -cut))).rejects.toThrow("damaged or cut short");
  });
  await fc.assert(property, seeded);
});

test("a link of version 1 opens, also when another program made it", async () => {
  const json = '{"version":1,"name":"n","open":"a","files":{"a":"é","b/c":{"base64":"AP8="}}}';
  const files = { a: Uint8Array.of(0xc3, 0xa9), "b/c": Uint8Array.of(0, 255) };
  expect(await fromFragment(fragmentOf(json))).toEqual({ name: "n", open: "a", files });
});

test.each([
  ["a path outside the project", '{"version":1,"files":{"../home/user/.profile":""}}', "damaged"],
  ["an absolute path", '{"version":1,"files":{"/usr/local/bin/ls":""}}', "damaged"],
  ["content that is no text", '{"version":1,"files":{"a":7}}', "damaged"],
  ["no files", '{"version":1}', "damaged"],
  ["a link outside the project", '{"version":2,"files":{},"links":{"../a":"b"}}', "damaged"],
  ["a path through a link", '{"version":2,"files":{},"links":{"a":"/usr/local/bin","a/ls":"/workspace/x"}}', "damaged"],
  ["a folder outside the project", '{"version":2,"files":{},"folders":["/a"]}', "damaged"],
  ["a mode that is none", '{"version":2,"files":{"a":""},"modes":{"a":-1}}', "damaged"],
  ["a mode for no file", '{"version":2,"files":{},"modes":{"/usr/bin/ls":0}}', "damaged"],
  ["a newer version", '{"version":3}', "newer playground"],
  ["too much once unpacked", `{"version":1,"files":{"a":"${"a".repeat(2 ** 25)}"}}`, "damaged"],
])("a link with %s is refused", async (_, json, message) => {
  await expect(fromFragment(fragmentOf(json))).rejects.toThrow(message);
});

test("code comes back as it was, however the page indents it", () => {
  const lines = fc.array(fc.stringMatching(/^([ \t]{0,4}[a-z<&:]{1,5} ?)?$/));
  const margin = fc.stringMatching(/^[ \t]{0,8}$/);
  const property = fc.property(lines, margin, fc.constantFrom("\n", "\r\n"), (middle, indent, ending) => {
    const code = ["first", ...middle, "  last"];
    expect(dedent(["", ...code.map((line) => line && indent + line), "  "].join(ending))).toBe(code.join("\n"));
  });
  fc.assert(property, seeded);
});

test("an error's place is found in each language's trace", () => {
  const property = fc.property(fc.stringMatching(/^[a-zé][\w é/-]{0,20}$/), fc.integer({ min: 1 }), (path, line) => {
    const traces = [
      `  File "/workspace/outer", line 1\n  File "/workspace/${path}", line ${line}, in f\n  File "/usr/lib/x", line 2`,
      `Error: x\n    at f (file:///workspace/${encodeURI(path)}:${line}:3)\n    at /workspace/outer:1:1`,
      `Error: x\n    at f (/workspace/${path}:${line}:3)`,
      `/workspace/${path}: line ${line}: x: command not found`,
    ];
    for (const trace of traces) expect(errorPlace(trace)).toMatchObject({ path, line });
    expect(errorPlace(`${path}.sh: line ${line}: x: command not found`)).toMatchObject({ path: `${path}.sh`, line });
  });
  fc.assert(property, seeded);
});
