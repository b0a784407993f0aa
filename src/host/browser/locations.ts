export function resolveFolder(folder: string | URL): URL {
  return new URL(folder, globalThis.document?.baseURI ?? globalThis.location?.href);
}
