import { isPlainPath } from "../code/paths.ts";
import { asText, fromBase64, toBase64 } from "../ui/text.ts";

export interface Shared {
  readonly name: string;
  readonly open?: string;
  readonly files: Record<string, Uint8Array>;
}

export const LINK_PREFIX = "#files=";
export const MAX_SHARED_BYTES = 2 ** 22;
/** JSON may spell a byte with six. */
const MAX_JSON_BYTES = 8 * MAX_SHARED_BYTES;
const LONGEST_NAME = 60;
const VERSION = 1;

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

/** The fragment of a link that carries these files. A browser never sends a fragment to the server. */
export async function toFragment({ name, open, files }: Shared): Promise<string> {
  const entries = Object.entries(files).map(([path, bytes]) => [path, asText(bytes) ?? { base64: toBase64(bytes) }]);
  const json = JSON.stringify({ version: VERSION, name, open, files: Object.fromEntries(entries) });
  const packed = new Uint8Array(await transformed(json, new CompressionStream("deflate")).arrayBuffer());
  return LINK_PREFIX + toBase64(packed).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function contentOf(path: string, content: string | { base64: string }): [string, Uint8Array] {
  if (!isPlainPath(path)) throw new Error("A path leads out of the project.");
  return [path, typeof content === "string" ? new TextEncoder().encode(content) : fromBase64(content.base64)];
}

export async function fromFragment(fragment: string): Promise<Shared> {
  let problem = "is damaged or cut short. Ask for it again, or for an exported snapshot";
  try {
    const packed = fromBase64(fragment.slice(LINK_PREFIX.length).replaceAll("-", "+").replaceAll("_", "/"));
    const { version, name, open, files } = await transformed(packed, new DecompressionStream("deflate")).json();
    if (version > VERSION) problem = "was made by a newer playground. Close this one's tabs and open it again";
    if (version !== VERSION || typeof files !== "object") throw new Error("Its form is unknown.");
    return {
      name: typeof name === "string" ? name.slice(0, LONGEST_NAME) : "",
      open: typeof open === "string" ? open : undefined,
      files: Object.fromEntries(Object.keys(files).map((path) => contentOf(path, files[path]))),
    };
  } catch (cause) {
    throw new Error(`This link ${problem}.`, { cause });
  }
}
