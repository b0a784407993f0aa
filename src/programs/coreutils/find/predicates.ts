import { attempt } from "../../../fs/errno.ts";
import { USER_ID } from "../../../fs/inode.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { USER_NAME } from "../../kit/identity.ts";
import { Failure, orFail, quoteWord } from "../../kit/messages.ts";
import { applyMode, TYPE_LETTERS } from "../../kit/mode.ts";
import type { Tool } from "../../kit/tool.ts";
import { Pattern } from "../../pattern/pattern.ts";
import { Regex } from "../../regex/regex.ts";
import { parseDate } from "../../time/parse.ts";
import { DAY_MS, zoneOf } from "../../time/zone.ts";
import { timeOf } from "../files/stat.ts";
import { type Entry, lastName, statOrNothing } from "../files/walk.ts";

export type Test = (entry: Entry) => boolean | Task<boolean>;

/** What a test needs of the command line that is being read. */
export interface Context {
  readonly tool: Tool;
  regexType: string;
  /** The time from which ages are counted. */
  startMs: number;
  argument(): string;
}

const SIZE_UNITS: Readonly<Record<string, number>> = { "": 512, b: 512, c: 1, w: 2, k: 1024, M: 2 ** 20, G: 2 ** 30 };
const PERMISSIONS: Readonly<Record<string, number>> = { "-readable": 4, "-writable": 2, "-executable": 1 };

/** Reads `+n`, `-n` or `n`, and a unit after it. */
function comparisonOf(name: string, text: string, units = ""): [holds: (value: number) => boolean, unit: string] {
  const [, sign, digits, unit = ""] = /^([-+]?)(\d+(?:\.\d*)?|\.\d+)(\D?)$/.exec(text) ?? [];
  if (!digits || !units.includes(unit)) throw new Failure(`invalid argument \`${text}' to \`${name}'`);
  const wanted = Number(digits);
  return [(value) => (sign === "+" ? value > wanted : sign === "-" ? value < wanted : value === wanted), unit];
}

function testPattern({ tool, argument }: Context, name: string): Test {
  const pattern = new Pattern(argument(), { ignoreCase: name.startsWith("-i") });
  return ({ path, stat }) => {
    if (name.endsWith("lname"))
      return stat.kind === "symlink" && pattern.matches(tool.process.files.readlink(path), tool.process);
    return pattern.matches(/^-i?name$/.test(name) ? lastName(path) : path, tool.process);
  };
}

function testRegex({ tool, argument, regexType }: Context, name: string): Test {
  const given = argument();
  // Emacs's syntax is the basic one, with + and ? as operators.
  const source = /emacs|default/.test(regexType)
    ? given.replace(/\[\^?.[^\]]{0,200}\]|\\.|[+?]/gs, (text) =>
        text.length === 1 ? `\\${text}` : /^\\[+?]/.test(text) ? text.slice(1) : text,
      )
    : given;
  const regex = new Regex(
    source,
    {
      syntax: /extended|egrep|awk/.test(regexType) ? "extended" : "basic",
      ignoreCase: name === "-iregex",
      whole: "text",
    },
    tool,
  );
  return ({ path }) => regex.test(path);
}

function testType({ tool, argument }: Context, name: string): Test {
  const letters = argument();
  if (!/^[bcdpfls](,[bcdpfls])*$/.test(letters)) throw new Failure(`Unknown argument to ${name}: ${letters}`);
  return ({ path, stat }) =>
    letters.includes(TYPE_LETTERS[((name === "-xtype" && statOrNothing(tool, path)) || stat).kind]);
}

function testAge(context: Context, name: string): Test {
  const text = context.argument();
  const [holds] = comparisonOf(name, text);
  return ({ stat }) => {
    const age = context.startMs - timeOf(stat, name.charAt(1)).ms;
    if (name.endsWith("time")) return holds(text.includes(".") ? age / DAY_MS : Math.floor(age / DAY_MS));
    return holds(/^[-+]/.test(text) ? age / 60_000 : Math.ceil(age / 60_000));
  };
}

function testNewer({ tool, argument, startMs }: Context, name: string): Test {
  const { files, env } = tool.process;
  const text = argument();
  const [own = "m", other = "m"] = name.endsWith("newer")
    ? name.slice(1, -"newer".length)
    : name.slice(-2).toLowerCase();
  const instant =
    other === "t"
      ? parseDate(text, { ms: startMs }, zoneOf(env.TZ))
      : timeOf(
          orFail(quoteWord(text), () => files.stat(text)),
          other,
        );
  if (!instant) throw new Failure(`I cannot figure out how to interpret ${quoteWord(text)} as a date or time`);
  return ({ stat }) => timeOf(stat, own).ms > instant.ms;
}

function testMode({ argument }: Context): Test {
  const text = argument();
  const bits = applyMode(text.replace(/^[-/]/, ""), 0, false, 0);
  if (bits === undefined) throw new Failure(`invalid mode ${quoteWord(text)}`);
  return ({ stat: { mode } }) =>
    text.startsWith("/") ? bits === 0 || (mode & bits) !== 0 : (text.startsWith("-") ? mode & bits : mode) === bits;
}

/** The test of this name, if there is one. */
export function readTest(context: Context, name: string): Test | undefined {
  const { tool, argument } = context;
  const { files } = tool.process;
  if (/^-i?(name|path|wholename|lname)$/.test(name)) return testPattern(context, name);
  if (/^-i?regex$/.test(name)) return testRegex(context, name);
  if (/^-x?type$/.test(name)) return testType(context, name);
  if (/^-[acm](time|min)$/.test(name)) return testAge(context, name);
  if (/^-([ac]?newer|newer[aBcm][aBcmt])$/.test(name)) return testNewer(context, name);
  if (name === "-perm") return testMode(context);
  if (/^-(true|false|nouser|nogroup)$/.test(name)) return () => name === "-true";
  if (name in PERMISSIONS)
    return ({ path }) => attempt(() => files.access(path, PERMISSIONS[name] as number) ?? true) ?? false;
  if (name === "-empty")
    return ({ path, stat }) =>
      stat.kind === "directory"
        ? attempt(() => files.readdir(path).length) === 0
        : stat.kind === "file" && stat.size === 0;
  if (name === "-user" || name === "-group") {
    const isOurs = [USER_NAME, `${USER_ID}`].includes(argument());
    return () => isOurs;
  }
  if (name === "-samefile") {
    const path = argument();
    const { ino } = orFail(quoteWord(path), () => files.stat(path, false));
    return ({ stat }) => stat.ino === ino;
  }
  if (!/^-(size|links|inum|uid|gid)$/.test(name)) return undefined;
  const [holds, unit] = comparisonOf(name, argument(), name === "-size" ? "bcwkMG" : "");
  return ({ stat }) =>
    holds(
      { "-size": Math.ceil(stat.size / (SIZE_UNITS[unit] as number)), "-links": stat.nlink, "-inum": stat.ino }[name] ??
        USER_ID,
    );
}
