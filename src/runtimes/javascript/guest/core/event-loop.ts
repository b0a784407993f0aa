import type { CellOutcome } from "../../../../worker/syscalls.ts";
import { asyncContext, inThisContext } from "./async-context.ts";
import { monotonicMs } from "./clock.ts";
import { loopHooks } from "./loop-hooks.ts";
import { natives } from "./natives.ts";
import { reportRejections } from "./rejections.ts";
import { system } from "./system.ts";
import { type Alarm, TimerQueue } from "./timer-queue.ts";
import { validateFunction } from "./validate.ts";

/** What the loop is waiting for, when it hands the thread back. */
export interface Idle {
  readonly until: number | undefined;
  /** Descriptors to read, and the complements of those to write. */
  readonly watches: readonly number[];
  /** Set when a cell has ended. */
  readonly outcome?: CellOutcome;
}

/** Work for the loop's next turn. `run` is cleared once it has run or been cancelled. */
export interface Deferred {
  run: (() => void) | undefined;
  keepsAlive: boolean;
}

interface Watcher extends Deferred {
  readonly watch: number;
}

// This engine is many times slower than V8, so by the real clock timers and I/O would interleave as they never do in
// Node. The loop orders them by an ideal clock instead, on which computing is free unless it takes really long.
// Waiting is not free: a spin on the clock, or a child that is run synchronously.
const MAX_LAG_MS = 50;
const TURN_MS = 0.05;
/** Asking the host whether the program has spun is not worth it sooner. */
const MIN_SPIN_MS = 0.5;
let idealNowMs = 0;
let spinCheckedMs = 0;
/** Node's first turn comes late enough for a 1 ms timer to be due. */
let nextTurnMs = 1;

const alarms = new TimerQueue();
let alarmCount = 0;
let liveAlarms = 0;
/** Alarms set while others fire wait for the next turn. */
let lastAlarmOfTurn = 0;
/** True if the loop stopped among its alarms, to wait for one. */
let isFiring = false;
let ticks: (() => void)[] = [];
let immediates: Deferred[] = [];
let completions: Deferred[] = [];
const watchers = new Set<Watcher>();
let cellOutcome: CellOutcome | undefined;

const resolved = Promise.resolve();
const then = Promise.prototype.then;

function attempt(callback: () => void): void {
  try {
    callback();
  } catch (error) {
    loopHooks.uncaught(error, "uncaughtException");
  }
  asyncContext.current = undefined;
}

const runJobs = (): void => void natives.call("code.runJobs");

/** Runs a callback, and then all the ticks and promise jobs that come of it. */
export function runTask(callback: () => void): void {
  attempt(callback);
  do {
    while (ticks.length > 0) {
      const batch = ticks;
      ticks = [];
      for (let index = 0; index < batch.length; index++) attempt(batch[index] as () => void);
    }
    attempt(runJobs);
  } while (ticks.length > 0 || reportRejections());
}

export function nextTick(callback: unknown, ...args: unknown[]): void {
  validateFunction(callback, "callback");
  ticks.push(inThisContext(args.length === 0 ? callback : (): unknown => callback(...args)));
}

export function queueMicrotask(callback: unknown): void {
  validateFunction(callback, "callback");
  then.call(resolved, () => attempt(callback));
}

/** Moves the ideal clock on by a time that would have passed on any machine. */
export function noteWait(waitedMs: number): void {
  idealNowMs += waitedMs;
}

function catchUp(): number {
  const nowMs = monotonicMs();
  if (nowMs - spinCheckedMs >= MIN_SPIN_MS) {
    spinCheckedMs = nowMs;
    noteWait(Math.min(system.takeSpunMs(), Math.max(0, nowMs - idealNowMs)));
  }
  idealNowMs = Math.max(idealNowMs, nowMs - MAX_LAG_MS);
  return nowMs;
}

export function setAlarm(delayMs: number, fire: () => void, keepsAlive: boolean): Alarm {
  const dueMs = catchUp() + delayMs;
  const alarm = { dueMs, idealMs: idealNowMs + delayMs, sequence: ++alarmCount, fire, keepsAlive, index: -1 };
  alarms.add(alarm);
  if (keepsAlive) liveAlarms++;
  return alarm;
}

export function holdAlarm(alarm: Alarm, keepsAlive: boolean): void {
  if (alarm.index >= 0) liveAlarms += Number(keepsAlive) - Number(alarm.keepsAlive);
  alarm.keepsAlive = keepsAlive;
}

