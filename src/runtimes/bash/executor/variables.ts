import { concatenate } from "../../../programs/kit/text.ts";
import type { Process } from "../../../worker/syscalls.ts";
import { evaluate } from "./arithmetic.ts";
import { type Key, ShellArray } from "./array.ts";
import { ShellError } from "./errors.ts";
import { Scopes, type Value, type Variable } from "./scopes.ts";
import { compacted } from "./storage.ts";

/** What variables need of their shell. */
export interface VariableHost {
  readonly process: Process;
  readonly options: ReadonlySet<string>;
  compute(name: string): Value;
  /** Expands a subscript that was held as text, such as the `$key` in a reference to `map[$key]`. */
  expandSubscript(subscript: string): string;
  /** Reports a mistake that ends nothing. */
  complain(message: string): void;
  /** Told of each assignment to a scalar. */
  onAssign(name: string, value: string): void;
}

const MAX_REFERENCES = 8;

const invalidName = (name: string): ShellError => new ShellError(`\`${name}': not a valid identifier`);

/** Takes `name[subscript]` apart. */
export function splitReference(text: string): [name: string, subscript: string | undefined] {
  const open = text.endsWith("]") ? text.indexOf("[") : -1;
  return open < 0 ? [text, undefined] : [text.slice(0, open), text.slice(open + 1, -1)];
}

export const isReference = (text: string): boolean => /^[A-Za-z_]\w*(\[.+\])?$/s.test(text);

const scalarOf = (value: Value): string | undefined =>
  value instanceof ShellArray ? value.get(value.firstKey) : value;

/** Variables by bash's rules: attributes, arrays and name references. */
export class Variables extends Scopes {
  readonly host: VariableHost;

  constructor(host: VariableHost, parent?: Variables) {
    super(host.process, parent);
    this.host = host;
  }

  /** The variable itself, even if it is a name reference. */
  find(name: string): Variable | undefined {
    const variable = this.stored(name);
    if (!variable?.isComputed) return variable;
    const value = this.host.compute(name);
    return { value, flags: (value instanceof ShellArray ? "a" : "") + variable.flags };
  }

  /** The value that programs get, if they get one. */
  exported(name: string): string | undefined {
    const variable = this.exportedVariable(name);
    const value = variable?.isComputed ? this.host.compute(name) : variable?.value;
    return typeof value === "string" ? value : undefined;
  }

  /** What a name finally refers to, which may have a subscript. */
  resolve(name: string): string {
    let target = name;
    for (let count = 0; count <= MAX_REFERENCES; count++) {
      const variable = this.stored(target);
      if (!variable?.flags.includes("n") || typeof variable.value !== "string") return target;
      target = variable.value;
    }
    throw new ShellError(`warning: ${name}: circular name reference`);
  }

  /** Follows name references. */
  lookup(name: string): Variable | undefined {
    const variable = this.find(name);
    if (!variable?.flags.includes("n")) return variable;
    const [target, subscript] = splitReference(this.resolve(name));
    if (subscript === undefined) return this.find(target);
    // A reference to all of an array is a list, which only an expansion can give.
    if (subscript === "@" || subscript === "*") return undefined;
    return { value: this.element(target, this.host.expandSubscript(subscript)), flags: "" };
  }

  get(name: string): string | undefined {
    return scalarOf(this.lookup(name)?.value);
  }

  /** The key that a subscript means, once it has been expanded. */
  keyOf(name: string, subscript: string): Key {
    const variable = this.lookup(name);
    if (variable?.flags.includes("A")) return subscript;
    const index = Number(evaluate(this, subscript));
    const value = variable?.value;
    return index >= 0 ? index : index + (value instanceof ShellArray ? value.end : 0);
  }

  at(name: string, key: Key): string | undefined {
    const value = this.lookup(name)?.value;
    return value instanceof ShellArray ? value.get(key) : key === 0 ? value : undefined;
  }

  element(name: string, subscript: string): string | undefined {
    return this.at(name, this.keyOf(name, subscript));
  }

  set(name: string, text: string, key?: Key, appends = false, isGlobal = false): void {
    const variable = this.stored(name, isGlobal);
    if (variable?.flags.includes("n") && variable.value !== undefined) {
      const [target, subscript] = splitReference(this.resolve(name));
      if (subscript !== undefined && key !== undefined) throw invalidName(this.resolve(name));
      const place = subscript === undefined ? key : this.keyOf(target, this.host.expandSubscript(subscript));
      this.set(target, text, place, appends);
      return;
    }
    // An assignment to a name reference that refers to nothing yet says what it refers to.
    if (variable?.flags.includes("n") && (key !== undefined || !isReference(text)))
      throw invalidName(key === undefined ? text : "");
    this.checkWritable(name, variable);
    const flags = variable?.flags ?? "";
    const place = key ?? (flags.includes("A") ? "0" : flags.includes("a") ? 0 : undefined);
    if (place === "" || (typeof place === "number" && (place < 0 || place > Number.MAX_SAFE_INTEGER))) {
      throw new ShellError(`${name}[${place}]: bad array subscript`);
    }
    const current = variable?.value;
    const old = current instanceof ShellArray ? current.get(place as Key) : place ? "" : current;
    const value = compacted(this.convert(flags, text, (appends && old) || ""), old);
    this.process.charge(text.length >> 4);
    if (place === undefined) this.host.onAssign(name, value);
    if (variable?.isComputed) return;
    const change = (stored: Variable): void => {
      if (place !== undefined) arrayIn(stored).set(place, value);
      else stored.value = value;
      if (this.host.options.has("allexport") && !stored.flags.includes("x")) stored.flags += "x";
    };
    this.update(name, change, isGlobal);
  }

  /** The variable that an assignment of a whole array goes to. */
  arrayTarget(name: string, isGlobal = false): string {
    const target = this.resolve(name);
    if (target.endsWith("]")) throw invalidName(target);
    this.checkWritable(target, this.stored(target, isGlobal));
    return target;
  }

  /** Replaces the whole of an indexed array. */
  setArray(name: string, values: readonly string[]): void {
    const target = this.arrayTarget(name);
    this.update(target, (variable) => {
      variable.flags = `${variable.flags.replace(/[aAn]/g, "")}a`;
      variable.value = new ShellArray(false, values);
    });
  }

  checkWritable(name: string, variable: Variable | undefined): void {
    if (variable?.flags.includes("r")) throw new ShellError(`${name}: readonly variable`);
  }

  /** What a variable with these attributes holds, once `text` has been added to `old`. */
  convert(flags: string, text: string, old: string): string {
    if (flags === "") return concatenate(old, text);
    if (flags.includes("i")) return String(BigInt.asIntN(64, evaluate(this, old) + evaluate(this, text)));
    return old + (flags.includes("l") ? text.toLowerCase() : flags.includes("u") ? text.toUpperCase() : text);
  }
}

/** A variable's array. A scalar becomes the first item of a new one. */
export function arrayIn(variable: Variable): ShellArray {
  const { value, flags } = variable;
  if (value instanceof ShellArray) return value;
  // An array cannot be a name reference.
  variable.flags = flags.replace("n", "") + (/[aA]/.test(flags) ? "" : "a");
  variable.value = new ShellArray(flags.includes("A"), value === undefined ? [] : [value]);
  return variable.value;
}
