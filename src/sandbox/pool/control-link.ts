import { type Remote, wrap } from "comlink";
import type { KernelControl } from "../../protocol/messages.ts";
import { Tunnel } from "../../protocol/tunnel.ts";
import type { KernelLink } from "./kernel-link.ts";

/** The page's end of a worker's requests that have replies. The page only calls, and exposes nothing. */
export class ControlLink {
  readonly tunnel: Tunnel;
  readonly remote: Remote<KernelControl>;

  constructor(link: KernelLink, script: Uint8Array<ArrayBuffer>) {
    link.call("serveControl", script);
    this.tunnel = new Tunnel((message) => link.call("control", message));
    this.remote = wrap(this.tunnel);
  }
}
