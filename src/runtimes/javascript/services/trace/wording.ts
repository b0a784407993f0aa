import type { Place } from "./excerpt.ts";
import { callColumn, calleeBefore } from "./expression.ts";

export interface Reworded {
  readonly message: string;
  /** Set when V8 throws another class of error. */
  readonly name?: "RangeError" | "TypeError" | "SyntaxError";
}

/** People search the web for these messages, and programs test for them, so they should read as V8's do. */
const MESSAGES: readonly (readonly [engine: RegExp, v8: string, name?: Reworded["name"]])[] = [
  [/^stack overflow$/, "Maximum call stack size exceeded", "RangeError"],
  [/^out of memory( in regexp execution)?$/, "Out of memory", "RangeError"],
  [/^(string too long|invalid string length)$/, "Invalid string length", "RangeError"],
  [/^cannot read property '(.*)' of (undefined|null)$/s, "Cannot read properties of $2 (reading '$1')"],
  [/^cannot read property of (undefined|null)$/, "Cannot read properties of $1"],
  [/^cannot set property '(.*)' of (undefined|null)$/s, "Cannot set properties of $2 (setting '$1')"],
  [/^'(Atomics|WebAssembly)' is not defined$/, "$1 is not available in this sandbox"],
  [/^'(.*)' is not defined$/s, "$1 is not defined"],
  [/^lexical variable is not initialized$/, "Cannot access a variable before initialization"],
  [
    /^this is not initialized$/,
    "Must call super constructor in derived class before accessing 'this' or returning from derived constructor",
  ],
  [/^(.*) is not initialized$/s, "Cannot access '$1' before initialization"],
  [/^'this' can be initialized only once$/, "Super constructor may only be called once"],
  [/^invalid array length$/, "Invalid array length"],
  [/^(cannot convert to object|null or undefined are forbidden)$/, "Cannot convert undefined or null to object"],
  [/^circular reference$/, "Converting circular structure to JSON"],
  [/^empty array$/, "Reduce of empty array with no initial value"],
  [/^cannot convert bigint to number$/, "Cannot mix BigInt and other types, use explicit conversions"],
  [/^BigInt division by zero$/, "Division by zero"],
  [/^BigInt negative exponent$/, "Exponent must be non-negative"],
  [/^BigInt is too large( to allocate)?$/, "Maximum BigInt size exceeded"],
  [/^cannot convert symbol to (string|number)$/, "Cannot convert a Symbol value to a $1"],
  [/^toPrimitive$/, "Cannot convert object to primitive value"],
  [/^Date value is NaN$/, "Invalid time value"],
  [/^radix must be between 2 and 36$/, "toString() radix must be between 2 and 36"],
  [/^object is not extensible$/, "Cannot add property, object is not extensible"],
  [/^invalid 'instanceof' right operand$/, "Right-hand side of 'instanceof' is not callable"],
  [/^invalid value used as WeakMap key$/, "Invalid value used as weak map key"],
  [/^(malformed UTF-8|expecting hex digit|invalid character|expecting surrogate pair)$/, "URI malformed"],
  [/^(invalid redefinition of .*|redeclaration of .*)$/s, "Identifier has already been declared"],
  [/^unexpected token in expression: ''$/, "Unexpected end of input"],
  [/^unexpected token in expression: '(.*)'$/s, "Unexpected token '$1'"],
  [/^unsupported keyword: (.*)$/, "Unexpected token '$1'"],
  [/^class constructors must be invoked with 'new'$/, "Class constructor cannot be invoked without 'new'"],
  [/^unexpected end of string$/, "Invalid or unexpected token"],
  [
    /^Could not find export '(.*)' in module '(?:sandglass:)?([^?]*).*'$/s,
    "The requested module '$2' does not provide an export named '$1'",
  ],
];

const CHAIN = String.raw`[\w$]+(?:\.[\w$]+)*`;
/** What a `for…of`, a spread or an array pattern takes its items from. */
const ITERATED = new RegExp(String.raw`(?:\bof\s+|\.\.\.|\]\s*=\s*)(${CHAIN})(?![\w$.(\[])`, "g");

function readOnly(name: string, source: string): string {
  const assigned = String.raw`(?<![\w$.]|(?:const|let|var)\s+)${name.replace(/\W/g, "\\$&")}`;
  const isVariable = new RegExp(
    String.raw`${assigned}\s*([-+*/%&|^?<>]*=(?![=>])|\+\+|--)|(\+\+|--)${assigned}\b`,
  ).test(source);
  return isVariable
    ? "Assignment to constant variable."
    : `Cannot assign to read only property '${name}' of object '#<Object>'`;
}

/** Messages in which V8 names something that only the line of source can tell. */
function fromSource(message: string, source: string, index: number): string | undefined {
  const callee = calleeBefore(source, index);
  if (callee && /^not a function$|not a constructor$/.test(message)) {
    return `${callee} is not a ${source.startsWith("new", callColumn(source, index + 1) - 1) ? "constructor" : "function"}`;
  }
  if (/^value is not iterable$|^cannot read property 'Symbol.iterator'/.test(message)) {
    const [only, another] = source.matchAll(ITERATED);
    return only && !another ? `${only[1]} is not iterable` : "value is not iterable";
  }
  const [, property] = /^'(.*)' is read-only$/s.exec(message) ?? [];
  if (property) return readOnly(property, source);
  if (message === "expecting '('" && /\bimport\s*$/.test(source.slice(0, index).slice(-20)))
    return "Cannot use import statement outside a module";
  if (!/^(invalid redefinition|redeclaration) of /.test(message)) return undefined;
  const [, name] = /([\w$]+)\s*$/.exec(source.slice(0, index).slice(-100)) ?? [];
  const [next] = /^[\w$]+/.exec(source.slice(index)) ?? [];
  return (next ?? name) && `Identifier '${next ?? name}' has already been declared`;
}

/** `place` is the innermost line of the user's code, and `isDirect` says that no built-in was running inside it. */
export function reword(
  name: string,
  message: string,
  place: Place | undefined,
  isDirect: boolean,
): Reworded | undefined {
  const specific = fromSource(message, (isDirect && place?.source) || "", (place?.column ?? 1) - 1);
  if (specific) return { message: specific };
  const [engine, v8, v8Name] = MESSAGES.find(([pattern]) => pattern.test(message)) ?? [];
  if (engine && v8) return { message: message.replace(engine, v8), name: v8Name };
  return name === "InternalError" ? { message, name: "RangeError" } : undefined;
}
