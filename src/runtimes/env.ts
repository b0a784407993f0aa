import { execOrExplain } from "../worker/first-process.ts";
import type { Process } from "../worker/process.ts";
import type { Task } from "../worker/task.ts";

/** The exit code for a failure of `env` itself, apart from those of the program that it runs. */
const FAILED = 125;
const UNITS_PER_WORD = 100;

interface Invocation {
  readonly variables: Map<string, string>;
  readonly command: readonly string[];
  readonly lineEnd: string;
}

class UsageError extends Error {}

const LONG_OPTIONS: ReadonlyMap<string, string> = new Map([
  ["--ignore-environment", "-i"],
  ["--null", "-0"],
  ["--unset", "-u"],
]);

function parse({ argv, env }: Process): Invocation {
  const variables = new Map(Object.entries(env));
  let lineEnd = "\n";
  let at = 1;
  const unset = (name = argv[at++]): void => {
    if (name === undefined) throw new UsageError("option requires an argument -- 'u'");
    if (name === "" || name.includes("=")) throw new UsageError(`cannot unset '${name}': Invalid argument`);
    variables.delete(name);
  };
  const takeLetters = (letters: string): void => {
    for (const [index, letter] of letters.split("").entries()) {
      if (letter === "i") variables.clear();
      else if (letter === "0") lineEnd = "\0";
      else if (letter !== "u") throw new UsageError(`invalid option -- '${letter}'`);
      else {
        unset(letters.slice(index + 1) || undefined);
        return;
      }
    }
  };
  for (let word = argv[at]; word?.startsWith("-"); word = argv[at]) {
    at++;
    if (word === "--") break;
    const short = word === "-" ? "-i" : (LONG_OPTIONS.get(word) ?? word);
    if (word.startsWith("--unset=")) unset(word.slice("--unset=".length));
    else if (short.startsWith("--")) throw new UsageError(`unrecognized option '${word}'`);
    else takeLetters(short.slice(1));
  }
  for (let word = argv[at]; word?.includes("="); word = argv[++at]) {
    const name = word.slice(0, word.indexOf("="));
    if (name === "") throw new UsageError(`cannot set '${word}': Invalid argument`);
    variables.set(name, word.slice(name.length + 1));
  }
  const command = argv.slice(at);
  if (command.length > 0 && lineEnd === "\0") throw new UsageError("cannot specify --null (-0) with command");
  return { variables, command, lineEnd };
}

/** The `env` program: prints the environment, or changes it and goes on as another program. */
export function* env(process: Process): Task<number> {
  let invocation: Invocation;
  try {
    invocation = parse(process);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    yield* process.print("stderr", `env: ${error.message}\n`);
    return FAILED;
  }
  const { variables, command, lineEnd } = invocation;
  process.charge((process.argv.length + variables.size) * UNITS_PER_WORD);
  if (command.length === 0) {
    yield* process.print("stdout", Array.from(variables, ([name, value]) => `${name}=${value}${lineEnd}`).join(""));
    return 0;
  }
  yield;
  return yield* execOrExplain(process, command, Object.fromEntries(variables));
}
