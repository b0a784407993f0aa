import { FrameState } from "../../engine/layout.ts";
import { retain } from "./counting.ts";
import type { Frame } from "./frame.ts";
import { ownsReference, type Slot, type State } from "./state.ts";
import { box, UNDEFINED } from "./values.ts";
import { type Address, br, type Code, END, i32, i64, Label, local, openBlock } from "./wasm.ts";

// An exit writes the state back into the frame, for the interpreter to go on with. Nearly every instruction has one, so
// they all lie after the function's own code, which is inside as many blocks:
//
//   block $last  block $variables  block $operands
//     ... br_if $operands ...
//   end  store the operands, the pc and the reason  br $variables
//   end  store the variables  br $last
//   end  hand the frame over
//
// Variables change less often than operands, so many exits share the second part.

interface Stub {
  readonly label: Label;
  readonly code: Code;
}

function storeSlot(address: Address, slot: Slot): Code {
  return [ownsReference(slot) ? [] : retain(slot.value), i64.store(address, box(slot.value))];
}

const keyOf = (slot: Slot | undefined): string =>
  slot
    ? `${slot.value.bits ?? `${slot.value.kind}${slot.value.boxed?.local}@${slot.value.local}`}${slot.hold === "own"}`
    : "";

export class Exits {
  readonly #frame: Frame;
  readonly #last = new Label();
  readonly #operandStubs: Stub[] = [];
  readonly #variableStubs = new Map<string, Stub>();

  constructor(frame: Frame) {
    this.#frame = frame;
  }

  /** A label from which the interpreter goes on at `offset`. With `top`, more operands are in the frame already. */
  add({ variables, stack }: State, offset: number, reason: number, top?: Code): Label {
    const frame = this.#frame;
    const label = new Label();
    frame.countMoves(variables.length + stack.length);
    const code = [
      stack.map((slot, index) => storeSlot(frame.operandAt(index), slot)),
      i32.store(frame.field(FrameState.top), top ?? frame.pointerToOperand(stack.length)),
      frame.setPc(offset),
      local.set(frame.exitReason, i32.const(reason)),
      br(this.#storingVariables(variables)),
    ];
    this.#operandStubs.push({ label, code });
    return label;
  }

  #storingVariables(variables: State["variables"]): Label {
    const frame = this.#frame;
    const written = variables.map((slot, index) => (frame.written.has(index) ? slot : undefined));
    const key = written.map(keyOf).join();
    let stub = this.#variableStubs.get(key);
    if (!stub) {
      const stores = written.map((slot, index) =>
        slot && slot.value !== UNDEFINED ? storeSlot(frame.variableAt(index), slot) : [],
      );
      stub = { label: new Label(), code: [frame.clearVariables(), stores, br(this.#last)] };
      this.#variableStubs.set(key, stub);
    }
    return stub.label;
  }

  /** `body` must not run on past its end. */
  around(body: Code): Code {
    const stubs = [...this.#operandStubs, ...this.#variableStubs.values()];
    const openings = stubs.map(({ label }) => openBlock(label)).reverse();
    return [openBlock(this.#last), openings, body, stubs.map(({ code }) => [END, code]), END, this.#frame.handOver()];
  }
}
