import type { Task } from "../../worker/syscalls.ts";
import { upperCase } from "../kit/characters.ts";
import { nextIndex } from "../kit/text.ts";
import { TextBuilder } from "../kit/text-builder.ts";
import type { Tool } from "../kit/tool.ts";
import { groupText, type Match, type Regex } from "../regex/regex.ts";
import type { Piece, Substitution } from "./script.ts";

const inCase = (text: string, mode: string): string => (/u/i.test(mode) ? upperCase(text) : text.toLowerCase());

function replacement(tool: Tool, pieces: readonly Piece[], text: string, match: Match): string {
  let [result, lasting, once] = ["", "E", ""];
  for (const piece of pieces) {
    if (typeof piece === "object") {
      if (piece.changeCase < "a") lasting = piece.changeCase;
      else once = piece.changeCase;
      continue;
    }
    let part = typeof piece === "string" ? piece : groupText(text, match, piece);
    if (lasting !== "E") part = inCase(part, lasting);
    if (once && part) {
      part = inCase(part.slice(0, nextIndex(part, 0)), once) + part.slice(nextIndex(part, 0));
      once = "";
    }
    result += part;
    tool.spend(30 + part.length);
    if (result.length > 4096) tool.ensureRoom(2 * result.length);
  }
  return result;
}

/** The text after an `s` command, or undefined if nothing was replaced. */
export function* substitute(
  tool: Tool,
  regex: Regex,
  { pieces, occurrence, isGlobal }: Substitution,
  text: string,
): Task<string | undefined> {
  const wantsGroups = regex.groupCount > 0 && pieces.some((piece) => typeof piece === "number" && piece > 0);
  const result = new TextBuilder(tool);
  let [done, count] = [0, 0];
  for (
    let match = yield* regex.exec(text, 0, wantsGroups);
    match;
    match = yield* regex.next(text, match, wantsGroups)
  ) {
    if (++count < occurrence) continue;
    result.add(text.slice(done, match[0]) + replacement(tool, pieces, text, match));
    done = match[1];
    if (!isGlobal) break;
  }
  return count < occurrence ? undefined : result.text + text.slice(done);
}
