import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Input } from "../../src/programs/archive/streams.ts";
import { encodeHeader, readHeader } from "../../src/programs/archive/tar-format.ts";
import { Failure } from "../../src/programs/kit/messages.ts";
import { applyMode, spellPermissions } from "../../src/programs/kit/mode.ts";
import { alwaysQuoted, backslashed, doubleQuoted, quotedIfNeeded } from "../../src/programs/kit/quote.ts";
import { escapePattern } from "../../src/programs/pattern/parse.ts";
import { Pattern } from "../../src/programs/pattern/pattern.ts";
import { formatTime } from "../../src/programs/time/format.ts";
import { parseDate } from "../../src/programs/time/parse.ts";
import { UTC } from "../../src/programs/time/zone.ts";
import { Parser } from "../../src/runtimes/bash/syntax/parser.ts";
import { printCommand } from "../../src/runtimes/bash/syntax/print.ts";
import { ParseError } from "../../src/runtimes/bash/syntax/scanner.ts";
import { done } from "../../src/worker/scheduling/task.ts";

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 1000 });
const from = (words) => fc.constantFrom(...words.split(" "));
const soup = (pieces, maxLength = 12) => fc.array(pieces, { maxLength }).map((all) => all.join(""));

function finish(task) {
  for (let step = task.next(); ; step = task.next()) if (step.done) return step.value;
}

describe("the bash parser", () => {
  const options = { hasExtglob: () => true, aliasOf() {}, onNode() {}, warn() {}, mayContinue: true };
  function parse(source) {
    const commands = [];
    for (const parser = new Parser(source, options); !parser.isAtEnd; ) commands.push(parser.readLine());
    return commands;
  }
  const shape = (commands) =>
    JSON.stringify(commands, (key, value) => (key === "line" || key === "size" ? undefined : value));
  const fill = (text, ...parts) => fc.tuple(...parts).map((all) => text.replace(/§/g, () => all.shift()));
  const word = from(`a "b$c" 'd' $e $\{f:-g} $((1+2)) $(h) *.i {j,k} l=m \\;`);
  const { command } = fc.letrec((tie) => ({
    command: fc.oneof(
      { maxDepth: 3 },
      fill("cmd § § > §", word, word, word),
      fill("[[ § == § && ! -f § ]]", word, word, word),
      fill("if §\nthen\n§\nelse\n§\nfi", tie("command"), tie("command"), tie("command")),
      fill("while §\ndo\n§\ndone < §", tie("command"), tie("command"), word),
      fill("for x in §\ndo\n§\ndone", word, tie("command")),
      fill("case § in\na | b)\n§\n;;\nesac", word, tie("command")),
      fill("{\n§\n§\n}", tie("command"), tie("command")),
      fill("(\n§ |\n§ &&\n§\n)", tie("command"), tie("command"), tie("command")),
    ),
  }));

  test("reads any text, or refuses it with a syntax error", () => {
    const token = fc.oneof(
      from(
        `if then fi for do done case in esac { } ( ) (( )) [[ ]] $( $\{ $(( " ' \` \\ ; ;; & | < << > a a= [ ] # ! $`,
      ),
      fc.constantFrom(" ", "\n"),
    );
    check(soup(token, 30), (source) => {
      try {
        parse(source);
      } catch (error) {
        expect(error).toBeInstanceOf(ParseError);
      }
    });
  });

  test("reads back what it prints", () => {
    check(command, (source) => {
      const commands = parse(source);
      expect(shape(parse(printCommand(commands[0])))).toBe(shape(commands));
    });
  });

  test("calls the first lines of a command incomplete, and awaits what does follow", () => {
    check(command, fc.nat(), (source, seed) => {
      const lines = source.split("\n");
      fc.pre(lines.length > 1);
      const count = 1 + (seed % (lines.length - 1));
      const awaited = expect.toSatisfy((text) => lines.slice(count).some((line) => line.includes(text)));
      expect(() => parse(`${lines.slice(0, count).join("\n")}\n`)).toThrow(
        expect.objectContaining({ kind: "incomplete", awaited }),
      );
    });
  });

  test.each([alwaysQuoted, backslashed, doubleQuoted, quotedIfNeeded])(
    "reads what %o writes as the same text",
    (quote) => {
      check(soup(fc.constantFrom(..."a '\"\\$`*~#{,}=:;\n\t\x01é😀\udcff")), (text) => {
        const [{ words }] = parse(`: ${quote(text)}`);
        expect(words.slice(1).map(({ parts }) => parts.map((part) => part.text ?? "?").join(""))).toEqual([text]);
      });
    },
  );
});

