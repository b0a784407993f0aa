import { SandboxError } from "sandglass";
import { checkCase } from "./check-case.ts";
import { humanEvalCases } from "./humaneval.ts";
import { badFile, type Entry, entriesOf, textOf } from "./records.ts";
import type { CaseFile, EvalCase } from "./types.ts";

const isContent = (data: unknown): data is string | Uint8Array => typeof data === "string" || ArrayBuffer.isView(data);

async function entriesIn(file: CaseFile): Promise<Entry[]> {
  const { name, data } = isContent(file) ? { name: undefined, data: file } : { ...file };
  if (!isContent(data)) {
    throw new SandboxError("invalid_argument", "readCases takes text, bytes or { name, data }.", {
      hint: "Read the file first, and pass what it holds.",
    });
  }
  const entries = [...entriesOf(await textOf(data, name), name)];
  if (entries.length === 0)
    throw badFile(name ?? "The file", "there are no cases in it.", "Give one JSON object a line.");
  return entries;
}

/** A second case with an id becomes "id#2". */
function withOwnIds(cases: readonly EvalCase[]): EvalCase[] {
  const taken = new Set(cases.map(({ id }) => id));
  const counts = new Map<string, number>();
  return cases.map((entry) => {
    let count = (counts.get(entry.id) ?? 0) + 1;
    while (count > 1 && taken.has(`${entry.id}#${count}`)) count++;
    counts.set(entry.id, count);
    return count === 1 ? entry : { ...entry, id: `${entry.id}#${count}` };
  });
}

/** Reads files of cases, or HumanEval's problems and samples in either order. A bad line is named by its number. */
export async function readCases(...files: CaseFile[]): Promise<EvalCase[]> {
  const entries = (await Promise.all(files.map(entriesIn))).flat();
  const isHumanEval = ({ fields }: Entry): boolean => "task_id" in fields && !("code" in fields);
  const plain = entries.filter((entry) => !isHumanEval(entry)).map((entry, index) => checkCase(entry, index + 1));
  return withOwnIds([...plain, ...humanEvalCases(entries.filter(isHumanEval))]);
}
