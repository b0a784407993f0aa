/** Downloads that outlast the page or the process, each under its hash. Neither call fails: a cache may be missing or full. */
export interface FileCache {
  read(hash: string): Promise<Uint8Array<ArrayBuffer> | undefined>;
  write(hash: string, bytes: Uint8Array<ArrayBuffer>): Promise<void>;
}
