import type { AssetName } from "../../protocol/messages.ts";
import type { Process, Task } from "../../worker/syscalls.ts";
import { ClockWatch } from "./clock-watch.ts";
import { MallocState, Runtime } from "./engine/layout.ts";
import type { Realm } from "./engine/realm.ts";
import { Scripts } from "./scripts.ts";
import children from "./services/children.ts";
import fs from "./services/fs.ts";
import intl from "./services/intl.ts";
import modules from "./services/modules.ts";
import page from "./services/page.ts";
import processService from "./services/process.ts";
import random from "./services/random.ts";
import type { ProcessContext, ServiceFactory } from "./services/service.ts";
import sockets from "./services/sockets.ts";
import text from "./services/text.ts";
import trace from "./services/trace.ts";
import url from "./services/url.ts";

type Method = (...args: unknown[]) => unknown;
type Factory = ServiceFactory<Record<string, Method>, ProcessContext>;

/** These have heavy libraries behind them, or few users, so each is an asset of its own. */
const LAZY_SERVICES: readonly AssetName[] = ["brotli", "crypto", "keys", "watch", "zlib"];
const BUNDLED = new Map<string, ServiceFactory<object, ProcessContext>>(
  Object.entries({ children, fs, intl, modules, page, process: processService, random, sockets, text, trace, url }),
);

/** One process's services, each made when it is first called. */
export class ServiceRegistry {
  readonly scripts = new Scripts();
  readonly clockWatch = new ClockWatch();
  readonly #context: ProcessContext;
  readonly #methods = new Map<string, Method>();

  constructor(process: Process, { heap, runtime }: Realm) {
    this.#context = {
      process,
      files: process.files,
      scripts: this.scripts,
      clockWatch: this.clockWatch,
      heapUsed: (): number => heap.word(runtime + Runtime.mallocState + MallocState.used),
      charge: (units: number): void => process.charge(units),
      hold: (bytes: number): (() => void) => process.memory.hold(bytes),
      fillRandom: process.fillRandom,
      now: process.clock.nowMs,
    };
  }

  /** `name` is "service.method". */
  loaded(name: string): Method | undefined {
    return this.#methods.get(name);
  }

  *load(name: string): Task<Method> {
    const [serviceName = ""] = name.split(".");
    const asset = LAZY_SERVICES.find((lazy) => lazy === serviceName);
    const factory = asset ? yield* this.#context.process.script<Factory>(asset) : BUNDLED.get(serviceName);
    const service = (factory?.(this.#context) ?? {}) as Record<string, Method>;
    for (const [method, call] of Object.entries(service)) {
      if (!this.#methods.has(`${serviceName}.${method}`))
        this.#methods.set(`${serviceName}.${method}`, call.bind(service));
    }
    const method = this.#methods.get(name);
    if (!method) throw new TypeError(`There is no host call ${name}`);
    return method;
  }
}
