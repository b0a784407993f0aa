import type { Task } from "../../worker/syscalls.ts";
import { upperCase } from "../kit/characters.ts";
import { Failure } from "../kit/messages.ts";
import { characterCount, sliceCharacters } from "../kit/text.ts";
import { formatTime } from "../time/format.ts";
import { zoneOf } from "../time/zone.ts";
import { constant, type Getter } from "./code.ts";
import type { Expressions } from "./expressions.ts";
import type { Machine } from "./machine.ts";
import { orderedKeys } from "./ordering.ts";
import { type Arguments, type Builtin, PATTERN_BUILTINS } from "./pattern-builtins.ts";
import { type Expression, WHOLE_RECORD } from "./tree.ts";
import { detached, isTrue, misusedArray, Numeric, Table, toNumber, type Value } from "./value.ts";

type Plain<Result = Value> = (machine: Machine, args: Value[]) => Result;

function textOf({ variables }: Machine, value: Value): string {
  const text = variables.text(value);
  variables.heap.touch(text.length);
  return text;
}

const numeric =
  (apply: (first: number, second: number) => number): Plain =>
  (_, [first, second]) =>
    apply(toNumber(first), toNumber(second));

function bitsOf(value: Value): bigint {
  const number = toNumber(value);
  if (!(number >= 0 && number < 2 ** 64)) throw new Failure(`${number} is out of range for a bitwise function`);
  return BigInt(Math.trunc(number));
}

const bitwise =
  (apply: (left: bigint, right: bigint) => bigint): Plain =>
  (_, args) =>
    Number(BigInt.asUintN(64, args.map(bitsOf).reduce(apply)));

function substr(machine: Machine, args: Value[]): string {
  const text = machine.variables.text(args[0]);
  const start = Math.max(0, Math.trunc(toNumber(args[1])) - 1 || 0);
  const length = args.length < 3 ? Infinity : Math.max(0, Math.trunc(toNumber(args[2])) || 0);
  const part = machine.variables.isSimple(text)
    ? text.slice(start, start + length)
    : sliceCharacters(text, start, start + length);
  machine.variables.heap.touch(part.length);
  return 4 * part.length < text.length ? detached(part) : part;
}

/** Mulberry32. */
function rand({ random }: Machine): number {
  random.state = (random.state + 0x6d2b79f5) | 0;
  let mixed = Math.imul(random.state ^ (random.state >>> 15), random.state | 1);
  mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
  return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
}

const systime = ({ tool }: Machine): number => Math.floor(tool.process.clock.nowMs() / 1000);

