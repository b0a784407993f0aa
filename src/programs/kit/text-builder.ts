import type { Tool } from "./tool.ts";

const BATCH = 4096;

/** Builds a text of many pieces within the memory limit. With `+=` alone, the host would keep a node for each. */
export class TextBuilder {
  readonly #tool: Tool;
  #done = "";
  #recent = "";

  constructor(tool: Tool) {
    this.#tool = tool;
  }

  get text(): string {
    return this.#done + this.#recent;
  }

  add(piece: string): void {
    this.#recent += piece;
    if (this.#recent.length < BATCH) return;
    this.#tool.ensureRoom(2 * (this.#done.length + this.#recent.length));
    this.#tool.spend(this.#recent.length);
    // Unlike `+`, a join makes a flat string.
    this.#done += [this.#recent.slice(0, 1), this.#recent.slice(1)].join("");
    this.#recent = "";
  }
}

/**
 * `left + right`, for a text that may go on growing. Each time that it has grown by about a thirtieth, it must fit in
 * memory and is made flat, which searching it does.
 */
export function concatenate(tool: Tool, left: string, right: string): string {
  const text = left + right;
  const shift = Math.max(6, 26 - Math.clz32(text.length));
  if (text.length >> shift === Math.max(left.length, right.length) >> shift) return text;
  if (text.length > BATCH) tool.ensureRoom(2 * text.length);
  tool.spend(text.length);
  /^/.test(text);
  return text;
}
