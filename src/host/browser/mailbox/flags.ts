// How a worker hears from the page while a guest blocks its thread, in a browser with no JSPI.
//
// A blocked worker gets no messages. Shared memory would need special headers, and a synchronous request a service
// worker. But one thing that another thread does can still be seen at once: whether a blob URL has been revoked. So a
// URL that both sides know is a flag, which the sender can lower, once, and the receiver can test by loading it.
//
// One flag is the doorbell. The sender spells its mail by lowering some of the other flags, and then lowers the
// doorbell. The receiver reads as many flags as the mail takes, replaces the lowered ones, and posts the new mailbox
// back. A blocked worker can still post.
//
// The sender makes every flag, since in a frame with no origin Chromium lets a worker revoke only its own URLs. So the
// receiver has a stock of spare flags, which the first message starts and each letter fills up.
//
// A flag takes WebKit most of a millisecond to load, so mail comes in two sizes. A few typed bytes are spelled out: a
// postcard. Anything else goes into a blob of its own, and the flags spell that blob's UUID: a letter.
//
// Flags and letters are loaded with `importScripts`, since the page's policy must already allow that for blobs.

/** The flags for one piece of mail. */
export interface Mailbox {
  readonly doorbell: string;
  /** A revoked one is a 1. */
  readonly bits: readonly string[];
  /** The number of the last call that the receiver had when it made this mailbox. */
  readonly after: number;
  /** How many flags the receiver has left to replace these with. */
  readonly spareCount: number;
}

/** New flags for the receiver's stock. It is the first message, and a part of each letter. */
export interface Supply {
  readonly flags: readonly string[];
}

export interface Letter extends Supply {
  readonly calls: readonly Numbered[];
}

/** A call to the kernel, and its place among all of them. It may arrive both by message and by mail. */
export type Numbered = readonly [number: number, call: readonly unknown[]];

/** From the kernel's worker to its sender. */
export interface Receipt {
  /** The number of the last call that it has. */
  readonly last: number;
  readonly isBlocked: boolean;
  /** An empty one. It also says that all earlier mail has been read. */
  readonly mailbox?: Mailbox;
}

/** A letter is a script that leaves its text in this global. */
export const LETTER_GLOBAL = "sandglassLetter";
export const SCRIPT_TYPE = { type: "text/javascript" };
