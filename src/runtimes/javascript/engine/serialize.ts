import { Writer } from "../../../limits/wasm/writer.ts";
import { isInt32 } from "./value.ts";

// QuickJS's own binary form of plain data, which the engine decodes much faster than the host could build it.

const VERSION = 5;
const Code = {
  null: 1,
  undefined: 2,
  false: 3,
  true: 4,
  int: 5,
  float: 6,
  string: 7,
  object: 8,
  array: 9,
  bigInt: 10,
  typedArray: 14,
  arrayBuffer: 15,
} as const;
const UINT8_ARRAY = 2;
const NOT_RESIZABLE = 0xffffffff;

export const isWide = (text: string): boolean => /[^\0-\xff]/.test(text);

function writeString(writer: Writer, text: string): void {
  const wide = isWide(text);
  writer.unsigned(text.length * 2 + (wide ? 1 : 0));
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    writer.byte(unit);
    if (wide) writer.byte(unit >> 8);
  }
}

function writeBigInt(writer: Writer, value: bigint): void {
  const bytes: number[] = [];
  for (let rest = value; BigInt.asIntN(bytes.length * 8, value) !== value; rest >>= 8n)
    bytes.push(Number(rest & 0xffn));
  writer.byte(Code.bigInt).sized(bytes);
}

function writeValue(writer: Writer, value: unknown, names: Map<string, number>): void {
  if (value === null || value === undefined || typeof value === "boolean") writer.byte(Code[`${value}`]);
  else if (typeof value === "string") writeString(writer.byte(Code.string), value);
  else if (typeof value === "bigint") writeBigInt(writer, value);
  else if (typeof value === "number") {
    if (isInt32(value)) writer.byte(Code.int).unsigned(((value << 1) ^ (value >> 31)) >>> 0);
    else writer.byte(Code.float).bytes(new Uint8Array(Float64Array.of(value).buffer));
  } else if (value instanceof Uint8Array) {
    writer.byte(Code.typedArray).byte(UINT8_ARRAY).unsigned(value.length).unsigned(0);
    writer.byte(Code.arrayBuffer).unsigned(value.length).unsigned(NOT_RESIZABLE).bytes(value);
  } else if (Array.isArray(value)) {
    writer.byte(Code.array).unsigned(value.length);
    for (const item of value) writeValue(writer, item, names);
  } else if (typeof value === "object") {
    const entries = Object.entries(value);
    writer.byte(Code.object).unsigned(entries.length);
    for (const [name, item] of entries) {
      if (!names.has(name)) names.set(name, names.size + 1);
      writeValue(writer.unsigned((names.get(name) ?? 0) * 2), item, names);
    }
  } else throw new TypeError(`A ${typeof value} cannot be passed to a guest`);
}

/** The header, which lists the property names, and then the body. */
export function serialize(value: unknown): Uint8Array[] {
  const names = new Map<string, number>();
  const body = new Writer();
  writeValue(body, value, names);
  const header = new Writer().byte(VERSION).unsigned(names.size);
  for (const name of names.keys()) writeString(header, name);
  return [header.view(), body.view()];
}
