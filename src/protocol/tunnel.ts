import type { Endpoint } from "comlink";

/** An endpoint for comlink over a channel that also carries other messages, or that cannot carry a port. */
export class Tunnel extends EventTarget implements Endpoint {
  readonly postMessage: (message: unknown) => void;

  constructor(send: (message: unknown) => void) {
    super();
    this.postMessage = send;
  }

  /** Takes a message that the other end has sent. */
  receive(data: unknown): void {
    this.dispatchEvent(new MessageEvent("message", { data }));
  }
}
