import type { Task } from "../../worker/syscalls.ts";
import { mergeSort } from "../kit/merge-sort.ts";
import { Failure } from "../kit/messages.ts";
import { compareText } from "../kit/text.ts";
import type { Machine } from "./machine.ts";
import { type Key, Table, toNumber, type Value } from "./value.ts";

/** Numbers come before texts, and those before arrays. */
const rankOf = (value: Value): number => (value instanceof Table ? 2 : Number(typeof value === "string"));

/** An array's subscripts, in one of gawk's orders such as "@val_num_desc". By default, whole numbers ascend. */
export function* orderedKeys({ tool, variables }: Machine, { entries }: Table, order: string): Task<Key[]> {
  const keys = [...entries.keys()];
  tool.spend(20 * keys.length);
  if (order === "" || order === "@unsorted") {
    const isUnsorted =
      keys.every((key) => typeof key === "number") && keys.some((key, at) => key < (keys[at - 1] ?? key));
    return isUnsorted ? yield* mergeSort(tool, keys as number[], (left, right) => left - right) : keys;
  }
  const [, subject, kind, direction] = /^@(ind|val)_(str|num|type)_(asc|desc)$/.exec(order) ?? [];
  if (!subject) throw new Failure(`the order \`${order}' is not supported: use one such as "@val_num_asc"`);
  const pick = (key: Key): Value => (subject === "ind" ? key : entries.get(key));
  const byText = (left: Value, right: Value): number => variables.compare(variables.text(left), variables.text(right));
  const byValue = (left: Value, right: Value): number => {
    if (left instanceof Table || right instanceof Table) return rankOf(left) - rankOf(right);
    if (kind === "type") return rankOf(left) - rankOf(right) || variables.compare(left, right);
    return (kind === "num" && toNumber(left) - toNumber(right)) || byText(left, right);
  };
  const sign = direction === "asc" ? 1 : -1;
  return yield* mergeSort(
    tool,
    keys,
    (left, right) => sign * (byValue(pick(left), pick(right)) || compareText(String(left), String(right))),
    200,
  );
}
