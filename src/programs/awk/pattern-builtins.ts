import type { Task } from "../../worker/syscalls.ts";
import { characterCount } from "../kit/text.ts";
import { TextBuilder } from "../kit/text-builder.ts";
import { groupText, type Match } from "../regex/regex.ts";
import { constant, type Getter } from "./code.ts";
import type { Expressions } from "./expressions.ts";
import type { Machine } from "./machine.ts";
import { compilePlace, type Place } from "./places.ts";
import { canSplitQuickly, separatorPattern, splitByPattern, splitQuickly } from "./record.ts";
import { type Expression, isTarget, WHOLE_RECORD } from "./tree.ts";
import { fromInput, type Table, toNumber } from "./value.ts";

/** The parser has checked how many arguments there are. */
export type Arguments = readonly [Expression, Expression, Expression?, Expression?];
export type Builtin = (expressions: Expressions, args: Arguments) => Getter;

/** Text, and the numbers of groups. */
function parseReplacement(text: string, hasGroups: boolean): (string | number)[] {
  if (!/[&\\]/.test(text)) return [text];
  const piece = hasGroups ? /\\.|&|[^\\&]+|\\/gs : /\\\\(?=\\?&|\\\\)(?:\\\\)?|\\&|&|[^\\&]+|\\/g;
  return (text.match(piece) ?? []).map((each) => {
    if (each === "&" || /^\\\d/.test(each)) return Number(each.slice(1));
    return each.length > 1 && each.startsWith("\\") ? each.slice(each.length / 2) : each;
  });
}

/** Replaces the match numbered `which`, or all of them for 0. Returns the text and how many were replaced. */
function* replace(
  { tool, variables }: Machine,
  source: string,
  replacement: string,
  text: string,
  which: number,
  hasGroups: boolean,
): Task<[string, number]> {
  const regex = variables.regex(source);
  variables.heap.touch(8 * replacement.length);
  const pieces = parseReplacement(replacement, hasGroups);
  const result = new TextBuilder(tool);
  let [done, seen, count] = [0, 0, 0];
  for (let match = yield* regex.exec(text, 0, hasGroups); match; match = yield* regex.next(text, match, hasGroups)) {
    if (++seen < which) continue;
    result.add(text.slice(done, match[0]));
    for (const piece of pieces) result.add(typeof piece === "string" ? piece : groupText(text, match, piece));
    tool.spend(30 * pieces.length);
    done = match[1];
    count++;
    if (which > 0) break;
  }
  return [result.text + text.slice(done), count];
}

const substitution =
  (which: number): Builtin =>
  (expressions, [pattern, replacement, target = WHOLE_RECORD]) => {
    const { machine, code } = expressions;
    const compileTarget = (): Place =>
      isTarget(target) ? compilePlace(expressions, target) : { locate() {}, get: expressions.value(target), set() {} };
    const [source, newText, getPlace] = code.inOrder([
      () => expressions.pattern(pattern),
      () => expressions.text(replacement),
      () => constant(compileTarget()),
    ]);
    const place = getPlace();
    return code.wait(function* (): Task<number> {
      place.locate();
      const [text, count] = yield* replace(
        machine,
        source(),
        newText(),
        machine.variables.text(place.get()),
        which,
        false,
      );
      if (count > 0) yield* place.set(text) ?? [];
      return count;
    });
  };

const gensub: Builtin = (expressions, [pattern, replacement, how, target = WHOLE_RECORD]) => {
  const { machine, code } = expressions;
  const [source, newText, getHow, text] = code.inOrder([
    () => expressions.pattern(pattern),
    () => expressions.text(replacement),
    () => expressions.text(how as Expression),
    () => expressions.text(target),
  ]);
  return code.wait(function* (): Task<string> {
    const word = getHow();
    const which = /^g/i.test(word) ? 0 : Math.max(1, Math.trunc(toNumber(word)));
    return (yield* replace(machine, source(), newText(), text(), which, true))[0];
  });
};

const optionalTable = (expressions: Expressions, node: Expression | undefined): Getter<Table | undefined> =>
  node ? expressions.table(node) : constant(undefined);

const match: Builtin = (expressions, [subject, pattern, array]) => {
  const { variables } = expressions.machine;
  const [getText, source, getTable] = expressions.code.inOrder([
    () => expressions.text(subject),
    () => expressions.pattern(pattern),
    () => optionalTable(expressions, array),
  ]);
  return expressions.code.wait(function* (): Task<number> {
    const [text, table] = [getText(), getTable()];
    const found = yield* variables.regex(source()).exec(text, 0, table !== undefined);
    const measure = (bounds: Match, group: number): [start: number, length: number] => [
      characterCount(text.slice(0, bounds[2 * group])) + 1,
      characterCount(groupText(text, bounds, group)),
    ];
    const [start, length] = found ? measure(found, 0) : [0, -1];
    variables.heap.touch(found ? found.length * found[1] : 0);
    const { RSTART, RLENGTH, SUBSEP } = variables.special;
    variables.store(RSTART, start);
    variables.store(RLENGTH, length);
    table?.clear();
    for (let group = 0; table && found && 2 * group < found.length; group++) {
      if (found[2 * group] === -1) continue;
      const [groupStart, groupLength] = measure(found, group);
      table.set(group, fromInput(groupText(text, found, group)));
      table.set(`${group}${variables.text(SUBSEP.value)}start`, groupStart);
      table.set(`${group}${variables.text(SUBSEP.value)}length`, groupLength);
    }
    return start;
  });
};

function* fill({ tool }: Machine, table: Table, texts: readonly string[]): Task<number> {
  table.clear();
  for (let index = 0; index < texts.length; index++) {
    table.set(index + 1, fromInput(texts[index] as string));
    if (tool.spend(100)) yield* tool.pause();
  }
  return texts.length;
}

const splitting =
  (variable: "FS" | "FPAT"): Builtin =>
  (expressions, [subject, array, by = { type: "variable", name: variable }, separators]) => {
    const { machine, code } = expressions;
    const isPattern = variable === "FPAT" || (by.type === "regex" && by.source !== "");
    const [getText, getTable, getSeparator, getSeparators] = code.inOrder([
      () => expressions.text(subject),
      () => expressions.table(array),
      () => expressions.pattern(by),
      () => optionalTable(expressions, separators),
    ]);
    return code.wait(function* (): Task<number> {
      const [text, table, separator, between] = [getText(), getTable(), getSeparator(), getSeparators()];
      machine.variables.heap.touch(text.length);
      if (!(isPattern || between) && canSplitQuickly(text, separator))
        return yield* fill(machine, table, splitQuickly(text, separator));
      const [source, matchesFields] = isPattern ? [separator, variable === "FPAT"] : separatorPattern(separator);
      const [matches, gaps] = yield* splitByPattern(machine.tool, text, machine.variables.regex(source), matchesFields);
      if (between) yield* fill(machine, between, matchesFields ? gaps.slice(1, gaps.at(-1) ? undefined : -1) : matches);
      if (between && matchesFields && gaps[0]) between.set(0, gaps[0]);
      return yield* fill(machine, table, matchesFields ? matches : gaps);
    });
  };

export const PATTERN_BUILTINS: Readonly<Record<string, Builtin>> = {
  sub: substitution(1),
  gsub: substitution(0),
  gensub,
  match,
  split: splitting("FS"),
  patsplit: splitting("FPAT"),
};
