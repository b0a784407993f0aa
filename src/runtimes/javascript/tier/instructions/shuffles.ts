import type { Handler } from "../codegen/builder.ts";
import type { Slot } from "../codegen/state.ts";

/** What each leaves of the operands a, b, c…, of which the last was on top. They cost nothing at run time. */
const ORDERS: Readonly<Record<string, string>> = {
  nop: "",
  drop: "",
  nip: "b",
  nip1: "bc",
  dup: "aa",
  dup1: "aab",
  dup2: "abab",
  dup3: "abcabc",
  insert2: "bab",
  insert3: "cabc",
  insert4: "dabcd",
  perm3: "bac",
  perm4: "cabd",
  perm5: "dabce",
  swap: "ba",
  swap2: "cdab",
  rot3l: "bca",
  rot3r: "cab",
  rot4l: "bcda",
  rot5l: "bcdea",
};

function shuffle(order: string): Handler {
  const sources = [...order].map((letter) => letter.charCodeAt(0) - "a".charCodeAt(0));
  return (builder): void => {
    const { stack } = builder.state;
    const operands = stack.splice(stack.length - builder.instruction.pops);
    for (const [place, source] of sources.entries()) {
      const { value, hold } = operands[source] as Slot;
      // The lowest copy keeps the reference, since it lasts longest.
      builder.push(value, hold === "own" && sources.indexOf(source) < place ? "heap" : hold);
    }
    for (const [source, slot] of operands.entries()) if (!sources.includes(source)) builder.release(slot);
  };
}

export const SHUFFLES: Record<string, Handler> = Object.fromEntries(
  Object.entries(ORDERS).map(([name, order]) => [name, shuffle(order)]),
);
