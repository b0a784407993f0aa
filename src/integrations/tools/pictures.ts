import type { Display, RunResult, Sandbox } from "sandglass";
import { base64 } from "../../protocol/base64.ts";
import { pictureTypeOf } from "../../protocol/pictures.ts";
import { clip } from "../clip.ts";
import { fitting } from "./output.ts";
import type { Picture, Shown } from "./types.ts";

/** Providers refuse a request that has a larger one, and then every later request of that conversation. */
export const MAX_PICTURE_BYTES: number = 3 * 2 ** 20;
const MAX_PICTURE_SIDE = 8000;
const MAX_SVG_CHARACTERS = 2 ** 21;
const PICTURE_NAME = /\.(png|jpe?g|gif|webp)$/i;
const PICTURE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** Undefined for what a model could not see. A mask would only break a picture, so also for one that holds a secret. */
export function pictureOf(box: Sandbox, bytes: Uint8Array): Picture | undefined {
  const mimeType = bytes.length > 24 && bytes.length <= MAX_PICTURE_BYTES ? pictureTypeOf(bytes) : undefined;
  if (!mimeType || !PICTURE_TYPES.includes(mimeType)) return undefined;
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  if (mimeType === "image/png" && Math.max(view.getUint32(16), view.getUint32(20)) > MAX_PICTURE_SIDE) return undefined;
  const text = new TextDecoder().decode(bytes);
  return box.mask(text) === text ? { mimeType, base64: base64.encode(bytes) } : undefined;
}

const isTurtle = (svg = ""): boolean =>
  svg.length <= MAX_SVG_CHARACTERS && svg.slice(0, 200).includes('"turtle-screen"');
const mayBePicture = ({ data }: Display): boolean =>
  isTurtle(data["image/svg+xml"]) || PICTURE_TYPES.some((type) => type in data);

async function bytesOf({ data }: Display): Promise<Uint8Array | undefined> {
  const encoded = PICTURE_TYPES.map((type) => data[type]).find(Boolean);
  if (encoded === undefined) return (await import("./turtle-png.ts")).turtlePng(data["image/svg+xml"] ?? "");
  try {
    return base64.decode(encoded.replace(/\s/g, ""));
  } catch {
    return undefined;
  }
}

/** What a model can read of a display. A picture of a turtle's lacks the drawing's words, so they are given here. */
function textOf({ data }: Display, isSeen: boolean): string | undefined {
  const svg = data["image/svg+xml"];
  if (isSeen) {
    const words = isTurtle(svg) ? Array.from(svg?.matchAll(/>([^<>]+)<\/text>/g) ?? [], ([, text]) => text) : [];
    return words.length > 0 ? `The drawing also has this text: ${words.join(" | ")}` : undefined;
  }
  // Such as "<Table object at 0x1>", which says nothing.
  const plain = /^<[^\n]*>$/.test(data["text/plain"] ?? "") ? undefined : data["text/plain"];
  return (
    svg ??
    plain ??
    data["text/markdown"] ??
    data["text/html"] ??
    data["application/json"] ??
    data["text/plain"] ??
    "(a picture)"
  );
}

/** A run's displays, and the pictures that it wrote. The last `maxImages` are images, since those tend to be its result. */
export async function shownBy(
  box: Sandbox,
  { displays, artifacts }: RunResult,
  cap: number,
  maxImages: number,
): Promise<Shown> {
  const paths = Object.keys(artifacts).filter((path) => PICTURE_NAME.test(path));
  const candidates = [...paths, ...displays.filter(mayBePicture)];
  const images: Picture[] = [];
  const seen = new Set<Display | string>();
  for (const source of candidates.slice(Math.max(0, candidates.length - maxImages))) {
    const isFile = typeof source === "string";
    const bytes = isFile ? artifacts[source] : await bytesOf(source);
    const picture = bytes && pictureOf(box, bytes);
    if (!picture) continue;
    seen.add(source);
    images.push(isFile ? { ...picture, path: box.mask(source) } : picture);
  }
  const all = displays.flatMap((display) => textOf(display, seen.has(display)) ?? []);
  const texts = fitting(all, cap / 2, (text) => clip(text, cap / 4));
  const displaysLeftOut = all.length - texts.length;
  const imagesLeftOut = maxImages > 0 ? candidates.length - images.length : 0;
  return {
    ...(images.length > 0 && { images }),
    ...(imagesLeftOut > 0 && { imagesLeftOut }),
    ...(texts.length > 0 && { displays: texts }),
    ...(displaysLeftOut > 0 && { displaysLeftOut }),
  };
}
