// WebAssembly's object files spell out every zero, so a global `int table[5000][5000]` would take the compiler many
// seconds and more than its memory. In LLVM's text form such a global is swapped for a row of one-byte sections. Each
// is aligned to a page, so the linker leaves the array's room between them, and writes none of it.

const LARGE_BYTES = 2 ** 20;
const PAGE_BITS = 16;
/** All that a 32-bit program can have. */
const MAX_BYTES = 2 ** 32;
const MAX_DEPTH = 64;

interface Layout {
  readonly size: number;
  readonly align: number;
}

const SCALAR_BYTES: ReadonlyMap<string, number> = new Map(
  Object.entries({ i1: 1, i8: 1, i16: 2, i32: 4, i64: 8, i128: 16, ptr: 4, float: 4, double: 8, fp128: 16 }),
);
const TOKEN = /%"[^"]*"|[%\w.$-]+|<\{|\}>|[^\s,]/g;
const NAMED_TYPE = /^(%"[^"\n]*"|%[\w.$-]+) = type (.*)$/gm;
const ZEROED_GLOBAL =
  /^@([\w.$]+) = (internal |hidden |dso_local )?(?:local_unnamed_addr |unnamed_addr )?global (.*) zeroinitializer, align \d{1,4}(?:, !dbg !\d+)?$/gm;

const UNKNOWN: Layout = { size: Number.NaN, align: 1 };
const roundUp = (size: number, align: number): number => Math.ceil(size / align) * align;

/** The sizes of a module's types, as wasm32 lays them out. */
class Types {
  readonly #texts: ReadonlyMap<string, string>;
  readonly #layouts = new Map<string, Layout>();

  constructor(module: string) {
    this.#texts = new Map(Array.from(module.matchAll(NAMED_TYPE), ([, name = "", text = ""]) => [name, text]));
  }

  /** The size is NaN for a type that it does not know. */
  layoutOf(text: string, depth = 0): Layout {
    const layout = this.#layouts.get(text) ?? this.#read((text.match(TOKEN) ?? []).reverse(), depth);
    this.#layouts.set(text, layout);
    return layout;
  }

  /** `tokens` has the next one last. */
  #read(tokens: string[], depth: number): Layout {
    const token = tokens.pop() ?? "";
    if (depth > MAX_DEPTH) return UNKNOWN;
    if (token === "{" || token === "<{") return this.#readFields(tokens, token === "<{", depth + 1);
    if (token === "[") {
      const [count] = [Number(tokens.pop()), tokens.pop()];
      const { size, align } = this.#read(tokens, depth + 1);
      return tokens.pop() === "]" ? { size: size * count, align } : UNKNOWN;
    }
    const [bytes, named] = [SCALAR_BYTES.get(token), this.#texts.get(token)];
    if (named !== undefined) return this.layoutOf(named, depth + 1);
    return bytes ? { size: bytes, align: bytes } : UNKNOWN;
  }

  #readFields(tokens: string[], isPacked: boolean, depth: number): Layout {
    let [size, align] = [0, 1];
    while (tokens.length > 0 && !tokens.at(-1)?.startsWith("}")) {
      const field = this.#read(tokens, depth);
      const fieldAlign = isPacked ? 1 : field.align;
      size = roundUp(size, fieldAlign) + field.size;
      align = Math.max(align, fieldAlign);
    }
    return tokens.pop() ? { size: roundUp(size, align), align } : UNKNOWN;
  }
}

function reservation(name: string, isLocal: boolean, size: number): string {
  const section = (page: number): string[] => [`.section .bss.${name}.${page},\\22R\\22,@`, `.p2align ${PAGE_BITS}`];
  const rest = Array.from({ length: Math.ceil(size / 2 ** PAGE_BITS) }, (_, page) => [...section(page + 1), ".int8 0"]);
  const symbol = [
    `.type ${name},@object`,
    ...(isLocal ? [] : [`.globl ${name}`]),
    `${name}:`,
    ".int8 0",
    `.size ${name}, 1`,
  ];
  return [...section(0), ...symbol, ...rest.flat(), ".text"].map((line) => `module asm "${line}"\n`).join("");
}

/** A module in LLVM's text form, with the zeros of its large globals left to the linker. */
export function withoutLargeZeros(module: string): string {
  const types = new Types(module);
  let reserved = "";
  let total = 0;
  const declared = module.replace(ZEROED_GLOBAL, (line, name: string, linkage: string | undefined, type: string) => {
    const { size, align } = types.layoutOf(type);
    if (!(size >= LARGE_BYTES && total + size < MAX_BYTES)) return line;
    total += size;
    reserved += reservation(name, linkage === "internal ", size);
    return `@${name} = external hidden global ${type}, align ${align}`;
  });
  return declared + reserved;
}
