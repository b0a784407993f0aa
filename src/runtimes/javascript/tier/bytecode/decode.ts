import { Refusal } from "../refusal.ts";
import { OPCODES } from "./opcodes.ts";

/** An instruction in its general form: `get_arg0` and `get_loc8` are both `get_loc` here. */
export interface Instruction {
  readonly name: string;
  readonly offset: number;
  /** The offset of the one that follows it. */
  readonly end: number;
  /** The first operand in the code. Variables are numbered after the arguments, and a jump has its target's offset. */
  readonly operand: number;
  readonly pops: number;
  readonly pushes: number;
}

/** What an opcode's name says of its operand. */
interface Form {
  readonly name: string;
  /** For a short form that has no operand bytes. */
  readonly implied?: number;
  readonly isSigned?: boolean;
  readonly isJump?: boolean;
  readonly isVariable?: boolean;
  readonly countsArguments?: boolean;
}

function formOf(name: string): Form {
  const [, access, place, digit] = /^(get|put|set)_(loc|arg|var_ref)([0-3])?8?$/.exec(name) ?? [];
  const implied = digit === undefined ? undefined : Number(digit);
  if (place) return { name: `${access}_${place === "arg" ? "loc" : place}`, implied, isVariable: place === "loc" };
  if (/^(?!make).*_loc/.test(name)) return { name, isVariable: true };
  if (name === "push_minus1") return { name: "push_i32", implied: -1 };
  if (/^push_\d$/.test(name)) return { name: "push_i32", implied: Number(name.at(-1)) };
  if (/^push_i\d+$/.test(name)) return { name: "push_i32", isSigned: true };
  if (/^call\d$/.test(name)) return { name: "call", implied: Number(name.at(-1)), countsArguments: true };
  if (/^(tail_)?call|^array_from$|^eval$/.test(name)) return { name, countsArguments: true };
  const long = name.replace(/(8|16)$/, "");
  if (/^(if_true|if_false|goto|catch|gosub)$/.test(long)) return { name: long, isSigned: true, isJump: true };
  return { name: long };
}

const FORMS = OPCODES.map(({ name }) => formOf(name));

function readOperand(code: DataView, at: number, bytes: number, { name, isSigned }: Form): number {
  if (bytes === 0) return 0;
  if (bytes === 1) return isSigned ? code.getInt8(at) : code.getUint8(at);
  if (bytes === 2 || name === "eval") return isSigned ? code.getInt16(at, true) : code.getUint16(at, true);
  return isSigned ? code.getInt32(at, true) : code.getUint32(at, true);
}

/** By offset, in order. The code is the guest's, so nothing about it is taken on trust. */
export function decode(code: DataView, argumentCount: number, variableCount: number): Map<number, Instruction> {
  const instructions = new Map<number, Instruction>();
  const targets: number[] = [];
  for (let offset = 0; offset < code.byteLength; ) {
    const opcode = code.getUint8(offset);
    const info = OPCODES[opcode];
    const form = FORMS[opcode];
    if (!info || !form || offset + info.bytes > code.byteLength) throw new Refusal("an instruction is not whole");
    if (form.name.startsWith("with_")) throw new Refusal("it uses `with` or a sloppy `eval`");
    let operand = form.implied ?? readOperand(code, offset + 1, info.bytes - 1, form);
    if (form.isVariable) operand += argumentCount;
    if (form.isJump) {
      operand += offset + 1;
      targets.push(operand);
    }
    if (form.name.includes("_loc") && form.name !== "make_loc_ref" && operand >= argumentCount + variableCount) {
      throw new Refusal("it names a variable that it lacks");
    }
    const pops = info.pops + (form.countsArguments ? operand : 0);
    const end = offset + info.bytes;
    instructions.set(offset, { name: form.name, offset, end, operand, pops, pushes: info.pushes });
    offset = end;
  }
  if (!targets.every((target) => instructions.has(target))) throw new Refusal("it jumps into an instruction");
  return instructions;
}
