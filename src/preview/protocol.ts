import type { Header } from "../http/message.ts";

// A preview is three pages: the embedder; the shell, a data: page that only our code runs in; and in the shell's
// sandboxed frame the server's page, with main.ts before it. The shell's policy binds that frame, its navigation too.

/** From the shell to the embedder, with a port, once for each page that it shows. */
export interface Hello {
  readonly sandglassPreview: string;
}

export interface Call {
  readonly url: string;
  readonly method: string;
  readonly headers: readonly Header[];
  readonly body?: Uint8Array | undefined;
  readonly redirect?: RequestRedirect;
}

/** The embedder's first message on that port. Each later one from the page is a `Call` with a port, or a cookie. */
export interface Welcome {
  readonly script: string;
  readonly url: string;
}

/** On a call's own port: the head, and then a piece of the body for each message back. No data is the end. */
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

export type Storages = Record<"localStorage" | "sessionStorage", [string, string][]>;

/** From the shell to the page, with the embedder's port. */
export interface Visit {
  readonly script: string;
  readonly call: Call;
  readonly storages: Storages;
}

/** From the page to the shell. */
export type Wish =
  | { readonly visit: Call; readonly replaces?: boolean }
  | { readonly go: number }
  | { readonly at: string; readonly replaces: boolean }
  | { readonly storages: Storages };
