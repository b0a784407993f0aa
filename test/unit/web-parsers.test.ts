import { parse } from "acorn";
import { ancestor } from "acorn-walk";
import fc from "fast-check";
import { expect, test } from "vitest";
import { locationVisitors } from "../../src/preview/location-uses.ts";
import { encodeFrame, FrameReader } from "../../src/preview/websocket-frames.ts";
import { link } from "../../src/runtimes/web/build/link.ts";
import { inlineScriptOf, tagsOf } from "../../src/runtimes/web/build/page.ts";
import transform from "../../src/runtimes/web/build/transform.ts";

const SEEDED = { seed: 21, numRuns: 200 };

test("WebSocket frames are read back whatever pieces they come in", () => {
  const size = fc.constantFrom(0, 1, 125, 126, 127, 65_535, 65_536);
  fc.assert(
    fc.property(fc.array(size, { maxLength: 4 }), fc.array(fc.nat(12)), (sizes, cuts) => {
      const frames = sizes.map((length) => {
        // As a server sends it: without the mask.
        const frame = Buffer.from(encodeFrame({ opcode: 2, data: new Uint8Array(length).fill(7) }));
        frame[1] &= 0x7f;
        return Buffer.concat([frame.subarray(0, frame.length - length - 4), frame.subarray(frame.length - length)]);
      });
      let rest = Buffer.concat(frames);
      const reader = new FrameReader();
      const read = [...cuts, rest.length].flatMap((cut) => {
        const piece = rest.subarray(0, cut);
        rest = rest.subarray(cut);
        return [...reader.push(piece)];
      });
      expect(read.map(({ data }) => data.filter((byte) => byte === 7).length)).toEqual(sizes);
    }),
    { ...SEEDED, numRuns: 60 },
  );
});

test("a linked module is valid, keeps its lines, and has no specifier left", () => {
  const forms = [
    'import a# from "m"',
    'import {\nb as b#, "c d" as c# } from "m";',
    'import * as all# from "m" with { type: "json" };',
    'export { e as e#, default as f# } from\n"m"',
    'export * as g# from "m"',
    'import("m", {\nwith: { type: "json" } }).then(String)',
    "import.meta.env.A + process.env.NODE_ENV",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...forms)), fc.boolean(), (chosen, isCommonJs) => {
      const text = chosen.map((form, index) => form.replaceAll("#", index)).join("\n");
      const { code, imports } = transform(text);
      const module = { code, header: "", imports: imports.map((site) => ({ site, source: {}, isPrebundled: true })) };
      const linked = link("/", module, { get: () => ({ script: "m.js", isCommonJs }) });
      parse(linked, { ecmaVersion: "latest", sourceType: "module" });
      expect(linked.split("\n").length).toBe(text.split("\n").length);
      expect(linked).not.toMatch(/"m"|json|\.env/);
    }),
    SEEDED,
  );
});

test("a page's modules are found on their own lines, and none in a comment", () => {
  const pieces = [
    "\n",
    "<p>",
    "<!-- <script type=module>no</script> -->",
    "<script>no</script>",
    "<SCRIPT\ntype='module'>yes</SCRIPT >",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces)), (chosen) => {
      const html = chosen.join("");
      const found = tagsOf(html).map((_, index) => inlineScriptOf(html, index));
      const expected = [...html.matchAll(/yes/g)].map(
        ({ index }) => `${html.slice(0, index).replace(/[^\n]/g, "")}yes`,
      );
      expect(found).toEqual(expected);
    }),
    SEEDED,
  );
});

test("a script that has its own things named location computes what it did", () => {
  const forms = [
    "#.location",
    '#["location"]',
    "#?.location",
    "(0, #).location",
    "#.self()",
    "#.no?.location.b",
    "new #.Make().v",
    "(() => { const { location: l } = #; return l })()",
  ];
  const location = {
    self: () => location,
    Make: function Make() {
      this.v = location;
    },
  };
  location.location = location;
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...forms), { maxLength: 5 }), (chosen) => {
      const code = `(${chosen.reduce((inner, form) => form.replace("#", inner), "location")})`;
      const edits = [];
      const result = (text) => {
        try {
          return Function(
            "location",
            "__preview",
            `return ${text}`,
          )(location, { location: (...values) => values.at(-1) });
        } catch (error) {
          return error.name;
        }
      };
      fc.pre(result(code) !== "SyntaxError");
      ancestor(parse(code, { ecmaVersion: "latest" }), locationVisitors(edits));
      const edited = edits
        .sort(([one], [other]) => other - one)
        .reduce((text, [at, , piece]) => text.slice(0, at) + piece + text.slice(at), code);
      expect(result(edited)).toBe(result(code));
    }),
    SEEDED,
  );
});
