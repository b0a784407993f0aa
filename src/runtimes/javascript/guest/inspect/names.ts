import { kindOf } from "../util/types.ts";
import type { Printer } from "./options.ts";

/** The names of the language's own classes: at boot, this runs before any other global is defined. */
export const BUILT_IN_CLASSES = new Set([
  ...Object.getOwnPropertyNames(globalThis).filter((name: string): boolean => /^[A-Z]/.test(name)),
  "TypedArray",
  "AsyncFunction",
  "GeneratorFunction",
  "AsyncGeneratorFunction",
]);

/** What an object calls itself. `className` is null when it has no prototype. */
export interface Identity {
  className: string | null;
  tag: string;
}

function isInstance(value: object, candidate: unknown): candidate is { name: string } {
  try {
    return typeof candidate === "function" && candidate.name !== "" && value instanceof candidate;
  } catch {
    return false;
  }
}

function classNameOf(printer: Printer, value: object, level: number): string | null {
  for (let owner = value; owner; owner = Object.getPrototypeOf(owner)) {
    const candidate: unknown = Object.getOwnPropertyDescriptor(owner, "constructor")?.value;
    if (isInstance(value, candidate)) return String(candidate.name);
  }
  const prototype: object | null = Object.getPrototypeOf(value);
  if (!prototype) return null;
  if (level > (printer.options.depth ?? Infinity)) return `${kindOf(value)} <Complex prototype>`;
  const parent = classNameOf(printer, prototype, level + 1);
  const isEmpty = parent === null && Object.keys(prototype).length === 0;
  return `${kindOf(value)} <${parent ?? `[Object: null prototype]${isEmpty ? " {}" : ""}`}>`;
}

export function identify(printer: Printer, value: object, level: number): Identity {
  const className = classNameOf(printer, value, level);
  const tag: unknown = (value as Record<symbol, unknown>)[Symbol.toStringTag];
  if (typeof tag !== "string" || tag === className) return { className, tag: "" };
  const own = Object.getOwnPropertyDescriptor(value, Symbol.toStringTag);
  const isListed = own !== undefined && (own.enumerable || printer.options.showHidden);
  return { className, tag: isListed ? "" : tag };
}

/** As in "Map(2)", "Queue(2) [Map]" or "[Object: null prototype]". */
export function title({ className, tag }: Identity, kind: string, size = ""): string {
  const name = className === null ? `[${kind}${size}: null prototype]` : className + size;
  return tag && tag !== (className ?? kind) ? `${name} [${tag}]` : name;
}

function isClass(value: { name: string }): boolean {
  const source = Function.prototype.toString.call(value);
  if (/^function [\w$]*\(\) {\s+\[native code]/.test(source)) {
    // This library's classes have no source, but like the language's own they have a fixed prototype.
    return Object.getOwnPropertyDescriptor(value, "prototype")?.writable === false && !BUILT_IN_CLASSES.has(value.name);
  }
  if (!source.startsWith("class") || !source.endsWith("}")) return false;
  // A method may be called "class" or "classify", but a class's name is never followed by "(".
  return /^class(?:\s*[{/]|\s+[^\s(])/.test(source);
}

export function functionTitle(value: object, { className, tag }: Identity): string {
  const { name } = value as { name: unknown };
  const suffix = tag ? ` [${tag}]` : "";
  if (isClass(value as { name: string })) {
    const parent: unknown = className === null ? "[null prototype]" : Object.getPrototypeOf(value).name;
    const kind = className === null || className === "Function" ? "" : ` [${className}]`;
    const ownName = (Object.hasOwn(value, "name") && name) || "(anonymous)";
    return `[class ${String(ownName)}${kind}${suffix}${parent ? ` extends ${parent}` : ""}]`;
  }
  const kind = kindOf(value).endsWith("Function") ? kindOf(value) : "Function";
  const label = `${className === null ? " (null prototype)" : ""}${name === "" ? " (anonymous)" : `: ${String(name)}`}`;
  return `[${kind}${label}]${className === null || className === kind ? "" : ` ${className}`}${suffix}`;
}
