import { type Node, parse } from "acorn";
import { ancestor } from "acorn-walk";
import type { Insertion } from "./insertions.ts";

// This QuickJS closes the iterator of a `for await` wrongly: it does not wait for `return()`, and calls it even after
// the last item. So each such loop is wrapped, to leave the closing to guest/core/for-await.ts.

const BEFORE = "{const $$loop=new __ForAwait;try{";
const AFTER = "}catch($$error){$$loop.hasFailed=true;throw $$error}finally{if($$loop.isOpen)await $$loop.close()}}";

/** Nothing if the source does not parse: the engine then reports the mistake. */
export default function mendForAwait(source: string, isModule: boolean): Insertion[] {
  let program: Node;
  try {
    program = parse(source, {
      ecmaVersion: "latest",
      sourceType: isModule ? "module" : "script",
      allowReturnOutsideFunction: true,
      preserveParens: true,
    });
  } catch (error) {
    if (error instanceof SyntaxError) return [];
    throw error;
  }
  const openings: Insertion[] = [];
  const closings: Insertion[] = [];
  // Inner loops are visited first.
  ancestor(program, {
    ForOfStatement(loop, _state, ancestors): void {
      if (!loop.await) return;
      // `continue label` needs the label to stay on the loop itself.
      const labels = ancestors.slice(0, -1).findLastIndex(({ type }) => type !== "LabeledStatement");
      const { start } = ancestors[labels + 1] ?? loop;
      const { right, body } = loop;
      openings.push(
        { at: start, text: BEFORE },
        { at: right.start, text: "$$loop.over(" },
        { at: body.start, text: "{$$loop.isOpen=true;" },
      );
      closings.push({ at: right.end, text: ")" }, { at: loop.end, text: `}${AFTER}` });
    },
  });
  // At one place, what ends there comes first, innermost first; then what starts there, outermost first.
  return [...closings, ...openings.reverse()].sort((a, b) => a.at - b.at);
}
