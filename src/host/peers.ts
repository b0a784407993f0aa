/** How a host finds the files of an optional peer package. */
export interface Peers {
  /** Where the package's own folder may be, the likeliest first. */
  foldersOf(name: string): URL[];
  resolveFolder(location: string | URL): URL;
  read(url: URL, onBytes: (count: number, totalBytes?: number) => void): Promise<Uint8Array<ArrayBuffer>>;
}
