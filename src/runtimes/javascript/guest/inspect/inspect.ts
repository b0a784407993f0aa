import type { InspectOptions } from "node:util";
import { natives } from "../core/natives.ts";
import { validateObject } from "../core/validate.ts";
import { isObjectLike } from "../util/types.ts";
import { printProperty } from "./entries.ts";
import { arrangeInRows, joinOutline, type Outline } from "./layout.ts";
import { BUILT_IN_CLASSES, type Identity, identify, title } from "./names.ts";
import {
  CUSTOM_INSPECT,
  colors,
  defaultOptions,
  type Options,
  type Printer,
  styles,
  withColor,
  withoutColor,
} from "./options.ts";
import { printPrimitive } from "./primitives.ts";
import { type Shape, shapeOf } from "./shapes.ts";

class Inspection implements Printer {
  readonly options: Options;
  readonly stylize: Printer["stylize"];
  indent = 0;
  readonly #ancestors: object[] = [];
  /** Objects that turned out to contain themselves, in the order of their `<ref *n>` marks. */
  readonly #circular: object[] = [];
  /** The level of the object that was opened last, which tells how deep the current one's last branch goes. */
  #lastOpenedLevel = 0;

  constructor(options: Options & Partial<Pick<Printer, "stylize">>) {
    this.options = options;
    this.stylize = options.colors ? withColor : (options.stylize ?? withoutColor);
  }

  print(value: unknown, level: number, shift = 0): string {
    this.indent += shift;
    const text = isObjectLike(value) ? this.#printReference(value, level) : printPrimitive(this, value);
    this.indent -= shift;
    return text;
  }

