import fc from "fast-check";
import { expect, test } from "vitest";
import { joinBytes } from "../../src/fs/content.ts";
import { canonicalHost, isAllowed, parseAllowed } from "../../src/http/allow-list.ts";
import { bytesOfText, encodeChunk, encodeHead, HttpError, MessageReader } from "../../src/http/message.ts";

const message = fc.record({
  headers: fc.array(
    fc.tuple(fc.stringMatching(/^x-[a-zA-Z]{1,5}$/), fc.stringMatching(/^([!-~\xe9]([ -~]{0,9}[!-~])?)?$/)),
  ),
  pieces: fc.array(fc.uint8Array({ minLength: 1, maxLength: 40 })),
  isChunked: fc.boolean(),
});

function wireOf({ headers, pieces, isChunked }) {
  const framing = isChunked ? ["Transfer-Encoding", "chunked"] : ["Content-Length", `${joinBytes(pieces).length}`];
  const head = { start: ["POST", "/a?b", "HTTP/1.1"], headers: [...headers, framing] };
  return {
    head,
    body: joinBytes(pieces),
    bytes: joinBytes([encodeHead(head), ...(isChunked ? [...pieces, new Uint8Array(0)].map(encodeChunk) : pieces)]),
  };
}

function readAll(kind, bytes, step = bytes.length) {
  const reader = new MessageReader(kind);
  const messages = [];
  for (let at = 0; at < bytes.length + step; at += step) {
    reader.push(bytes.subarray(at, at + step));
    for (let part = reader.next(); part; part = reader.next()) {
      if (part.head) messages.push({ head: part.head, body: new Uint8Array(0) });
      else if (part.data) messages.at(-1).body = joinBytes([messages.at(-1).body, part.data]);
    }
  }
  return messages;
}

test("messages come back whole, however they are cut", () => {
  fc.assert(
    fc.property(
      fc.array(message, { minLength: 1, maxLength: 3 }),
      fc.integer({ min: 1, max: 99 }),
      (messages, step) => {
        const wires = messages.map(wireOf);
        expect(readAll("request", joinBytes(wires.map(({ bytes }) => bytes)), step)).toEqual(
          wires.map(({ head, body }) => ({ head, body })),
        );
      },
    ),
    { seed: 7, numRuns: 300 },
  );
});

test("a message that is cut short is an error, and a damaged one is never any other error", () => {
  fc.assert(
    fc.property(message, fc.nat(), fc.nat(255), (one, at, byte) => {
      const { bytes } = wireOf(one);
      expect(() => readAll("request", bytes.subarray(0, 1 + (at % (bytes.length - 1))))).toThrow(HttpError);
      bytes[at % bytes.length] = byte;
      try {
        readAll("request", bytes);
      } catch (error) {
        expect(error).toBeInstanceOf(HttpError);
      }
    }),
    { seed: 7, numRuns: 500 },
  );
});

test.each([
  "Content-Length: 1\r\nContent-Length: 2",
  "Content-Length: -1",
  "Content-Length: 1\r\nTransfer-Encoding: chunked",
  "A : b",
  ` folded`,
  `A: ${"b".repeat(70_000)}`,
])("a head with %.40s is refused", (lines) =>
  expect(() => readAll("request", bytesOfText(`POST / HTTP/1.1\r\n${lines}\r\n\r\nab`))).toThrow(HttpError),
);

test("a response may end with its connection, or have no body", () => {
  const messages = readAll(
    "response",
    bytesOfText("HTTP/1.1 304 Same\r\nContent-Length: 9\r\n\r\nHTTP/1.0 200\r\n\r\nrest"),
  );
  expect(messages.map(({ body }) => body.length)).toEqual([0, 4]);
});

test.each([
  ["example.com", "EXAMPLE.com.", 8443, true],
  ["example.com", "a.example.com", 443, false],
  ["example.com:443", "example.com", 80, false],
  ["*.example.com", "a.b.example.com", 443, true],
  ["*.example.com", "example.com", 443, false],
  ["*.example.com", "badexample.com", 443, false],
  ["*.example.com", "a.example.com.evil.test", 443, false],
  ["bücher.test", "xn--bcher-kva.test", 80, true],
  ["127.0.0.1:80", "0x7f.1", 80, true],
  ["[::1]:80", "0:0::1", 80, true],
  ["127.0.0.1", "localhost", 80, false],
])("%s allows %s:%i: %s", (entry, host, port, expected) => {
  expect(isAllowed([parseAllowed(entry)], canonicalHost(host), port)).toBe(expected);
});

test("what is not plainly a host is no entry and no destination", () => {
  for (const entry of [
    "",
    "*",
    "*.",
    "a.*.test",
    "http://a.test",
    "a.test/x",
    "u@a.test",
    "a.test:0",
    "a.test:99999",
    "*.0.0.1",
    "a b",
  ]) {
    expect(parseAllowed(entry), entry).toBeUndefined();
  }
  for (const host of [
    "evil.test/.example.com",
    "evil.test#.example.com",
    "evil.test\\.example.com",
    "a\n.example.com",
  ]) {
    expect(canonicalHost(host), host).toBeUndefined();
  }
});
