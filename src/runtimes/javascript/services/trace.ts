import type { ProcessContext } from "./service.ts";
import { excerpt, type Place } from "./trace/excerpt.ts";
import { callColumn } from "./trace/expression.ts";
import { describeJsonFault } from "./trace/json-fault.ts";
import { type Reworded, reword } from "./trace/wording.ts";

export interface Frame extends Place {
  readonly name: string;
}

export interface TraceService {
  /** The user's frames in the engine's listing, less those up to `after` or those of the error's own constructors. */
  frames(listing: string, limit: number, after: string | undefined, constructors: string[]): Frame[];
  reword(name: string, message: string, listing: string): Reworded | undefined;
  excerpt(place: Place): string;
  describeJsonFault(text: string): string | undefined;
}

interface ListedFrame extends Frame {
  readonly owner: "user" | "engine" | "library";
}

const FRAME = /^ {4}at (?:(.*?) \((?:(native)|(.*?)(?::(\d+):(\d+))?)\)|(.*):(\d+):(\d+)|(.*))$/;
const LONGEST_FRAME = 5000;
/** Enough of a line to show it, whatever the column. A minified file may be one huge line. */
const LONGEST_SOURCE = 10_000;

export default function createTraceService({ scripts, charge }: ProcessContext): TraceService {
  function parse(text: string): ListedFrame {
    const match = FRAME.exec(text.slice(0, LONGEST_FRAME)) ?? [];
    const name = (match[1] ?? match[9] ?? "").replace(/^<(anonymous|eval)>$/, "");
    // What follows this name is only for `import()`: see engine/patches/eval-origin.wat.
    const file = (match[3] ?? match[6])?.replace(/^<input>.*/, "<input>");
    // The library's bytecode has no file names.
    if (file === undefined || /^(sandglass|node):/.test(file) || (file === "<input>" && match[6])) {
      return { owner: match[2] ? "engine" : "library", name, file: undefined, line: 0, column: 0, source: undefined };
    }
    const position = { line: Number(match[4] ?? match[7] ?? 1), column: Number(match[5] ?? match[8] ?? 1) };
    const { line, column, source } = scripts.locate(file, position);
    const shown = column < LONGEST_SOURCE ? source?.slice(0, LONGEST_SOURCE) : undefined;
    return { owner: "user", name, file: file === "<input>" ? "<anonymous>" : file, line, column, source: shown };
  }

  function parseAll(listing: string): ListedFrame[] {
    charge(listing.length * 20);
    return listing.split("\n", 200).filter(Boolean).map(parse);
  }

  return {
    frames(listing: string, limit: number, after: string | undefined, constructors: string[]): Frame[] {
      let listed = parseAll(listing);
      const cut = after === undefined ? -1 : listed.findIndex(({ name }) => name === after);
      // V8 has no frames for these.
      listed = listed.slice(cut + 1).filter(({ owner, name }) => owner !== "engine" || !/^(call|apply)$/.test(name));
      // A built-in is worth showing only when the user's own code called it.
      const shown = listed.filter(
        ({ owner }, index) => owner === "user" || (owner === "engine" && listed[index + 1]?.owner === "user"),
      );
      while (after === undefined && shown[0]?.name && constructors.includes(shown[0].name)) shown.shift();
      return shown.slice(0, Math.max(0, limit)).map(({ name, file, line, column, source }) => ({
        name,
        file,
        line,
        column: callColumn(source ?? "", column),
        source,
      }));
    },
    reword(name: string, message: string, listing: string): Reworded | undefined {
      const listed = parseAll(listing.split("\n", 8).join("\n"));
      const place = listed.find(({ owner }) => owner === "user");
      return reword(name, message, place, place === listed[0]);
    },
    excerpt,
    describeJsonFault(text: string): string | undefined {
      charge(text.length * 20);
      return describeJsonFault(text);
    },
  };
}
