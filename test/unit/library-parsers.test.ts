import "../support/library-on-host.ts";
import { EventEmitter } from "node:events";
import realQuerystring from "node:querystring";
import realReadline from "node:readline";
import realUrl from "node:url";
import realUtil from "node:util";
import fc from "fast-check";
import { describe, test } from "vitest";
import querystring from "../../src/runtimes/javascript/guest/modules/querystring.ts";
import readline from "../../src/runtimes/javascript/guest/modules/readline.ts";
import url from "../../src/runtimes/javascript/guest/modules/url.ts";
import * as keypress from "../../src/runtimes/javascript/guest/readline/keypress.ts";
import * as mime from "../../src/runtimes/javascript/guest/util/mime.ts";
import * as args from "../../src/runtimes/javascript/guest/util/parse-args.ts";
import * as env from "../../src/runtimes/javascript/guest/util/parse-env.ts";
import { agree, isOracle, textOf } from "../support/library-on-host.ts";

// Node garbles a text that has both a broken escape and a raw accent, and we do not.
const query = textOf([..."ab=&+ ?é~'", "%20", "%C3%A9", "%2"]).filter(
  (text) => !text.includes("é") || !/%2(?!0)/.test(text),
);
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (Array.isArray(part) ? fc.constantFrom(...part) : part))).map((all) => all.join(""));
const path = textOf(["/a", "/b c", "/..", "/.", "/"], 4);
const ending = joined(["", "?", "?x=1&y='"], ["", "#", "#top"]);
const address = joined(
  ["http://", "HTTPS://", "//", "git+ssh://"],
  ["", "me:p%40@"],
  ["Example.com", "[::1]", "bücher.de"],
  ["", ":80"],
  path,
  ending,
);
const reference = joined(
  ["", "x", "..", "./x", "../../y/"],
  path.filter((text) => !text.includes("//")),
  ending,
);

const fakeInput = () => Object.assign(new EventEmitter(), { pause() {}, resume() {} });

describe.runIf(isOracle)("our parsers agree with Node's", () => {
  test("querystring", () => {
    agree(querystring, realQuerystring, [query], ({ parse, stringify }, text) => [parse(text), stringify(parse(text))]);
  });

  test("URLSearchParams", () => {
    agree(url, realUrl, [query], ({ URLSearchParams }, text) => {
      const params = new URLSearchParams(text);
      params.set("a", "*");
      params.sort();
      return [[...params], `${params}`];
    });
  });

  test("url.parse and url.format", () => {
    const other = fc.constantFrom("mailto:a@b.c", "file:///a/b", "javascript:f('x')", "localhost:3000/a", "a\\b?c\\d");
    const inputs = [fc.oneof(address, reference, other), fc.boolean(), fc.boolean()];
    agree(url, realUrl, inputs, ({ parse, format }, ...rest) => [{ ...parse(...rest) }, format(parse(...rest))]);
  });

  test("url.resolve", () => {
    const base = joined(["http://a.com", "https://me@a.com:8", "/root"], textOf(["/a", "/b"], 3), ["", "/"], ending);
    const target = fc.oneof(reference, fc.constantFrom("http://b.com/x", "https://b.com", "//c.com/y", "mailto:a@b.c"));
    agree(url, realUrl, [base, target], ({ resolve }, from, to) => resolve(from, to));
  });

  test("file URLs and domains", () => {
    agree(url, realUrl, [textOf([..."a/ %?#\\é[]^|~\n\"'{`"])], ({ pathToFileURL, fileURLToPath }, text) => {
      const { href } = pathToFileURL(`/${text}`);
      return [href, fileURLToPath(href)];
    });
    agree(url, realUrl, [textOf([..."abüé漢字.-"])], ({ domainToUnicode }, text) => domainToUnicode(`a${text}z`));
  });

  test("parseArgs", () => {
    const word = fc.constantFrom(
      "-v",
      "-n",
      "-vn",
      "-vnx",
      "-nx",
      "--name",
      "--name=a",
      "--verbose",
      "--no-verbose",
      "--verbose=1",
      "--tag",
      "-q",
      "--",
      "-",
      "x",
    );
    const options = {
      verbose: { type: "boolean", short: "v" },
      name: { type: "string", short: "n", default: "d" },
      tag: { type: "string", multiple: true },
    };
    const config = fc.record({
      args: fc.array(word, { maxLength: 4 }),
      strict: fc.boolean(),
      allowPositionals: fc.boolean(),
      allowNegative: fc.boolean(),
    });
    agree(args, realUtil, [config], ({ parseArgs }, given) => parseArgs({ ...given, options, tokens: true }));
  });

  test("parseEnv", () => {
    const line = joined(
      ["A", "B", "export C", "# comment\nD"],
      ["=", " = "],
      ["x", "x y # note", '"a\\nb"', "'a#b'", '"two\nlines"', "`t`"],
      ["\n", "\r\n", "\n\n"],
    );
    agree(env, realUtil, [fc.array(line, { maxLength: 4 })], ({ parseEnv }, lines) => parseEnv(lines.join("")));
  });

  test("MIMEType", () => {
    const parameter = joined([";", "; "], ["a", "B", "c d", ""], ["=x", '="y;\\"z"', "=", "", "=é ", '=""']);
    const type = joined(
      ["text/HTML", " a/b ", "a", "a b/c", "a/"],
      fc.array(parameter, { maxLength: 3 }).map((all) => all.join("")),
    );
    agree(mime, realUtil, [type], ({ MIMEType }, text) => `${new MIMEType(text)}`);
  });

  test("lines", () => {
    agree(
      readline,
      realReadline,
      [fc.array(textOf([..."ab\r\n"], 5).filter(Boolean), { maxLength: 5 })],
      ({ createInterface }, chunks) => {
        const input = fakeInput();
        const lines = [];
        createInterface({ input, crlfDelay: Infinity }).on("line", (line) => lines.push(line));
        for (const chunk of chunks) input.emit("data", Buffer.from(chunk));
        input.emit("end");
        return lines;
      },
    );
  });

  test("keystrokes", () => {
    const keys = textOf([..."aZ1 \r\n\t\x03\x7f?é", "\x1b[A", "\x1b[1;5C", "\x1b[3~", "\x1bOP", "\x1bx"]);
    agree(keypress, realReadline, [keys], ({ emitKeypressEvents }, text) => {
      const input = fakeInput();
      const presses = [];
      emitKeypressEvents(input);
      input.on("keypress", (...press) => presses.push(press)).emit("data", Buffer.from(text));
      return presses;
    });
  });
});
