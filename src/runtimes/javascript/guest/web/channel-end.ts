export interface Message {
  readonly data: unknown;
  readonly ports: readonly object[];
}

/** One end of a channel. A `MessagePort` owns it, and may hand it on to another port or to a worker's link. */
export class ChannelEnd {
  /** Null is the end of the channel. */
  readonly inbox: (Message | null)[] = [];
  peer: ChannelEnd | undefined;
  /** Whether its owner is waiting for messages, and wants the process to live for that. */
  isHeld = false;
  onArrival: (() => void) | undefined;
  /** For a link, which speaks for a port in another process. */
  bridge: { updateHold(): void; poll(): void } | undefined;

  static pair(): [ChannelEnd, ChannelEnd] {
    const [first, second] = [new ChannelEnd(), new ChannelEnd()];
    first.peer = second;
    second.peer = first;
    return [first, second];
  }

  send(message: Message | null): void {
    const { peer } = this;
    if (!peer) return;
    if (!message) this.peer = peer.peer = undefined;
    peer.inbox.push(message);
    peer.onArrival?.();
  }

  hold(isHeld: boolean): void {
    this.isHeld = isHeld;
    this.peer?.bridge?.updateHold();
  }
}
