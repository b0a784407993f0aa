import "../support/library-on-host.ts";
import realBuffer from "node:buffer";
import realDecoder from "node:string_decoder";
import fc from "fast-check";
import { describe, test } from "vitest";
import buffer from "../../src/runtimes/javascript/guest/modules/buffer.ts";
import decoder from "../../src/runtimes/javascript/guest/modules/string_decoder.ts";
import { agree, isOracle, textOf } from "../support/library-on-host.ts";

const encoding = fc.constantFrom("utf8", "utf16le", "latin1", "ascii", "hex", "base64", "base64url", "UCS-2", "nope");
const bytes = fc.uint8Array({ maxLength: 20 });
const text = textOf([..."aF09+/-_= \né€😀", "\ud800"]);
const index = fc.option(fc.integer({ min: -3, max: 22 }), { nil: undefined });

describe.runIf(isOracle)("Buffer agrees with Node", () => {
  test("on text to bytes", () => {
    agree(buffer, realBuffer, [text, encoding], ({ Buffer }, value, name) => [
      [...Buffer.from(value, name)],
      Buffer.byteLength(value, name),
    ]);
  });

  test("on bytes to text", () => {
    agree(buffer, realBuffer, [bytes, encoding, index, index], ({ Buffer }, data, ...rest) =>
      Buffer.from(data).toString(...rest),
    );
  });

  test("on atob and btoa", () => {
    agree(buffer, realBuffer, [textOf([..."aF0+= \n"])], ({ atob }, value) => {
      try {
        return atob(value);
      } catch (error) {
        return error.name;
      }
    });
    agree(buffer, realBuffer, [text], ({ btoa }, value) => btoa(value));
  });

  test("on writing, filling and copying", () => {
    const plain = fc.constantFrom("utf8", "utf16le", "latin1");
    agree(
      buffer,
      realBuffer,
      [fc.constantFrom("write", "fill"), text, index, index, plain],
      ({ Buffer }, method, value, at, end, name) => {
        const target = Buffer.alloc(10);
        const result = target[method](value, at ?? 0, end ?? 5, name);
        return [[...target], result === target || result];
      },
    );
    agree(buffer, realBuffer, [bytes, index, index, index], ({ Buffer }, data, ...rest) => {
      const target = Buffer.alloc(10);
      return [Buffer.from(data).copy(target, ...rest), [...target]];
    });
  });

  test("on searching", () => {
    const args = [
      textOf([..."ab"]),
      fc.constantFrom("indexOf", "lastIndexOf"),
      fc.oneof(textOf([..."ab"], 2), fc.constant(97)),
      index,
    ];
    agree(buffer, realBuffer, args, ({ Buffer }, value, method, ...rest) => Buffer.from(value)[method](...rest));
  });

  test("on numbers", () => {
    const names = Object.keys(Buffer.prototype).filter((name) => /^write(?!Big)./.test(name));
    const value = fc.oneof(fc.integer({ min: -300, max: 300 }), fc.integer(), fc.constantFrom(1.5, -1.5, Number.NaN));
    agree(
      buffer,
      realBuffer,
      [fc.constantFrom(...names), value, fc.nat(9), fc.nat(7)],
      ({ Buffer }, name, number, at, size) => {
        const target = Buffer.alloc(10);
        return [target[name](number, at, size), [...target], target[name.replace("write", "read")](at, size)];
      },
      1500,
    );
  });
});

test.runIf(isOracle)("StringDecoder agrees with Node wherever the chunks end", () => {
  const name = fc.constantFrom("utf8", "utf16le", "base64", "hex");
  const sample = textOf([..."aé€😀"]);
  agree(
    decoder,
    realDecoder,
    [sample, name, fc.integer({ min: 1, max: 5 })],
    ({ StringDecoder }, value, chosen, size) => {
      const data = Buffer.from(value, chosen === "utf16le" ? chosen : "utf8");
      const reader = new StringDecoder(chosen);
      const parts = [];
      for (let at = 0; at < data.length - 1; at += size)
        parts.push(reader.write(data.subarray(at, Math.min(at + size, data.length - 1))));
      parts.push(reader.end());
      return chosen === "utf16le" ? parts.join("") : parts;
    },
  );
});
