import { CALL_BYTES, CallFlag, Frame as FrameLink, FrameState, Runtime } from "../../engine/layout.ts";
import type { GuestFunction } from "../bytecode/guest-function.ts";
import { bitOf } from "../bytecode/liveness.ts";
import { release, retained } from "./counting.ts";
import { type CallParameters, Frame, isOutOfFuel } from "./frame.ts";
import { CALL_SIGNATURE, call } from "./imports.ts";
import type { Slot, State } from "./state.ts";
import { EXCEPTION, inLocal, UNDEFINED, type Value } from "./values.ts";
import {
  type Address,
  at,
  type Code,
  choose,
  global,
  i32,
  i64,
  local,
  returns,
  Type,
  when,
  whenUnlikely,
} from "./wasm.ts";

const Parameter = { context: 0, callee: 1, thisValue: 2, newTarget: 3, argc: 4, argv: 5, flags: 6 } as const;

/**
 * A derived constructor's checks of its result throw an error of the caller's `vm` context. A frame that is handed
 * over knows only its own, so such a function is interpreted when the two differ.
 */
const THROW_IN_CALLER: ReadonlySet<string> = new Set(["check_ctor_return", "get_loc_checkthis"]);

/**
 * For code that takes the place of a whole call of `interpret`. Its frame holds the arguments, the variables, the
 * operands and the list of captured variables, in that order, as a generator's does. It never writes to `argv`.
 */
export class CallFrame extends Frame {
  readonly address: Code;
  readonly written: ReadonlySet<number>;
  readonly parameters: CallParameters = {
    thisValue: inLocal("boxed", Parameter.thisValue),
    newTarget: inLocal("boxed", Parameter.newTarget),
    argc: local.get(Parameter.argc),
    argv: local.get(Parameter.argv),
  };
  readonly #record: number;
  readonly #addressLocal = this.locals.add(Type.i32);
  readonly #scratch = this.locals.add(Type.i64);
  readonly #bytes: number;

  constructor(guest: GuestFunction, record: number, tableSlot: number) {
    super(guest, CALL_SIGNATURE);
    const { argumentCount, variableCount, stackSize, capturedCount, captured } = guest;
    this.#record = record;
    this.tableSlot = tableSlot;
    this.address = local.get(this.#addressLocal);
    this.written = new Set([...Array(variableCount).keys()].filter((index) => !captured.has(index)));
    // As much as the interpreter takes, so that a recursion ends at the same depth.
    const header = Math.max(CALL_BYTES, FrameState.size + argumentCount * 8);
    const rest = (variableCount - argumentCount + stackSize) * 8 + capturedCount * 4;
    this.#bytes = Math.ceil((header + rest) / 16) * 16;
    this.callsOut = captured.size > 0;
  }

  variableAt(index: number): Address {
    return this.field(FrameState.size + index * 8);
  }

  firstState(load: (boxed: Code) => Value): State {
    const { argumentCount, variableCount, captured, liveness } = this.guest;
    const live = liveness.get(0) ?? 0n;
    const variables = Array.from({ length: variableCount }, (_, index): Slot | undefined => {
      if (captured.has(index)) return undefined;
      const isRead = index < argumentCount && (live & bitOf(index)) !== 0n;
      return { value: isRead ? load(this.#argument(index)) : UNDEFINED, hold: "stable" };
    });
    return { variables, stack: [] };
  }

  prologue(): Code {
    const { context, runtime, instructions } = this.guest;
    const stackPointer = global.get("stackPointer");
    const passedOn = [0, 1, 2, 3, 4, 5].map(local.get);
    const flags = local.get(Parameter.flags);
    const interpretInstead = returns(call("interpret", passedOn, i32.or(flags, i32.const(CallFlag.interpreted))));
    const needsCallersContext = [...instructions.values()].some(({ name }) => THROW_IN_CALLER.has(name));
    const isFromOtherContext = i32.ne(local.get(Parameter.context), i32.const(context));
    return [
      whenUnlikely(i32.ltU(stackPointer, global.get("newStackBelow")), returns(call("interpret", passedOn, flags))),
      needsCallersContext ? whenUnlikely(isFromOtherContext, interpretInstead) : [],
      local.set(this.#addressLocal, i32.sub(stackPointer, i32.const(this.#bytes))),
      whenUnlikely(i32.ltS(this.address, i32.load(at(i32.const(runtime), Runtime.stackLimit))), interpretInstead),
      whenUnlikely(isOutOfFuel(), when(call("interruptNow", i32.const(context)), returns(EXCEPTION))),
      this.loadReferences(i32.wrap(local.get(Parameter.callee))),
      // A function that calls nothing needs no frame unless it exits.
      this.callsOut ? this.#link() : [],
    ];
  }

  handOver(): Code {
    const { thisValue, newTarget, argc, argv } = this.parameters;
    const exit = local.get(this.exitReason);
    return [
      this.pay(),
      this.callsOut ? [] : this.#link(),
      call("finish", i32.const(this.#record), this.address, exit, thisValue.code, newTarget.code, argc, argv),
      this.#freeStack(),
    ];
  }

  epilogue(): Code {
    const { address, runtime, captured, capturedCount } = this.guest;
    const scratch = inLocal("boxed", this.#scratch);
    const unlink = i32.store(at(i32.const(runtime), Runtime.frame), i32.load(this.field(FrameLink.caller)));
    return [
      this.pay(),
      capturedCount > 0 ? call("closeVariables", i32.const(runtime), i32.const(address), this.address) : [],
      [...captured].map((index) => [
        local.set(this.#scratch, i64.load(this.variableAt(index))),
        release(scratch, runtime),
      ]),
      this.callsOut ? [unlink, this.#freeStack()] : [],
    ];
  }

  #argument(index: number): Code {
    const { argc, argv } = this.parameters;
    return choose(Type.i64, i32.gtS(argc, i32.const(index)), i64.load(at(argv, index * 8)), UNDEFINED.code);
  }

  #freeStack(): Code {
    return global.set("stackPointer", i32.add(this.address, i32.const(this.#bytes)));
  }

  #link(): Code {
    const { runtime, mode, argumentCount, variableCount, stackSize, capturedCount, captured } = this.guest;
    const current = at(i32.const(runtime), Runtime.frame);
    const listOffset = FrameState.size + (variableCount + stackSize) * 8;
    const point = (field: number, offset: number): Code =>
      i32.store(this.field(field), i32.add(this.address, i32.const(offset)));
    const firstValue = (index: number): Code =>
      index < argumentCount
        ? [local.set(this.#scratch, this.#argument(index)), retained(inLocal("boxed", this.#scratch))]
        : UNDEFINED.code;
    return [
      global.set("stackPointer", this.address),
      i32.store(this.field(FrameLink.caller), i32.load(current)),
      i32.store(current, this.address),
      i64.store(this.field(FrameLink.function), local.get(Parameter.callee)),
      i32.store(this.field(FrameState.mode), i32.const(mode)),
      point(FrameState.arguments, FrameState.size),
      point(FrameState.variables, FrameState.size + argumentCount * 8),
      capturedCount > 0 ? point(FrameState.captured, listOffset) : [],
      Array.from({ length: capturedCount }, (_, index) => i32.store(this.field(listOffset + index * 4), i32.const(0))),
      [...captured].map((index) => i64.store(this.variableAt(index), firstValue(index))),
    ];
  }
}
