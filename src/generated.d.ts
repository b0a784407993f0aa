/** What the build works out and hands to the page's code. */
declare module "#generated" {
  export interface AssetFile {
    /** Has a hash of the content in it, so a stale copy is missing rather than wrong. */
    readonly file: string;
    readonly bytes: number;
    /** Beside the package's script, written so that bundlers find and copy it. */
    url(): URL;
  }
  export const assetFiles: Readonly<Record<import("./worker/protocol.ts").AssetName | "kernel", AssetFile>>;
  export const frameScript: string;
  export const previewScript: string;
}
