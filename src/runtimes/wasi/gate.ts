import { Op } from "../../limits/wasm/instructions.ts";
import { Kind, ModuleSections, Section } from "../../limits/wasm/module.ts";
import { EMPTY_BLOCK, FUNCTION_TYPE, I32, I64 } from "../../limits/wasm/types.ts";
import { Writer } from "../../limits/wasm/writer.ts";

// The gate is a small module between a guest and the host. It does two things that an import cannot:
// it ends the guest by a trap, which no `catch_all` catches, and it pays for JSPI only on the calls that must wait.

/** Answers by which the host steers the gate. They are never passed on to the guest. */
export const HALT = -2;
export const SUSPEND = -3;

/** The import that the gate calls after `SUSPEND`, for the real answer. */
export const RESUME = "resume";

/** A module asks for a new stack by calling slot 0 of the table `hook`, and the host calls `entry` on that stack. */
export const StackExport = { hook: "sandglass.stack-hook", entry: "sandglass.stack-entry" } as const;

/** A function that the gate exports, and imports from "host" under the same name but always with an i32 result. */
export interface Passage {
  readonly name: string;
  /** As for a system call. */
  readonly signature: string;
  readonly answers: boolean;
}

function addType(gate: ModuleSections, signature: string, answers: boolean): number {
  const parameters = Array.from(signature, (letter) => (letter === "I" ? I64 : I32));
  const type = new Writer().byte(FUNCTION_TYPE).sized(parameters);
  return gate.append(Section.type, type.sized(answers ? [I32] : []).view());
}

function addImport(gate: ModuleSections, name: string, signature: string): number {
  const entry = new Writer().name("host").name(name).byte(Kind.function);
  return gate.append(Section.import, entry.unsigned(addType(gate, signature, true)).view());
}

function writeBody({ signature, answers }: Passage, host: number, resume: number): Uint8Array {
  const answer = signature.length;
  const ifAnswerIs = (value: number): number[] => [
    ...[Op.localGet, answer, Op.i32Const, value & 0x7f, Op.i32Eq],
    ...[Op.if, EMPTY_BLOCK],
  ];
  const code = new Writer().bytes([1, 1, I32]);
  for (let index = 0; index < signature.length; index++) code.bytes([Op.localGet, index]);
  code.byte(Op.call).unsigned(host).bytes([Op.localSet, answer]);
  code.bytes(ifAnswerIs(SUSPEND)).byte(Op.call).unsigned(resume).bytes([Op.localSet, answer, Op.end]);
  code.bytes(ifAnswerIs(HALT)).bytes([Op.unreachable, Op.end]);
  if (answers) code.bytes([Op.localGet, answer]);
  return code.byte(Op.end).view();
}

export function buildGate(passages: readonly Passage[]): Uint8Array<ArrayBuffer> {
  const gate = new ModuleSections();
  const resume = addImport(gate, RESUME, "");
  for (const passage of passages) {
    const { name, signature, answers } = passage;
    const host = addImport(gate, name, signature);
    const type = new Writer().unsigned(addType(gate, signature, answers));
    const index = passages.length + 1 + gate.append(Section.function, type.view());
    gate.append(Section.export, new Writer().name(name).byte(Kind.function).unsigned(index).view());
    gate.append(Section.code, new Writer().sized(writeBody(passage, host, resume)).view());
  }
  return gate.toBytes();
}
