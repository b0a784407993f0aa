// Node follows a test through every callback with async hooks, which the engine lacks. Here code belongs to the test
// whose function is on the stack or, after an `await` or in a timer, to the one in whose text it is written.
import type { Position } from "../util/call-site.ts";
import type { Definition } from "./definition.ts";

interface Scope {
  readonly definition: Definition;
}

/** Room for the function's name, the quotes and the comma before a test's body. */
const CALL_OVERHEAD = 8;

function contains({ position: start, body, name }: Definition, { file, line, column }: Position): boolean {
  if (!start || !body || start.file !== file || line < start.line) return false;
  const lines = `${body}`.split("\n");
  const lastLine = start.line + lines.length - 1;
  const endColumn =
    (lines.at(-1) as string).length + (lines.length > 1 ? 0 : start.column + name.length + CALL_OVERHEAD);
  return (
    (line > start.line || column > start.column) && (line < lastLine || (line === lastLine && column <= endColumn))
  );
}

export class Scopes<Test extends Scope> {
  /** The test whose function is on the stack. */
  current: Test | undefined;
  /** Those whose functions have started, outermost first. */
  readonly #entered: Test[] = [];

  enter<Result>(test: Test, action: () => Result): Result {
    const outer = this.current;
    this.current = test;
    if (this.#entered.at(-1) !== test) this.#entered.push(test);
    try {
      return action();
    } finally {
      this.current = outer;
    }
  }

  /** The innermost test that is written around `position`, of those that `accepts` allows. */
  around(position: Position | undefined, accepts: (test: Test) => boolean): Test | undefined {
    return (
      position && this.#entered.findLast((test: Test): boolean => accepts(test) && contains(test.definition, position))
    );
  }
}
