import { type IDBPDatabase, openDB } from "idb";
import type { CaseResult } from "sandglass/eval";
import type { NamedFile } from "./picks.ts";

// The last evaluation, kept over a reload. Its results are added a batch at a time, so a long run costs no more to
// keep at its end than at its start.

const DATABASE = "sandglass-playground:evaluation";
const LAST = "last";

export interface KeptRun {
  /** Tells this run's results from those of one that another tab is making. */
  readonly id: number;
  readonly files: readonly NamedFile[];
  readonly engines?: Record<string, string> | undefined;
}

async function withDatabase<Result>(use: (database: IDBPDatabase) => Promise<Result>): Promise<Result> {
  const database = await openDB(DATABASE, 1, {
    upgrade(created): void {
      created.createObjectStore("run");
      created.createObjectStore("results", { autoIncrement: true });
    },
  });
  return use(database).finally(() => database.close());
}

/** Replaces the run that was kept. */
export function keepRun(run: KeptRun, results: readonly CaseResult[]): Promise<unknown> {
  return withDatabase((database) => {
    const transaction = database.transaction(["run", "results"], "readwrite");
    const batches = transaction.objectStore("results");
    const steps = [
      transaction.objectStore("run").put(run, LAST),
      batches.clear(),
      batches.add({ id: run.id, results }),
    ];
    return Promise.all([...steps, transaction.done]);
  });
}

export function keepResults({ id }: KeptRun, results: readonly CaseResult[]): Promise<unknown> {
  return withDatabase((database) => database.add("results", { id, results }));
}

export function forgetRun(): Promise<unknown> {
  return withDatabase((database) => Promise.all([database.clear("run"), database.clear("results")]));
}

export function lastRun(): Promise<(KeptRun & { results: CaseResult[] }) | undefined> {
  return withDatabase(async (database) => {
    const run: KeptRun | undefined = await database.get("run", LAST);
    const batches: { id: number; results: CaseResult[] }[] = await database.getAll("results");
    return run && { ...run, results: batches.filter(({ id }) => id === run.id).flatMap(({ results }) => results) };
  });
}
