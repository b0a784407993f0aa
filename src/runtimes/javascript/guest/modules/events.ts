import { defineLazyExports } from "../core/lazy.ts";
import {
  captureRejectionSymbol,
  defaults,
  EventEmitter,
  type EventName,
  errorMonitor,
  init,
} from "../events/emitter.ts";
import { getEventListeners, getMaxListeners, setMaxListeners } from "../events/introspection.ts";
import { validateBoolean, validateNumber } from "../util/validate.ts";

const statics = {
  getEventListeners,
  getMaxListeners,
  EventEmitter,
  usingDomains: false,
  captureRejectionSymbol,
  errorMonitor,
  setMaxListeners,
  init,
  listenerCount: (emitter: NodeJS.EventEmitter, name: EventName): number => emitter.listenerCount(name),
  get captureRejections(): boolean {
    return defaults.captureRejections;
  },
  set captureRejections(value: boolean) {
    validateBoolean(value, "EventEmitter.captureRejections");
    defaults.captureRejections = value;
  },
  get defaultMaxListeners(): number {
    return defaults.maxListeners;
  },
  set defaultMaxListeners(count: number) {
    validateNumber(count, "defaultMaxListeners", 0);
    defaults.maxListeners = count;
  },
};

Object.defineProperties(EventEmitter, Object.getOwnPropertyDescriptors(statics));
defineLazyExports(EventEmitter, "events/waiting", ["addAbortListener", "once", "on"]);
defineLazyExports(EventEmitter, "events/async-resource", ["EventEmitterAsyncResource"]);

export default EventEmitter;
