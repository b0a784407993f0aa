import "../support/library-on-host.ts";
import { createPrivateKey, generateKeyPairSync } from "node:crypto";
import { win32 as realWin32 } from "node:path";
import realV8 from "node:v8";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { HttpParser } from "../../src/runtimes/javascript/guest/http/parser.ts";
import {
  integer,
  integerOf,
  octets,
  readAll,
  readSequence,
  sequence,
} from "../../src/runtimes/javascript/guest/keys/der.ts";
import * as win32 from "../../src/runtimes/javascript/guest/path/win32.ts";
import { deserialize } from "../../src/runtimes/javascript/guest/v8/deserializer.ts";
import { serialize } from "../../src/runtimes/javascript/guest/v8/serializer.ts";
import { TsConfigs } from "../../src/runtimes/javascript/services/modules/ts-configs.ts";
import { agree, context, isOracle, textOf } from "../support/library-on-host.ts";

const check = (...args) => fc.assert(fc.property(...args), { seed: 20, numRuns: 300 });

test.runIf(isOracle)("Windows paths agree with Node's", () => {
  const root = fc.constantFrom("", "C:", "C:\\", "d:/", "\\", "\\\\host\\share\\");
  const path = fc.tuple(
    root,
    textOf(["a\\", "B.txt\\", "c/", "..\\", ".\\"], 4),
    fc.constantFrom("", "x", "y.js", ".rc"),
  );
  const text = path.map((parts) => parts.join(""));
  const name = fc.constantFrom("normalize", "isAbsolute", "parse", "dirname", "basename", "extname");
  agree(win32, realWin32, [name, text], (module, key, given) => module[key](given));
  agree(win32, realWin32, [text, text], ({ join }, ...pair) => join(...pair));
  const absolute = text.filter((given) => /^\w:[\\/]/.test(given));
  agree(win32, realWin32, [absolute, absolute], ({ relative, resolve }, ...pair) => [
    relative(...pair),
    resolve(...pair),
  ]);
});

describe("V8's serialization format", () => {
  const value = fc.anything({
    withBigInt: true,
    withBoxedValues: true,
    withDate: true,
    withMap: true,
    withSet: true,
    withSparseArray: true,
    withTypedArray: true,
    stringUnit: "binary",
    maxDepth: 3,
  });

  test("each side reads what the other wrote", () => {
    check(value, (given) => {
      const expected = realV8.deserialize(realV8.serialize(given));
      expect(deserialize(realV8.serialize(given))).toEqual(expected);
      expect(realV8.deserialize(serialize(given))).toEqual(expected);
    });
  });

  test("a value that is cut short is refused", () => {
    check(value, fc.nat(), (given, at) => {
      const bytes = serialize([given]);
      expect(() => deserialize(bytes.subarray(0, at % bytes.length))).toThrow();
    });
  });
});

describe("the HTTP parser", () => {
  const body = textOf(["a", "\r\n", "0", "GET / HTTP/1.1"], 5);
  const request = fc
    .tuple(fc.boolean(), fc.array(body.filter(Boolean), { maxLength: 3 }))
    .map(([isChunked, chunks]) => {
      const whole = chunks.join("");
      const framed = chunks.map((chunk) => `${chunk.length.toString(16)}\r\n${chunk}\r\n`).join("");
      const rest = isChunked
        ? `Transfer-Encoding: chunked\r\n\r\n${framed}0\r\n\r\n`
        : `Content-Length: ${whole.length}\r\n\r\n${whole}`;
      return { body: whole, text: `POST /a HTTP/1.1\r\nHost: b\r\n${rest}` };
    });

  /** The bodies, and then the code of the error if there is one. */
  function read(text, size) {
    const parser = new HttpParser(true, {});
    const found = [];
    try {
      for (let at = 0; at < text.length; at += size) {
        parser.push(Buffer.from(text.slice(at, at + size)));
        for (let part = parser.next(); part; part = parser.next()) {
          if (part.head) found.push("");
          if (part.data) found[found.length - 1] += part.data;
        }
      }
      parser.finish();
    } catch (error) {
      found.push(error.code);
    }
    return found;
  }

  test("finds each body, however the bytes are split", () => {
    check(fc.array(request, { maxLength: 4 }), fc.integer({ min: 1, max: 200 }), (requests, size) => {
      expect(read(requests.map(({ text }) => text).join(""), size)).toEqual(requests.map(({ body }) => body));
    });
  });

  test("takes a damaged request alike, whole or byte by byte", () => {
    check(request, fc.nat(), fc.constantFrom("", " ", "\n", "\r", ":", "f"), ({ text }, at, piece) => {
      const damaged = text.slice(0, at % text.length) + piece + text.slice((at % text.length) + 1);
      expect(read(damaged, 1)).toEqual(read(damaged, damaged.length));
    });
  });
});

describe("DER", () => {
  test("reads what it wrote, and refuses any shorter part of it", () => {
    const number = fc.bigInt({ min: 0n, max: 2n ** 3000n });
    check(number, fc.uint8Array({ maxLength: 400, size: "max" }), fc.nat(), (given, bytes, at) => {
      const written = sequence(integer(given), octets(bytes));
      const [first, second] = readSequence(written);
      expect([integerOf(first), [...second.body]]).toEqual([given, [...bytes]]);
      expect(() => readAll(written.subarray(0, 1 + (at % (written.length - 1))))).toThrow(RangeError);
    });
  });

  test("writes a key that OpenSSL reads", () => {
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 1024 });
    const numbers = readSequence(privateKey.export({ type: "pkcs1", format: "der" })).map(integerOf);
    const key = sequence(...numbers.map(integer));
    expect(createPrivateKey({ key, type: "pkcs1", format: "der" }).equals(privateKey)).toBe(true);
  });
});

test("a tsconfig.json reads alike with comments and last commas", () => {
  const text = textOf(["//", "/*", "*/", ",", "}", "]", '"', "\\", " a"], 6);
  const gap = fc.constantFrom("", " ", '/* " // */', '// " /* ,\n', "\r\n");
  check(text, text, gap, gap, (name, item, one, other) => {
    const [key, value] = [JSON.stringify(name), JSON.stringify(item)];
    const bytes = Buffer.from(`${one}{"compilerOptions":${other}{${key}:${one}[${value},${other}],${one}},}${other}`);
    const files = { kindOf: () => "file", stat: () => ({ size: bytes.length }), readFile: () => bytes };
    expect(new TsConfigs({ ...context, files }, () => {}).around("/").options).toEqual({ [name]: [item] });
  });
});
