export { AbortController, AbortSignal } from "./abort.ts";
export { DOMException } from "./dom-exception.ts";
export { CustomEvent, Event } from "./event.ts";
export { EventTarget } from "./event-target.ts";
