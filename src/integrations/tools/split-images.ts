import type { Picture, Shown } from "./types.ts";

/** A tool's result as a model should get it: the images as images, and JSON that only names them. */
export function splitImages<Result extends object>(result: Result): { json: Result; images: Picture[] } {
  const { images = [] } = result as Shown;
  const named = images.map(({ base64: _base64, ...rest }) => rest);
  return { json: images.length > 0 ? { ...result, images: named } : result, images };
}
