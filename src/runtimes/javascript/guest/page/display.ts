import { inspect } from "node:util";
import { isBase64, MAX_NAME_LENGTH, MIME_TYPE } from "../../../../protocol/exchange.ts";
import { pictureTypeOf } from "../../../../protocol/pictures.ts";
import { base64, page } from "./link.ts";

type Representations = Record<string, unknown>;

/** Deno's name for the method that gives a bundle, which plotting and table libraries implement. */
const BUNDLE_METHOD = Symbol.for("Jupyter.display");
/** Python's names. */
const METHODS = { "text/html": "_repr_html_", "image/svg+xml": "_repr_svg_", "image/png": "_repr_png_" } as const;

function contentOf(type: string, content: unknown): string {
  if (typeof content === "string") return content;
  if (content instanceof Uint8Array) return isBase64(type) ? base64.encode(content) : new TextDecoder().decode(content);
  const json = /[/+]json$/.test(type) ? JSON.stringify(content) : undefined;
  if (json === undefined) throw new TypeError(`The ${type} of a display must be a string or a Uint8Array`);
  return json;
}

/** What the value's own methods say that it looks like. */
function ownRepresentations(value: unknown): Representations | undefined {
  const methods = Object(value) as Record<string | symbol, (() => unknown) | undefined>;
  const ask = (name: string | symbol): unknown => (typeof methods[name] === "function" ? methods[name]() : undefined);
  const found = Object.entries(METHODS).map(([type, name]) => [type, ask(name)]);
  const all = [...found, ...Object.entries(ask(BUNDLE_METHOD) ?? {})].filter(
    ([, content]) => (content ?? null) !== null,
  );
  return all.length > 0 ? { "text/plain": inspect(value), ...Object.fromEntries(all) } : undefined;
}

function asJson(value: unknown): Representations {
  const isPlain = Array.isArray(value) || (Boolean(value) && Object.getPrototypeOf(value) === Object.prototype);
  try {
    return isPlain ? { "application/json": JSON.stringify(value) } : {};
  } catch {
    // It has a cycle or a bigint, and is shown as text alone.
    return {};
  }
}

function representationsOf(value: unknown): Representations {
  if (typeof value === "string") return { "text/plain": value };
  const pictureType = value instanceof Uint8Array && pictureTypeOf(value);
  if (pictureType) return { [pictureType]: value };
  const keys = typeof value === "object" && value !== null && !ArrayBuffer.isView(value) ? Object.keys(value) : [];
  const isBundle =
    keys.length > 0 && keys.every((key) => /^(text|image|application)\//.test(key) && MIME_TYPE.test(key));
  if (isBundle) return value as Representations;
  return ownRepresentations(value) ?? { "text/plain": inspect(value), ...asJson(value) };
}

function show(representations: Representations, id?: string): void {
  const entries = Object.entries(representations).map(([type, content]) => [type, contentOf(type, content)]);
  page.display(Object.fromEntries(entries), id);
}

export function display(value: unknown, options?: { id?: string }): void {
  // `values.forEach(display)` passes an index here.
  const id = options?.id;
  if (id !== undefined && (typeof id !== "string" || id.length > MAX_NAME_LENGTH)) {
    throw new TypeError(`A display's id must be a string of at most ${MAX_NAME_LENGTH} characters`);
  }
  show(representationsOf(value), id);
}

/** A cell's last value is a display only if it asks to be. */
export function displayCellValue(value: unknown): void {
  const representations = ownRepresentations(value);
  if (representations) show(representations);
}
