import type { TerminalSize } from "../../protocol/messages.ts";
import { CommandJob } from "./command-job.ts";

/** A job whose standard streams are one terminal. */
export class TerminalJob extends CommandJob {
  /** A terminal's limit is for each command line, and only the kernel knows when one begins. */
  override get timeoutMs(): number {
    return Number.POSITIVE_INFINITY;
  }

  type(keys: Uint8Array): void {
    this.holder?.call("type", this.id, keys);
  }

  resize(size: TerminalSize): void {
    this.holder?.call("resize", this.id, size);
  }
}
