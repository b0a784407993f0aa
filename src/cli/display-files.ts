import type { Display } from "sandglass";
import { isBase64 } from "../protocol/exchange.ts";

/** A display is saved in the first of these forms that it has. */
const EXTENSIONS: Readonly<Record<string, string>> = {
  "image/png": "png",
  "image/jpeg": "jpg",
  "image/gif": "gif",
  "image/webp": "webp",
  "image/svg+xml": "svg",
  "application/pdf": "pdf",
  "text/html": "html",
  "text/markdown": "md",
  "application/json": "json",
  "text/plain": "txt",
};

/** A browser would otherwise run a guest's script from the disk. Nothing that comes later can loosen this. */
const HTML_HEAD = `<!doctype html><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'">
`;

function fileOf({ data }: Display): [extension: string, bytes: Uint8Array] {
  const type = Object.keys(EXTENSIONS).find((each) => each in data);
  if (type === undefined) return ["json", Buffer.from(JSON.stringify(data))];
  const content = (type === "text/html" ? HTML_HEAD : "") + data[type];
  return [EXTENSIONS[type] as string, Buffer.from(content, isBase64(type) ? "base64" : "utf8")];
}

/** As display-1.png, display-2.html and so on, passing over any number that one of the run's own files has. */
export function displayFiles(displays: readonly Display[], ownPaths: readonly string[]): Record<string, Uint8Array> {
  const taken = new Set(ownPaths.map((path) => path.toLowerCase().replace(/[./].*/s, "")));
  const files: Record<string, Uint8Array> = {};
  let number = 0;
  for (const [extension, bytes] of displays.map(fileOf)) {
    do number++;
    while (taken.has(`display-${number}`));
    files[`display-${number}.${extension}`] = bytes;
  }
  return files;
}
