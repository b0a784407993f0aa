import { invalidArgType } from "../core/errors.ts";
import { validateNumber } from "../util/validate.ts";
import { defaults, type EventName } from "./emitter.ts";

export interface Registration {
  callback: EventListenerOrEventListenerObject;
  capture: boolean;
  once: boolean;
  isRemoved: boolean;
}

interface TargetState {
  readonly listeners: Map<string, Registration[]>;
  maxListeners: number;
  /** Called when a listener has been added or removed. */
  readonly onChange?: (type: string) => void;
}

/** The state of each EventTarget. It is kept here so that `events` can read it without loading the web classes. */
export const targetStates = new WeakMap<object, TargetState>();

function stateOf(target: object, name: string): TargetState {
  const state = targetStates.get(target);
  if (!state) throw invalidArgType(name, "an instance of EventEmitter or EventTarget", target);
  return state;
}

export function getEventListeners(source: NodeJS.EventEmitter, name: EventName): unknown[] {
  if (typeof source?.listeners === "function") return source.listeners(name);
  const registrations = stateOf(source, "emitter").listeners.get(name as string) ?? [];
  return registrations.map(({ callback }: Registration): unknown => callback);
}

export function getMaxListeners(source: NodeJS.EventEmitter): number {
  return typeof source?.getMaxListeners === "function"
    ? source.getMaxListeners()
    : stateOf(source, "emitter").maxListeners;
}

export function setMaxListeners(count: unknown = defaults.maxListeners, ...sources: NodeJS.EventEmitter[]): void {
  validateNumber(count, "setMaxListeners", 0);
  if (sources.length === 0) defaults.maxListeners = count;
  for (const source of sources) {
    if (typeof source?.setMaxListeners === "function") source.setMaxListeners(count);
    else stateOf(source, "eventTargets").maxListeners = count;
  }
}
