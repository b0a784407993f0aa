import { base64 } from "../protocol/base64.ts";
import { badFile } from "./records.ts";
import type { ContestTest } from "./types.ts";

const HINT = "Each of LiveCodeBench's tests is { input, output, testtype }.";

/** A function's answer goes in a file, for harness/livecodebench.py to compare as Python does. */
export function testsOfRecords(records: unknown, place: string): ContestTest[] {
  const isTest = (record: Record<string, unknown>): boolean =>
    [record?.input, record?.output].every((text) => typeof text === "string");
  if (!Array.isArray(records) || !records.every(isTest))
    throw badFile(place, "its tests are not a list of inputs and outputs.", HINT);
  return records.map(({ input, output, testtype }) =>
    testtype === "functional"
      ? { stdin: input, stdout: "right\n", files: { "expected.json": output } }
      : { stdin: input, stdout: output },
  );
}

/** The size of the operand of each opcode that comes before a pickled string's bytes: PROTO, FRAME, and the string's own. */
const OPERAND_BYTES: Readonly<Record<number, number>> = { 128: 1, 149: 8, 140: 1, 88: 4, 141: 8 };

/**
 * LiveCodeBench packs its private tests: JSON, pickled as one string, deflated, in base64. Together they are many
 * gigabytes, so each problem's are unpacked only while it runs. Nothing of the pickle is executed.
 */
export async function unpackTests(packed: string, place: string): Promise<ContestTest[]> {
  let records: unknown;
  try {
    const bytes = base64.decode(packed) as Uint8Array<ArrayBuffer>;
    const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    const pickle = new Uint8Array(await new Response(inflated).arrayBuffer());
    let start = 0;
    for (let size = OPERAND_BYTES[pickle[0] as number]; size; size = OPERAND_BYTES[pickle[start] as number])
      start += 1 + size;
    const text = new TextDecoder().decode(pickle.subarray(start));
    records = JSON.parse(text.slice(0, text.lastIndexOf("]") + 1));
  } catch {
    throw badFile(place, "its private tests cannot be unpacked.", "Get the file again.");
  }
  return testsOfRecords(records, place);
}
