import { inspect } from "node:util";
import type { GuestCell } from "../../cells.ts";
import { handBack, hasWorkNow, queueImmediate } from "../core/event-loop.ts";
import { defineLazy, loadLazy } from "../core/lazy.ts";
import { loopHooks } from "../core/loop-hooks.ts";
import { natives } from "../core/natives.ts";
import { system } from "../core/system.ts";
import { declare } from "../loader/cell-names.ts";
import { evaluate } from "../loader/compile.ts";
import { displayCellValue } from "../page/display.ts";
import { answerCall } from "../page/host-calls.ts";
import { describeUncaught } from "../trace/uncaught.ts";

const UNSETTLED_AWAIT = 13;
/** A cell waits for work that is ready, such as file callbacks, but not for an endless chain of it. */
const MAX_TURNS_AFTER = 10_000;

const own = process;

let current: { exitCode: number; value: string | null; isEnding: boolean; tidy(): void } | undefined;
let stdin: NodeJS.ReadableStream | undefined;

function finish(): void {
  if (!current) return;
  const { exitCode, value, tidy } = current;
  current = undefined;
  tidy();
  handBack({ exitCode: exitCode || Number(own.exitCode ?? 0), value });
  own.exitCode = undefined;
}

function finishSoon(turns = MAX_TURNS_AFTER): void {
  const run = (): void => (hasWorkNow() && turns > 0 ? finishSoon(turns - 1) : finish());
  queueImmediate({ run, keepsAlive: true });
}

function end(exitCode: number): void {
  if (!current) return;
  current.exitCode ||= exitCode;
  if (!current.isEnding) finishSoon();
  current.isEnding = true;
}

function fail(error: unknown): void {
  system.write(2, describeUncaught(error));
  end(1);
}

function lend(variables: GuestCell["env"]): () => void {
  const before = Object.keys(variables).map((name) => [name, own.env[name]] as const);
  Object.assign(own.env, variables);
  return (): void => {
    for (const [name, value] of before) {
      if (value === undefined) delete own.env[name];
      else own.env[name] = value;
    }
  };
}

function renewStdin(): void {
  stdin?.pause();
  const open = (): unknown => {
    stdin = loadLazy("process/stdin").openStdin();
    return stdin;
  };
  defineLazy(own, "stdin", open, true);
}

own.on("uncaughtException", (error) => own.listenerCount("uncaughtException") === 1 && fail(error));
loopHooks.drained = (): void => {
  if (!current) return;
  system.write(2, "Warning: the cell awaits a promise that nothing can settle\n");
  end(UNSETTLED_AWAIT);
};

export function runCell(source: GuestCell): void {
  const { code, name, env, endsInExpression, callArguments } = source;
  const cell: typeof current = { exitCode: 0, value: null, isEnding: false, tidy: lend(env) };
  current = cell;
  renewStdin();
  declare(source);
  const show = ({ value }: { value: unknown }): void => {
    if (cell !== current) return;
    if (endsInExpression) {
      cell.value = inspect(value, { showProxy: true });
      Object.defineProperty(globalThis, "_", { value, writable: true, configurable: true });
      // To ask a proxy for a method would run the program's code.
      if (typeof value === "object" && value && natives.classOf(value) !== "Proxy") displayCellValue(value);
    }
    end(0);
  };
  try {
    let evaluated = evaluate(code, name, { awaits: true }) as Promise<{ value: unknown }>;
    if (callArguments !== undefined) evaluated = evaluated.then(({ value }) => answerCall(value, callArguments));
    evaluated.then(show).catch(fail);
  } catch (error) {
    fail(error);
  }
}
