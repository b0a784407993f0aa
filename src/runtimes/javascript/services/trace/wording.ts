import type { Place } from "./excerpt.ts";
import { calleeBefore } from "./expression.ts";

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
  [/^unexpected end of string$/, "Invalid or unexpected token"],
  [
    /^Could not find export '(.*)' in module '(?:sandglass:)?([^?]*).*'$/s,
    "The requested module '$2' does not provide an export named '$1'",
  ],
];

/** The word at a place, or just before it. */
function wordAt({ source = "", column }: Place): string | undefined {
  return /[\w$]*$/
    .exec(source.slice(Math.max(0, column - 101), column - 1))?.[0]
    .concat(/^[\w$]*/.exec(source.slice(column - 1))?.[0] ?? "");
}

/** Messages in which V8 names something that only the source can tell. */
function fromSource(message: string, place: Place, isDirect: boolean): string | undefined {
  const { source = "", column } = place;
  const callee = isDirect ? calleeBefore(source, column - 1) : undefined;
  if (message === "not a function" && callee) return `${callee} is not a function`;
  if (/not a constructor$/.test(message) && callee) return `${callee} is not a constructor`;
  if (/^(invalid redefinition|redeclaration) of /.test(message) && wordAt(place))
    return `Identifier '${wordAt(place)}' has already been declared`;
  return undefined;
}

function readOnly(property: string, script: string): string {
  const name = property.replace(/[^\w]/g, "\\$&");
  const isProperty = new RegExp(`\\.${name}\\s*([-+*/%&|^?]*=[^=]|\\+\\+|--)|\\]\\s*[-+*/]?=[^=]`).test(script);
  return isProperty || /^\d/.test(property)
    ? `Cannot assign to read only property '${property}' of object '#<Object>'`
    : "Assignment to constant variable.";
}

/** `place` is the innermost line of the user's code, and `isDirect` says that no built-in was running inside it. */
export function reword(
  name: string,
  message: string,
  place: Place | undefined,
  isDirect: boolean,
): Reworded | undefined {
  const specific = place && fromSource(message, place, isDirect);
  if (specific) return { message: specific };
  const [, property] = /^'(.*)' is read-only$/s.exec(message) ?? [];
  if (property) return { message: readOnly(property, isDirect ? (place?.source ?? "") : `.${property} = x`) };
  const [engine, v8, v8Name] = MESSAGES.find(([pattern]) => pattern.test(message)) ?? [];
  if (engine && v8) return { message: message.replace(engine, v8), name: v8Name };
  return name === "InternalError" ? { message, name: "RangeError" } : undefined;
}
