import { type Data, decodeData, encodeData } from "../../../../protocol/data.ts";
import type { Answer } from "../../../../protocol/exchange.ts";
import { whenReadable } from "../core/event-loop.ts";
import { base64, page } from "./link.ts";

/** More wait their turn here, so that a program may start any number at once. */
const MAX_UNDER_WAY = 64;

const underWay = new Map<number, (answer: Answer) => void>();
const waiting = new Set<() => void>();
let lastId = 0;
let answersFd: number | undefined;
let isWatching = false;

function watch(): void {
  if (isWatching || underWay.size === 0) return;
  isWatching = true;
  answersFd ??= page.openAnswers();
  whenReadable(answersFd, () => {
    isWatching = false;
    for (const [id, isError, text] of page.takeAnswers()) {
      underWay.get(id)?.({ isError, text });
      underWay.delete(id);
    }
    if (waiting.size > 0) startWaiting();
    watch();
  });
}

function startWaiting(): void {
  for (const start of waiting) {
    if (underWay.size >= MAX_UNDER_WAY) break;
    waiting.delete(start);
    start();
  }
}

export function callHost(name: string, args: unknown[]): Promise<Data> {
  return new Promise((resolve, reject) => {
    const text = encodeData(args, "arguments", base64);
    const settle = (answer: Answer): void => {
      try {
        if (answer.isError) throw Object.assign(new Error(answer.text), { code: "ERR_HOST_FUNCTION" });
        resolve(decodeData(answer.text, base64));
      } catch (error) {
        reject(error);
      }
    };
    const start = (): void => {
      try {
        page.start(++lastId, name, text);
        underWay.set(lastId, settle);
      } catch (error) {
        reject(error);
      }
    };
    if (underWay.size < MAX_UNDER_WAY && waiting.size === 0) start();
    else waiting.add(start);
    watch();
  });
}

/** For `Interpreter.call`: calls the function, and gives the page its result. */
export async function answerCall(target: unknown, args: string): Promise<{ value: unknown }> {
  const value = await Reflect.apply(target as () => unknown, undefined, decodeData(args, base64) as Data[]);
  page.returned(encodeData(value ?? null, "the result", base64));
  return { value };
}
