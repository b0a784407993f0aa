import colourNames from "color-name";
import { encode } from "fast-png";
import { type Point, Raster, type Rgb, SAMPLES } from "./raster.ts";

// No model takes SVG as a picture, and Node has nothing that draws one. A turtle's has only lines, polygons and
// circles, in the form that docs/turtle.md describes, so those are drawn here. Text and sprites are not.

const MAX_SIDE = 1000;
const TAG = /<(\/?\w+)([^<>]*)>/g;
const ATTRIBUTE = / ([\w-]{1,20})="([^"]*)"/g;

function colourOf(name = ""): Rgb | undefined {
  if (Object.hasOwn(colourNames, name)) return colourNames[name as keyof typeof colourNames];
  const value = /^#[\da-f]{6}$/.test(name) ? Number.parseInt(name.slice(1), 16) : undefined;
  return value === undefined ? undefined : [value >> 16, (value >> 8) & 255, value & 255];
}

const numbersIn = (text = ""): number[] => text.match(/-?[\d.]+/g)?.map(Number) ?? [];

function* tagsOf(svg: string): Generator<[name: string, attributes: Record<string, string | undefined>]> {
  for (const [, name = "", rest = ""] of svg.matchAll(TAG)) {
    yield [name, Object.fromEntries(Array.from(rest.matchAll(ATTRIBUTE), ([, key, value]) => [key, value]))];
  }
}

/** Undefined if the SVG is not a turtle's, or would take too long. */
export function turtlePng(svg: string): Uint8Array | undefined {
  const [root] = tagsOf(svg);
  const [left = 0, top = 0, viewWidth = 0, viewHeight = 0] = numbersIn(root?.[1].viewBox);
  const zoom = Math.min(1, MAX_SIDE / Math.max(viewWidth, viewHeight));
  const [width, height] = [Math.round(viewWidth * zoom), Math.round(viewHeight * zoom)];
  if (root?.[1].class !== "turtle-screen" || !(width > 0 && height > 0)) return undefined;
  const raster = new Raster(width, height);
  const scale = zoom * SAMPLES;
  // Those of the turtle or the stamp that is being read.
  let [offsetX = 0, offsetY = 0]: number[] = [];
  let outline = "1";
  const pointsOf = (numbers: number[]): Point[] =>
    numbers.flatMap((x, at): Point[] =>
      at % 2 ? [] : [[(x + offsetX - left) * scale, ((numbers[at + 1] ?? 0) + offsetY - top) * scale]],
    );
  try {
    for (const [name, attributes] of tagsOf(svg)) {
      const [fill, stroke] = [colourOf(attributes.fill), colourOf(attributes.stroke)];
      const points = pointsOf(numbersIn(attributes.points ?? `${attributes.cx} ${attributes.cy}`));
      const strokeWidth = Number(attributes["stroke-width"] ?? outline) * scale;
      if (name === "g" || name === "/g") {
        [offsetX = 0, offsetY = 0] = numbersIn(attributes.transform);
        outline = attributes["stroke-width"] ?? "1";
      }
      const [right, bottom] = [left + viewWidth, top + viewHeight];
      if (name === "rect" && fill) raster.polygon(pointsOf([left, top, right, top, right, bottom, left, bottom]), fill);
      if (name === "circle" && fill && points[0]) raster.disc(points[0], Math.abs(Number(attributes.r)) * scale, fill);
      if (name === "polygon" && fill) raster.polygon(points, fill);
      if (stroke) raster.line(name === "polygon" ? [...points, ...points.slice(0, 1)] : points, strokeWidth, stroke);
    }
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
  return encode({ width, height, channels: 3, data: raster.toPixels() });
}