const PLAIN: Readonly<Record<string, Plain>> = {
  ...Object.fromEntries(
    (["sin", "cos", "exp", "log", "sqrt", "atan2"] as const).map((name) => [name, numeric(Math[name])]),
  ),
  int: numeric(Math.trunc),
  and: bitwise((left, right) => left & right),
  or: bitwise((left, right) => left | right),
  xor: bitwise((left, right) => left ^ right),
  lshift: bitwise((left, right) => left << (right & 63n)),
  rshift: bitwise((left, right) => left >> right),
  compl: (_, [value]) => Number(BigInt.asUintN(53, ~bitsOf(value))),
  length({ variables }, [value]) {
    if (value instanceof Table) return value.entries.size;
    const text = variables.text(value);
    return variables.isSimple(text) ? text.length : characterCount(text);
  },
  substr,
  index(machine, args) {
    const [text = "", wanted = ""] = args.map((value) =>
      machine.variables.ignoresCase ? textOf(machine, value).toLowerCase() : textOf(machine, value),
    );
    const at = text.indexOf(wanted);
    return at < 0 ? 0 : characterCount(text.slice(0, at)) + 1;
  },
  tolower: (machine, [value]) => textOf(machine, value).toLowerCase(),
  toupper: (machine, [value]) => upperCase(textOf(machine, value)),
  sprintf: ({ variables }, [format, ...values]) => variables.formatter.format(variables.text(format), values),
  strtonum(machine, [value]) {
    const [, hex, octal] = /^\s*0(?:x([\da-f]+)|([0-7]+)(?![\d.e]))/i.exec(textOf(machine, value)) ?? [];
    return hex ? Number.parseInt(hex, 16) : octal ? Number.parseInt(octal, 8) : toNumber(value);
  },
  isarray: (_, [value]) => Number(value instanceof Table),
  typeof: (_, [value]) =>
    value instanceof Table
      ? "array"
      : value instanceof Numeric
        ? "strnum"
        : value === undefined
          ? "untyped"
          : typeof value,
  rand,
  srand(machine, args) {
    const previous = machine.random.seed;
    const seed = args.length > 0 ? Math.trunc(toNumber(args[0])) : systime(machine);
    machine.random = { seed, state: seed | 0 };
    return previous;
  },
  systime,
  strftime(machine, args) {
    const format = args.length > 0 ? textOf(machine, args[0]) : "%a %b %e %H:%M:%S %Z %Y";
    const seconds = args.length > 1 ? Math.trunc(toNumber(args[1])) : systime(machine);
    if (Number.isNaN(new Date(1000 * seconds).getTime())) return "";
    machine.variables.heap.touch(200 * format.length);
    return formatTime(format, { ms: 1000 * seconds }, zoneOf(isTrue(args[2]) ? "UTC" : machine.tool.process.env.TZ));
  },
  mktime(machine, [value]) {
    const words = textOf(machine, value).trim().split(/\s+/, 6).map(Number);
    const [year = 0, month = 0, ...rest] = words;
    const time = Date.UTC(year, month - 1, ...rest) / 1000;
    return words.length < 6 || Number.isNaN(time) ? -1 : time;
  },
};

const BLOCKING: Readonly<Record<string, Plain<Task<Value>>>> = {
  system: (machine, [command]) => machine.streams.system(textOf(machine, command)),
  *close(machine, [name]): Task<number> {
    yield* machine.tool.out.flush();
    return yield* machine.streams.close(textOf(machine, name));
  },
  *fflush({ tool }): Task<number> {
    yield* tool.flush();
    return 0;
  },
};

const sorting =
  (sortsKeys: boolean): Builtin =>
  (expressions, [source, target = source, how]) => {
    const { machine, code } = expressions;
    const [getSource, getTarget, order] = code.inOrder([
      () => expressions.table(source),
      () => expressions.table(target),
      () => (how ? expressions.text(how) : constant(sortsKeys ? "@ind_str_asc" : "@val_type_asc")),
    ]);
    return code.wait(function* (): Task<number> {
      const [from, to] = [getSource(), getTarget()];
      const values = (yield* orderedKeys(machine, from, order())).map((key) =>
        sortsKeys ? String(key) : from.get(key),
      );
      to.clear();
      for (const [index, value] of values.entries()) {
        to.set(index + 1, value instanceof Table ? misusedArray() : value);
        if (machine.tool.spend(100)) yield* machine.tool.pause();
      }
      return values.length;
    });
  };

const SPECIAL: Readonly<Record<string, Builtin>> = {
  ...PATTERN_BUILTINS,
  asort: sorting(false),
  asorti: sorting(true),
};

export function compileBuiltin(expressions: Expressions, name: string, nodes: readonly Expression[]): Getter {
  const { machine, code } = expressions;
  const special = SPECIAL[name];
  if (special) return special(expressions, nodes as Arguments);
  const args = expressions.values(name === "length" && nodes.length === 0 ? [WHOLE_RECORD] : nodes);
  const evaluate = (): Value[] => args.map((get) => get());
  const [plain, blocking] = [PLAIN[name], BLOCKING[name] as Plain<Task<Value>>];
  return plain ? (): Value => plain(machine, evaluate()) : code.wait(() => blocking(machine, evaluate()));
}
