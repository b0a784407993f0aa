/** What the build works out and hands to the page's code. */
declare module "#generated" {
  export interface AssetFile {
    /** Has a hash of the content in it, so a stale copy is missing rather than wrong. */
    readonly file: string;
    readonly bytes: number;
    readonly unpackedBytes: number;
    /** Beside the package's script, written so that bundlers find and copy it. */
    url(): URL;
  }
  export const assetFiles: Readonly<Record<import("./protocol/messages.ts").AssetName | "kernel", AssetFile>>;
  export const frameScript: string;
  export const previewScript: string;
}

/** A file's text. */
declare module "*?raw" {
  const text: string;
  export default text;
}

/** A file and all that it imports, as the text of a classic script. */
declare module "*?script" {
  const text: string;
  export default text;
}

declare module "*?standalone" {
  const text: string;
  export default text;
}

// For each of these, the build chooses the file of that name in src/host/browser or src/host/node.
declare module "#wasix" {
  export const wasixHost: import("./runtimes/wasix/protocol.ts").WasixHost;
}

declare module "#file-cache" {
  export const fileCache: import("./host/file-cache.ts").FileCache;
}

declare module "#peers" {
  export const peers: import("./host/peers.ts").Peers;
}

/** The build turns this into `new URL(path, import.meta.url)`, by which users' bundlers find and copy a peer's file. */
declare function __SANDGLASS_BASE__(path: string): URL;