describe("glob patterns", () => {
  const meter = { spend: () => false };
  const text = soup(from("a b c"), 6);
  /** Each is a pattern, and a function that tells by brute force whether it matches. */
  const cuts = (all) => Array.from({ length: all.length + 1 }, (_, at) => [all.slice(0, at), all.slice(at)]);
  const repeats = (test, all) =>
    all === "" || cuts(all).some(([head, rest]) => head !== "" && test(head) && repeats(test, rest));
  const { pattern } = fc.letrec((tie) => ({
    pattern: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(
        ["a", (all) => all === "a"],
        ["?", (all) => all.length === 1],
        ["[!ab]", (all) => all === "c"],
        ["*", () => true],
      ),
      fc
        .tuple(tie("pattern"), tie("pattern"))
        .map(([[a, first], [b, second]]) => [
          a + b,
          (all) => cuts(all).some(([head, rest]) => first(head) && second(rest)),
        ]),
      fc
        .tuple(tie("pattern"), tie("pattern"))
        .map(([[a, first], [b, second]]) => [`@(${a}|${b})`, (all) => first(all) || second(all)]),
      tie("pattern").map(([source, test]) => [`!(${source})`, (all) => !test(all)]),
      tie("pattern").map(([source, test]) => [`*(${source})`, (all) => repeats(test, all)]),
    ),
  }));

  test("find the longest prefix and the shortest suffix that brute force does", () => {
    check(pattern, text, ([source, matches], all) => {
      const compiled = new Pattern(source, { extglob: true });
      expect(finish(compiled.reach(all, 0, false, true, meter))).toBe(
        cuts(all).findLastIndex(([head]) => matches(head)),
      );
      expect(finish(compiled.reach(all, all.length, true, false, meter))).toBe(
        cuts(all).findLastIndex(([, rest]) => matches(rest)),
      );
    });
  });

  test("match escaped text only as itself", () => {
    const any = soup(fc.constantFrom(..."a*?[]!(|)@\\-"), 5);
    check(any, any, (first, second) => {
      const compiled = new Pattern(`${escapePattern(first)}?`, { extglob: true });
      expect([first, second].map((each) => finish(compiled.matches(`${each}😀`, meter)))).toEqual([
        true,
        first === second,
      ]);
    });
  });
});

describe("dates", () => {
  test.each(["%F %T", "%FT%T%:z", "%a, %d %b %Y %T %z", "%a %b %e %T %Z %Y", "%B %-d, %Y %r", "%m/%d/%Y %T", "@%s"])(
    "are read back from %s",
    (format) => {
      check(fc.integer({ min: -2e9, max: 4e9 }), (seconds) => {
        expect(parseDate(formatTime(format, { ms: 1000 * seconds }, UTC), { ms: 0 }, UTC)?.ms).toBe(1000 * seconds);
      });
    },
  );

  test("are valid times or are refused", () => {
    check(
      soup(fc.oneof(from("1 2024 99999999999 - + : / . jan mon days ago next pm utc T"), fc.constant(" "))),
      (text) => {
        expect(new Date(parseDate(text, { ms: 0 }, UTC)?.ms ?? 0).getTime()).not.toBeNaN();
      },
    );
  });
});

test("a mode that is spelt out sets the same bits", () => {
  const bits = fc.integer({ min: 0, max: 0o777 });
  check(bits, bits, (mode, old) => {
    const text = spellPermissions(mode)
      .replace(/(...)(...)(...)/, "u=$1,g=$2,o=$3")
      .replaceAll("-", "");
    expect(applyMode(text, old, false, 0o22)).toBe(mode);
  });
});

describe("tar headers", () => {
  const read = (bytes) => {
    const pieces = [bytes];
    return finish(readHeader(new Input(() => done(pieces.pop()))));
  };
  const name = soup(from("a é 😀 /x abcdefghijklmnopqrstuvwxyz"), 30).map((text) => `n${text}`);
  const member = fc.record({
    name,
    target: name,
    type: from("0 1 2"),
    mode: fc.nat(0o7777),
    size: fc.nat(),
    seconds: fc.nat(),
  });

  test("are read back", () =>
    check(member, (written) => {
      const size = written.type === "0" ? written.size : 0;
      expect(read(encodeHeader(written))).toMatchObject({ ...written, size });
    }));

  const plain = { name: "a", target: "", type: "0", mode: 0o644, size: 0, seconds: 0 };

  test("give a folder no bytes, and take a name that ends in a slash for one", () => {
    expect(read(encodeHeader({ ...plain, type: "5", size: 4096 }))).toMatchObject({ size: 0 });
    expect(read(encodeHeader({ ...plain, name: "a/" }))).toMatchObject({ type: "5" });
  });

  test("are refused for a sparse member", () => {
    const records = Buffer.from("22 GNU.sparse.major=1\n".padEnd(512, "\0"));
    const bytes = Buffer.concat([encodeHeader({ ...plain, type: "x", size: 22 }), records, encodeHeader(plain)]);
    expect(() => read(bytes)).toThrow(/Sparse/);
  });

  test("are refused if a byte has changed", () => {
    check(member, fc.nat(147), (written, at) => {
      const bytes = encodeHeader(written);
      bytes[at] ^= 1;
      expect(() => read(bytes)).toThrow(Failure);
    });
  });
});
