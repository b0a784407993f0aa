import { isPlainPath } from "../code/paths.ts";
import { asText, fromBase64, toBase64 } from "../ui/text.ts";
import type { RunSettings } from "./catalog.ts";
import type { Seed } from "./open.ts";

// docs/formats.md describes the format.

export interface Shared extends Seed {
  readonly files: Record<string, Uint8Array>;
}

export const LINK_PREFIX = "#files=";
export const MAX_SHARED_BYTES = 2 ** 22;
/** JSON may spell a byte with six. */
const MAX_JSON_BYTES = 8 * MAX_SHARED_BYTES;
const LONGEST_NAME = 60;
const MAX_MODE = 0o7777;
/** Version 1 is the same, less `modes`, `links`, `folders` and `settings`. */
const VERSION = 2;

/** Gives up as soon as there is too much, since a short link can unpack to gigabytes. */
function transformed(input: BlobPart, transform: CompressionStream | DecompressionStream): Response {
  let size = 0;
  const capped = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, controller): void {
      size += piece.length;
      if (size > MAX_JSON_BYTES) throw new Error("It is too large.");
      controller.enqueue(piece);
    },
  });
  return new Response(new Blob([input]).stream().pipeThrough(transform).pipeThrough(capped));
}

/** The fragment of a link that carries this project. A browser never sends a fragment to the server. */
export async function toFragment({ files, ...rest }: Shared): Promise<string> {
  const entries = Object.entries(files).map(([path, bytes]) => [path, asText(bytes) ?? { base64: toBase64(bytes) }]);
  const json = JSON.stringify({ version: VERSION, ...rest, files: Object.fromEntries(entries) });
  const packed = new Uint8Array(await transformed(json, new CompressionStream("deflate")).arrayBuffer());
  return LINK_PREFIX + toBase64(packed).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function demand(condition: boolean): void {
  if (!condition) throw new Error("Its form is unknown.");
}

const textOrNothing = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

function contentOf(content: string | { base64: string }): Uint8Array {
  return typeof content === "string" ? new TextEncoder().encode(content) : fromBase64(content.base64);
}

/** Anyone can make a link, so only what is known is taken from it. The gauges check the limits' values. */
function settingsIn({ main, input, limits, pythonPackages, installs }: Record<string, unknown>): RunSettings {
  const texts = Object.entries(limits ?? {}).filter(([, value]) => typeof value === "string");
  return {
    main: textOrNothing(main),
    input: textOrNothing(input),
    limits: Object.fromEntries(texts),
    pythonPackages: pythonPackages === true,
    installs: installs === true,
  };
}

/** Everything must land in the project: by its own path, and not by way of a symbolic link. */
function checkEntries({ files, modes = {}, links = {}, folders = [] }: Shared): void {
  demand(Array.isArray(folders) && Object.values(links).every((target) => typeof target === "string"));
  for (const path of [...Object.keys(files), ...Object.keys(links), ...folders]) {
    demand(isPlainPath(path));
    for (const { index } of path.matchAll(/\//g)) demand(!Object.hasOwn(links, path.slice(0, index)));
  }
  for (const [path, mode] of Object.entries(modes)) demand(Object.hasOwn(files, path) && mode === (mode & MAX_MODE));
}

export async function fromFragment(fragment: string): Promise<Shared> {
  let problem = "is damaged or cut short. Ask for it again, or for an exported snapshot";
  try {
    const packed = fromBase64(fragment.slice(LINK_PREFIX.length).replaceAll("-", "+").replaceAll("_", "/"));
    const json = await transformed(packed, new DecompressionStream("deflate")).json();
    const { version, name, open, files, modes, links, folders, settings } = json;
    if (version > VERSION) problem = "was made by a newer playground. Close this one's tabs and open it again";
    demand([1, VERSION].includes(version) && typeof files === "object");
    const shared = {
      name: textOrNothing(name)?.slice(0, LONGEST_NAME) ?? "",
      open: textOrNothing(open),
      files: Object.fromEntries(Object.keys(files).map((path) => [path, contentOf(files[path])])),
      modes,
      links,
      folders,
      settings: settings ? settingsIn(settings) : undefined,
    };
    checkEntries(shared);
    return shared;
  } catch (cause) {
    throw new Error(`This link ${problem}.`, { cause });
  }
}
