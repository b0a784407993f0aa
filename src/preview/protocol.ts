import type { Header } from "../http/message.ts";

// A preview is three pages: the embedder; the shell, a data: page that only our code runs in; and in the shell's
// sandboxed frame the server's page, with main.ts before it. The shell's policy binds that frame, its navigation too.

/** From the shell to the embedder: with a port, once for each page that it shows, and with the session as it changes. */
export interface Hello {
  readonly sandglassPreview: string;
  readonly session?: Session;
}

export type Storages = Record<"localStorage" | "sessionStorage", [string, string][]>;

/** One page of the history. */
export interface Entry {
  readonly url: string;
  readonly state?: unknown;
  readonly scroll?: readonly [x: number, y: number];
}

/** What a browser's tab keeps. The embedder has a copy, for when the shell itself is loaded again. */
export interface Session {
  readonly entries: Entry[];
  at: number;
  storages: Storages;
}

/** The embedder's first message on that port. Each later one is the page's. */
export interface Welcome {
  readonly script: string;
  readonly session: Session;
  /** True if the embedder wants reports. */
  readonly isHeard: boolean;
}

/** From the embedder to the shell. */
export const RELOAD = "reload";

export interface Call {
  readonly url: string;
  readonly method: string;
  readonly headers: readonly Header[];
  readonly body?: Uint8Array | undefined;
  readonly redirect?: RequestRedirect;
  /** The protocol to go on in. Each array of bytes on the call's port is then sent to the server. */
  readonly upgrade?: string;
  /** Nobody is waiting for it, so it waits until the port is open, and never resumes a paused sandbox. */
  readonly isRetry?: boolean;
}

/** From the page to the embedder. A call comes with a port, and a report is the JSON of a `PreviewMessage`. */
export type PageMessage = Call | { readonly cookie: string; readonly url: string } | { readonly report: string };

/** On a call's own port: the head, the first pieces of the body, and one more for each message back. No data is the end. */
export type Reply =
  | {
      readonly status: number;
      readonly statusText: string;
      readonly headers: readonly Header[];
      readonly url: string;
      readonly cookie: string;
    }
  | { readonly data: Uint8Array<ArrayBuffer> | undefined }
  | { readonly failure: string };

/** A module as it was rewritten, for as long as the server gives it the same ETag. */
export interface KeptModule {
  readonly etag: string;
  /** The page that fetched it, and that page's import map. */
  readonly page: string;
  readonly importMap: string;
  readonly code: Blob;
  readonly imports: string[];
}

/** From the shell to the page, with the embedder's port. */
export interface Visit {
  readonly script: string;
  readonly call: Call;
  readonly entry: Entry;
  readonly storages: Storages;
  readonly modules: ReadonlyMap<string, KeptModule>;
  readonly isHeard: boolean;
}

/** From the page to the shell. */
export type Wish =
  | { readonly isEmpty: true }
  | { readonly visit: Call; readonly replaces?: boolean }
  | { readonly go: number }
  | { readonly at: Entry; readonly replaces: boolean }
  | { readonly scroll: Entry["scroll"] }
  | { readonly storages: Storages }
  | { readonly keep: string; readonly module: KeptModule };
