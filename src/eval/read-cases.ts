import { SandboxError } from "sandglass";
import { checkCase } from "./check-case.ts";
import { benchmarkCases } from "./formats/benchmark.ts";
import { ANSWER_FIELDS } from "./formats/samples.ts";
import { badFile, type Entry, entriesOf, textsOf } from "./records.ts";
import type { CaseFile, EvalCase } from "./types.ts";

const isContent = (data: unknown): data is string | Uint8Array => typeof data === "string" || ArrayBuffer.isView(data);

async function entriesIn(file: CaseFile): Promise<Entry[]> {
  const { name, data } = isContent(file) ? { name: undefined, data: file } : { ...file };
  if (!isContent(data)) {
    throw new SandboxError("invalid_argument", "readCases takes text, bytes or { name, data }.", {
      hint: "Read the file first, and pass what it holds.",
    });
  }
  const entries: Entry[] = [];
  const position = { line: 1 };
  for (const text of await textsOf(data, name))
    for (const entry of entriesOf(text, name, position)) entries.push(entry);
  if (entries.length === 0)
    throw badFile(name ?? "The file", "there are no cases in it.", "Give one JSON object a line.");
  return entries;
}

/** Also one that lacks a field, so that the message can name that field. */
function isOwnCase({ fields }: Entry): boolean {
  if ("expect" in fields || "endsBy" in fields) return true;
  const isOfBenchmark = ["prompt", "test_list", ...ANSWER_FIELDS].some((name) => name in fields);
  return "language" in fields && ("tests" in fields ? "code" in fields : !isOfBenchmark);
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

/** Reads files of cases, or a benchmark's problems and samples in any order. A bad line is named by its number. */
export async function readCases(...files: CaseFile[]): Promise<EvalCase[]> {
  const entries = (await Promise.all(files.map(entriesIn))).flat();
  const plain = entries.filter(isOwnCase).map((entry, index) => checkCase(entry, index + 1));
  return withOwnIds([...plain, ...benchmarkCases(entries.filter((entry) => !isOwnCase(entry)))]);
}