  #isTooDeep(level: number): boolean {
    return level > (this.options.depth ?? Infinity);
  }

  #printReference(outer: object, level: number): string {
    let value = outer;
    let kind = natives.classOf(value);
    while (kind === "Proxy") {
      if (this.options.showProxy) return this.#printProxy(value, level);
      try {
        Array.isArray(value);
      } catch {
        return this.stylize("<Revoked Proxy>", "special");
      }
      value = natives.proxyTarget(value);
      kind = natives.classOf(value);
    }
    const custom = this.options.customInspect ? this.#printCustom(value, outer, level) : undefined;
    if (custom !== undefined) return custom;
    if (!this.#ancestors.includes(value)) return this.#printObject(value, kind, level);
    if (!this.#circular.includes(value)) this.#circular.push(value);
    return this.stylize(`[Circular *${this.#circular.indexOf(value) + 1}]`, "special");
  }

  #printProxy(proxy: object, level: number): string {
    if (this.#isTooDeep(level)) return this.stylize("Proxy [Array]", "special");
    const entries = [natives.proxyTarget(proxy), natives.proxyHandler(proxy)].map((part: object): string =>
      this.print(part, level + 1, 2),
    );
    return this.#join({ base: "", open: "Proxy [", close: "]", entries }, level);
  }

  #printCustom(value: object, receiver: object, level: number): string | undefined {
    const method = (value as Record<symbol, unknown>)[CUSTOM_INSPECT];
    if (typeof method !== "function" || method === inspect || value.constructor?.prototype === value) return undefined;
    const depth = this.options.depth === null ? null : this.options.depth - level;
    const result: unknown = method.call(receiver, depth, { stylize: this.stylize, ...this.options }, inspect);
    if (result === receiver) return undefined;
    return typeof result === "string"
      ? result.replaceAll("\n", `\n${" ".repeat(this.indent)}`)
      : this.print(result, level);
  }

  #printObject(value: object, kind: string, level: number): string {
    const identity = identify(this, value, level);
    const shape = shapeOf(this, value, kind, identity);
    const isList = shape.open.endsWith("[");
    const close = isList ? "]" : "}";
    const inherited = this.options.showHidden && !this.#isTooDeep(level) ? this.#inheritedEntries(value, level) : [];
    if (shape.keys.length === 0 && !shape.contents && inherited.length === 0) {
      if (shape.base === undefined) return shape.open + close;
      return shape.style ? this.stylize(shape.base, shape.style) : shape.base;
    }
    if (this.#isTooDeep(level)) return this.#abbreviate(shape, kind, identity);

    this.#ancestors.push(value);
    this.#lastOpenedLevel = level;
    const entries = this.#entriesOf(value, shape, isList, level + 1).concat(inherited);
    this.#ancestors.pop();

    const outline = { base: shape.base ?? "", open: shape.open, close, entries };
    if (this.#circular.includes(value)) {
      const mark = this.stylize(`<ref *${this.#circular.indexOf(value) + 1}>`, "special");
      if (this.options.compact === true) outline.open = `${mark} ${outline.open}`;
      else outline.base = outline.base ? `${mark} ${outline.base}` : mark;
    }
    return this.#join(outline, level, isList ? (value as unknown[]) : undefined);
  }

  #abbreviate(shape: Shape, kind: string, identity: Identity): string {
    if (kind === "RegExp") return this.stylize(shape.base as string, "regexp");
    const name = title(identity, kind);
    return this.stylize(identity.className === null ? name : `[${name}]`, "special");
  }

  #entriesOf(value: object, shape: Shape, isList: boolean, level: number): string[] {
    const contents = shape.contents?.(level) ?? [];
    const properties: string[] = [];
    for (const key of shape.keys) properties.push(printProperty(this, value, key, level, isList));
    const { sorted } = this.options;
    if (!sorted) return contents.concat(properties);
    const order = sorted === true ? undefined : sorted;
    return isList ? contents.concat(properties.sort(order)) : contents.concat(properties).sort(order);
  }

  /** With `showHidden`, the accessors and data of the program's own prototypes show too. */
  #inheritedEntries(value: object, level: number): string[] {
    const entries: string[] = [];
    const shadowed = new Set<PropertyKey>(["constructor"]);
    let owner = Object.getPrototypeOf(value);
    for (let steps = 0; owner && steps < 3; steps++, owner = Object.getPrototypeOf(owner)) {
      if (Object.hasOwn(owner, "constructor") && BUILT_IN_CLASSES.has(owner.constructor?.name)) break;
      if (typeof value === "function") break;
      for (const key of Reflect.ownKeys(owner)) {
        const slot = Object.getOwnPropertyDescriptor(owner, key) as PropertyDescriptor;
        if (shadowed.has(key) || Object.hasOwn(value, key) || typeof slot.value === "function") continue;
        shadowed.add(key);
        this.#ancestors.push(value);
        const entry = printProperty(this, value, key, level + 1, false, slot);
        this.#ancestors.pop();
        entries.push(this.options.colors ? `\x1b[2m${entry}\x1b[22m` : entry);
      }
    }
    return entries;
  }

  #join(outline: Outline, level: number, items?: unknown[]): string {
    const { compact } = this.options;
    if (typeof compact !== "number" || compact < 1) return joinOutline(this, outline, false);
    const count = outline.entries.length;
    if (items && count > 6) outline.entries = arrangeInRows(this, outline.entries, items);
    return joinOutline(this, outline, outline.entries.length === count && this.#lastOpenedLevel - level < compact);
  }
}

/** Also takes the old positional form: `showHidden, depth, colors`. */
export function inspect(value: unknown, given?: InspectOptions | boolean, ...legacy: unknown[]): string {
  const options = { ...defaultOptions };
  if (legacy[0] !== undefined) options.depth = legacy[0] as number;
  if (legacy[1] !== undefined) options.colors = legacy[1] as boolean;
  Object.assign(options, typeof given === "boolean" ? { showHidden: given } : given);
  options.maxArrayLength ??= Infinity;
  options.maxStringLength ??= Infinity;
  return new Inspection(options).print(value, 0);
}

Object.assign(inspect, { custom: CUSTOM_INSPECT, colors, styles });
Object.defineProperty(inspect, "defaultOptions", {
  get: (): Options => defaultOptions,
  set(options: unknown): void {
    validateObject(options, "options");
    Object.assign(defaultOptions, options);
  },
});
