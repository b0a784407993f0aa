import { Failure } from "../kit/messages.ts";
import { type Code, compile } from "./compile.ts";
import type { RegexOptions } from "./parser.ts";
import { PerlParser } from "./perl-parser.ts";
import { PosixParser } from "./posix-parser.ts";
import {
  Assertions,
  asserting,
  choice,
  mergePrefixes,
  type Node,
  requiredText,
  type Stages,
  sequence,
} from "./tree.ts";

export interface Prepared {
  readonly code: Code;
  readonly groupCount: number;
  readonly required: ReturnType<typeof requiredText>;
}

/** One source is parsed without a pause. */
const LONGEST_SOURCE = 1 << 16;
const CHARACTERS_PER_STAGE = 5000;
const SPARE_NODES = 100_000;

const BOUNDS = {
  word: [Assertions.noWordBefore, Assertions.noWordAfter],
  text: [Assertions.textStart, Assertions.textEnd],
} as const;

/** Parses and compiles a pattern that matches whatever one of the sources does. */
export function* prepare(sources: readonly string[], options: RegexOptions): Stages<Prepared> {
  const isPerl = options.syntax === "perl";
  const parser = isPerl ? new PerlParser(options) : new PosixParser(options);
  const alternatives: Node[] = [];
  let [length, stageEnd] = [0, CHARACTERS_PER_STAGE];
  for (const source of sources) {
    if (source.length > LONGEST_SOURCE) throw new Failure("Regular expression too big");
    alternatives.push(parser.parse(source));
    length += source.length + 1;
    if (length < stageEnd) continue;
    stageEnd = length + CHARACTERS_PER_STAGE;
    yield;
  }
  const body = isPerl ? choice(alternatives) : yield* mergePrefixes(alternatives);
  const bounds = options.whole && BOUNDS[options.whole];
  const root = bounds ? sequence([asserting(bounds[0]), body, asserting(bounds[1])]) : body;
  const { groupCount } = parser;
  return { code: yield* compile(root, groupCount, SPARE_NODES + 4 * length), groupCount, required: requiredText(root) };
}
