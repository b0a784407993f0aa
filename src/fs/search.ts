import type { Steps } from "../pacing.ts";
import { type Content, piecesOf } from "./content.ts";

export interface LineMatch {
  /** Counted from 1. */
  line: number;
  /** The line without its ending, or of a longer one `maxLineLength` characters around the first match. */
  text: string;
}

export interface SearchLimits {
  readonly maxMatches: number;
  readonly maxLineLength: number;
}

/** The line that is being read. Of a long one it keeps only what a match would show. */
class OpenLine {
  readonly #query: string;
  readonly #maxLength: number;
  #text = "";
  #matchAt = -1;

  constructor(query: string, maxLength: number) {
    this.#query = query;
    this.#maxLength = maxLength;
  }

  add(more: string): void {
    if (this.#matchAt >= 0 && this.#text.length > this.#matchAt + this.#maxLength) return;
    const searched = Math.max(0, this.#text.length - this.#query.length);
    this.#text += more;
    if (this.#matchAt < 0) this.#matchAt = this.#text.indexOf(this.#query, searched);
    if (this.#matchAt < 0) this.#text = this.#text.slice(-(this.#maxLength + this.#query.length));
  }

  /** Gives the text to show, if the line matched, and starts the next line. */
  end(): string | undefined {
    const text = this.#text.replace(/\r$/, "");
    const matchAt = this.#matchAt;
    this.#text = "";
    this.#matchAt = -1;
    if (matchAt < 0) return undefined;
    const start = Math.max(0, Math.min(matchAt - (this.#maxLength >> 2), text.length - this.#maxLength));
    return text.slice(start, start + this.#maxLength);
  }
}

function countNewlines(text: string, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) if (text.charCodeAt(at) === 10) count++;
  return count;
}

/** The lines of a file that contain `query`, read a chunk at a time. A binary file has none. */
export function* searchContent(content: Content, query: string, limits: SearchLimits): Steps<LineMatch[]> {
  for (const piece of piecesOf(content)) {
    if (piece.includes(0)) return [];
    yield;
  }
  const decoder = new TextDecoder();
  const open = new OpenLine(query, limits.maxLineLength);
  const found: LineMatch[] = [];
  let line = 1;
  const endLine = (): void => {
    const text = open.end();
    if (text !== undefined) found.push({ line, text });
    line++;
  };
  for (const piece of piecesOf(content)) {
    const text = decoder.decode(piece, { stream: true });
    let start = 0;
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", start)) {
      open.add(text.slice(start, end));
      endLine();
      if (found.length === limits.maxMatches) return found;
      // Skips to the line of the next match, or else to this piece's last line, which may go on in the next.
      const match = text.indexOf(query, end + 1);
      start = text.lastIndexOf("\n", match < 0 ? text.length : match) + 1;
      line += countNewlines(text, end + 1, start);
    }
    open.add(text.slice(start));
    yield;
  }
  open.add(decoder.decode());
  endLine();
  return found;
}
