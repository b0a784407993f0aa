import { checkFields, NAME, TEXT } from "../check-case.ts";
import harness from "../harness/livecodebench.py?raw";
import { testsOfRecords } from "../packed-tests.ts";
import { badFile } from "../records.ts";
import { type Format, underHarness } from "./format.ts";

const HINT = "A problem is { question_id, public_test_cases, private_test_cases, metadata }, each of them a string.";
const RULES = { question_id: NAME, public_test_cases: TEXT, private_test_cases: TEXT, metadata: TEXT };
const LIMITS = { memoryBytes: 2 ** 30, maxOutputBytes: 64 * 2 ** 20 };

/** Its code generation set. It has no references. */
export const liveCodeBench: Format = {
  name: "LiveCodeBench",
  marks: ["question_id", "public_test_cases|private_test_cases"],
  known: ["starter_code"],
  read(entry) {
    const fields = checkFields<string>(entry, RULES, Object.keys(RULES), HINT);
    const parse = (name: string): never => {
      try {
        return JSON.parse(fields[name] as string) as never;
      } catch {
        throw badFile(entry.place, `"${name}" does not hold JSON.`, HINT);
      }
    };
    const { func_name: functionName = null }: { func_name?: string | null } = parse("metadata") ?? {};
    const isPacked = !fields.private_test_cases?.trimStart().startsWith("[");
    const lists = [parse("public_test_cases"), isPacked ? [] : parse("private_test_cases")];
    const tests = lists.flatMap((records) => testsOfRecords(records, entry.place));
    return {
      id: String(fields.question_id),
      language: "python",
      name: functionName === null ? undefined : "Solution",
      programFor: ({ code }) => ({
        ...underHarness(harness, code, { functionName }),
        expect: undefined,
        limits: LIMITS,
        compare: "lines",
        tests,
        ...(isPacked && { packedTests: fields.private_test_cases }),
      }),
    };
  },
};
