import { CATCH_TAG } from "../../engine/layout.ts";
import { makeValue, tagOf } from "../../engine/value.ts";
import type { Builder } from "../codegen/builder.ts";
import type { Flow } from "../codegen/flow.ts";
import { box, constant, UNDEFINED } from "../codegen/values.ts";
import { br, type Code, END, i32, Label, local, openBlock, returns, Type, when } from "../codegen/wasm.ts";
import { Exit } from "../support/records.ts";
import { compileCall } from "./calls.ts";
import { truthOf } from "./comparisons.ts";

/** These leave the function or its compiled part in ways that only the interpreter follows. */
const LEFT_TO_INTERPRETER = new Set(["throw", "throw_error", "gosub", "ret", "return_async", "invalid"]);

/** The instructions that jump, return, or mark a place to jump to. */
export class Control {
  readonly #builder: Builder;
  readonly #flow: Flow;
  readonly #returnLabel = new Label();
  readonly #result: number;
  readonly #canReturn: boolean;

  constructor(builder: Builder, flow: Flow) {
    this.#builder = builder;
    this.#flow = flow;
    this.#result = builder.frame.locals.add(Type.i64);
    this.#canReturn = builder.frame.epilogue() !== undefined;
  }

  /** False if the builder's instruction is of another kind. */
  compile(): boolean {
    const builder = this.#builder;
    const { name, operand } = builder.instruction;
    const isReturn = name === "return" || name === "return_undef" || name.startsWith("tail_call");
    // This check comes just before a return. It throws in the caller's context, which a single step does not know.
    const isLeaving = isReturn || name === "check_ctor_return";
    if (LEFT_TO_INTERPRETER.has(name) || (isLeaving && !this.#canReturn)) builder.exit(Exit.planned);
    else if (isReturn) this.#return(name);
    else if (name === "goto") this.#flow.jump(operand);
    else if (name === "if_true" || name === "if_false") this.#branch(name === "if_true", operand);
    else if (name === "catch") builder.push(constant(makeValue(CATCH_TAG, operand)));
    else if (name === "nip_catch") this.#leaveCatch();
    else return false;
    return true;
  }

  /** Adds the end that all returns share. */
  around(body: Code): Code {
    const epilogue = this.#builder.frame.epilogue();
    return epilogue ? [openBlock(this.#returnLabel), body, END, epilogue, returns(local.get(this.#result))] : body;
  }

  #branch(wanted: boolean, target: number): void {
    const builder = this.#builder;
    const truth = truthOf(builder);
    builder.replace(1);
    const taken = builder.aside(() => this.#flow.jump(target));
    builder.emit(when(wanted ? truth : i32.eqz(truth), taken));
  }

  #return(name: string): void {
    const builder = this.#builder;
    builder.frame.countMoves(builder.state.variables.length + builder.state.stack.length);
    if (name === "return_undef") builder.push(UNDEFINED);
    else if (name !== "return") compileCall(builder);
    builder.emit(local.set(this.#result, box(builder.take())));
    builder.replace(builder.state.stack.length);
    for (const slot of builder.state.variables) if (slot) builder.release(slot);
    builder.emit(br(this.#returnLabel));
    builder.isReachable = false;
  }

  /** Before a `return` inside `try` or `for…of`: drops all under the result, down to the innermost marker. */
  #leaveCatch(): void {
    const builder = this.#builder;
    const { stack } = builder.state;
    const marker = stack.findLastIndex(({ value }) => value.bits !== undefined && tagOf(value.bits) === CATCH_TAG);
    // In a loop that is compiled by itself, the markers from before it look like any other value.
    if (marker < 0 || !this.#canReturn) {
      builder.exit(Exit.planned);
      return;
    }
    const result = builder.take();
    builder.replace(stack.length - marker, result, "own");
  }
}
