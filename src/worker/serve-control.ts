import { expose } from "comlink";
import type { KernelControl } from "../protocol/messages.ts";
import { Tunnel } from "../protocol/tunnel.ts";

/** The asset `control`, which a page that only runs programs never loads. */
export default function serveControl(control: KernelControl, reply: (message: unknown) => void): Tunnel {
  const tunnel = new Tunnel(reply);
  expose(control, tunnel);
  return tunnel;
}