export function clearAlarm(alarm: Alarm): void {
  if (alarm.index < 0) return;
  holdAlarm(alarm, false);
  alarms.remove(alarm);
}

export function queueImmediate(immediate: Deferred): void {
  immediate.run &&= inThisContext(immediate.run);
  immediates.push(immediate);
}

/** Runs the callback as finished I/O, in the loop's next turn. */
export function queueIo(run: () => void): void {
  completions.push({ run: inThisContext(run), keepsAlive: true });
}

/** Runs the callback once, when a read of the descriptor would not block. */
export function whenReadable(fd: number, run: () => void): Deferred {
  const watcher = { watch: fd, run: inThisContext(run), keepsAlive: true };
  watchers.add(watcher);
  return watcher;
}

export const whenWritable = (fd: number, run: () => void): Deferred => whenReadable(~fd, run);

function runDeferred(deferred: Deferred): void {
  const { run } = deferred;
  deferred.run = undefined;
  if (run) runTask(run);
}

const isLive = (deferred: Deferred): boolean => deferred.keepsAlive && deferred.run !== undefined;
export const hasWorkNow = (): boolean => completions.length > 0 || immediates.some(isLive);
const isAlive = (): boolean => liveAlarms > 0 || hasWorkNow() || [...watchers].some(isLive);

/** Fires the alarms that are ideally due. Gives the real time to wait for, if the next one is not yet really due. */
function fireAlarms(): number | undefined {
  for (let alarm = alarms.first; alarm && alarm.idealMs <= idealNowMs; alarm = alarms.first) {
    if (alarm.sequence > lastAlarmOfTurn) break;
    if (monotonicMs() < alarm.dueMs) return alarm.dueMs;
    clearAlarm(alarm);
    runTask(alarm.fire);
  }
  return undefined;
}

function runReadyWatchers(): boolean {
  let didRun = false;
  for (const watcher of [...watchers]) {
    if (watcher.run && !system.isReady(watcher.watch)) continue;
    watchers.delete(watcher);
    didRun ||= watcher.run !== undefined;
    runDeferred(watcher);
  }
  return didRun;
}

function runPhases(): boolean {
  const [dueImmediates, dueCompletions] = [immediates, completions];
  immediates = [];
  completions = [];
  for (const immediate of dueImmediates) runDeferred(immediate);
  for (const completion of dueCompletions) runDeferred(completion);
  return watchers.size > 0 && runReadyWatchers();
}

/** Has the loop hand the thread back once this turn is over. */
export function handBack(outcome: CellOutcome): void {
  cellOutcome = outcome;
}

/** For `performance`: when the loop began to turn, and how long it has waited since. */
export const loopTimes = { startMs: -1, idleMs: 0 };
let idleSinceMs = 0;

/** Turns the loop until it has to wait, or the process exits. */
export function turn(): Idle {
  if (loopTimes.startMs < 0) loopTimes.startMs = monotonicMs();
  else loopTimes.idleMs += monotonicMs() - idleSinceMs;
  const idle = turnUntilIdle();
  idleSinceMs = monotonicMs();
  return idle;
}

function turnUntilIdle(): Idle {
  for (;;) {
    if (!isFiring) {
      if (!isAlive()) runTask(loopHooks.drained);
      if (!isAlive()) loopHooks.finished();
      idealNowMs += nextTurnMs;
      nextTurnMs = TURN_MS;
      if (alarms.first) catchUp();
      lastAlarmOfTurn = alarmCount;
    }
    const dueMs = fireAlarms();
    isFiring = dueMs !== undefined;
    if (isFiring) return { until: dueMs, watches: [] };
    const isBusy = runPhases() || hasWorkNow();
    if (cellOutcome) {
      const outcome = cellOutcome;
      cellOutcome = undefined;
      return { until: undefined, watches: [], outcome };
    }
    if (!isAlive()) continue;
    const watches = [...watchers].filter(({ run }) => run).map(({ watch }) => watch);
    const next = alarms.first;
    // Without JSPI, input can arrive only while the loop has handed the thread back.
    if (isBusy && watches.length > 0) return { until: next || hasWorkNow() ? 0 : undefined, watches };
    if (isBusy) continue;
    if (!next || monotonicMs() < next.dueMs) return { until: next?.dueMs, watches };
    idealNowMs = Math.max(idealNowMs, next.idealMs - TURN_MS / 2);
  }
}
