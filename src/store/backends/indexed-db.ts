import { type IDBPDatabase, openDB } from "idb";
import { SandboxError } from "../../errors.ts";
import { type Backend, type Bytes, type Release, storeIsFull, storeIsNewer } from "./backend.ts";

const TABLE = "records";
const DATABASE_VERSION = 1;
const MAX_RETRIES = 2;

function explain(error: unknown): SandboxError {
  if (error instanceof SandboxError) return error;
  const { name, message } = error as Error;
  if (name === "QuotaExceededError") return storeIsFull(error);
  if (name === "VersionError") return storeIsNewer(`${DATABASE_VERSION + 1} or later`);
  return new SandboxError("unavailable", `The browser's storage cannot be used: ${message}`, {
    hint: "It needs IndexedDB and Web Locks: an https or localhost page that may store data. memoryStore() needs neither.",
    cause: error,
  });
}

function takeLock(name: string, waitMs: number): Promise<Release | undefined> {
  if (!navigator.locks) throw new Error("this page has no Web Locks.");
  return new Promise((resolve, reject) => {
    const options = waitMs === 0 ? { ifAvailable: true } : { signal: AbortSignal.timeout(waitMs) };
    const hold = (lock: Lock | null): Promise<void> | undefined =>
      lock
        ? new Promise((release) =>
            resolve(async () => {
              release();
              await held;
            }),
          )
        : void resolve(undefined);
    const held = navigator.locks
      .request(name, options, hold)
      .catch((error: Error) => (options.signal?.aborted ? resolve(undefined) : reject(error)));
  });
}

export function indexedDbBackend(databaseName: string): Backend {
  let opening: Promise<IDBPDatabase> | undefined;
  const forget = (): void => {
    opening?.then((database) => database.close()).catch(() => {});
    opening = undefined;
  };

  /**
   * Browsers drop a connection under memory pressure, or after a tab has been in the background, and a new one then
   * works. A transaction is all or nothing, and running one twice changes nothing, so any of them can be tried again.
   */
  async function using<Result>(
    use: (database: IDBPDatabase) => Promise<Result>,
    retries = MAX_RETRIES,
  ): Promise<Result> {
    try {
      opening ??= openDB(databaseName, DATABASE_VERSION, {
        upgrade: (database): void => void database.createObjectStore(TABLE),
        // Another tab wants to upgrade or delete the database.
        blocking: forget,
        terminated: forget,
      });
      return await use(await opening);
    } catch (error) {
      forget();
      const explained = explain(error);
      if (retries === 0 || explained.code !== "unavailable") throw explained;
      return using(use, retries - 1);
    }
  }

  /** A value of another type is as good as damaged, which its checksum then shows. */
  const asBytes = (value: unknown): Bytes | undefined =>
    value === undefined || value instanceof Uint8Array ? (value as Bytes | undefined) : new Uint8Array(0);

  return {
    get: (names) =>
      using(async (database) => {
        const { store, done } = database.transaction(TABLE);
        const [values] = await Promise.all([Promise.all(names.map((name) => store.get(name))), done]);
        return values.map(asBytes);
      }),
    list: (kind) =>
      using(async (database) =>
        (await database.getAllKeys(TABLE, IDBKeyRange.bound(`${kind}/`, `${kind}/~`))).map(String),
      ),
    write: (steps) =>
      using(async (database) => {
        // Else a browser may say that it is done before the disk has it.
        const transaction = database.transaction(TABLE, "readwrite", { durability: "strict" });
        const { store, done } = transaction;
        try {
          for (const [name, bytes] of steps.flatMap((step) => [...step])) {
            // `done` reports the failure.
            (bytes ? store.put(bytes, name) : store.delete(name)).catch(() => {});
          }
        } catch (error) {
          done.catch(() => {});
          transaction.abort();
          throw error;
        }
        await done;
      }),
    async lock(name, waitMs): Promise<Release | undefined> {
      try {
        return await takeLock(`${databaseName}/${name}`, waitMs);
      } catch (error) {
        throw explain(error);
      }
    },
  };
}
