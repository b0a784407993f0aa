import { openDB } from "idb";
import { localStore } from "sandglass";
import { onTestFinished } from "vitest";
import { isBrowser } from "./guests.ts";

async function inIndexedDb() {
  const name = `test-${Math.random()}`;
  const using = async (use) => {
    const database = await openDB(`sandglass:${name}`, 1, {
      upgrade: (created) => created.createObjectStore("records"),
    });
    return use(database).finally(() => database.close());
  };
  onTestFinished(() => void indexedDB.deleteDatabase(`sandglass:${name}`));
  return {
    name,
    names: () => using((database) => database.getAllKeys("records")),
    get: (key) => using((database) => database.get("records", key)),
    put: (key, bytes) =>
      using((database) => (bytes ? database.put("records", bytes, key) : database.delete("records", key))),
  };
}

async function inFolder() {
  const [fs, os] = await Promise.all(["node:fs", "node:os"].map((module) => import(/* @vite-ignore */ module)));
  const name = fs.mkdtempSync(`${os.tmpdir()}/sandglass-store-`);
  onTestFinished(() => fs.rmSync(name, { recursive: true, force: true }));
  return {
    name,
    names: async () =>
      fs
        .readdirSync(name, { recursive: true })
        .filter((key) => !key.startsWith("locks") && fs.statSync(`${name}/${key}`).isFile())
        .sort(),
    get: async (key) => new Uint8Array(fs.readFileSync(`${name}/${key}`)),
    async put(key, bytes) {
      fs.mkdirSync(`${name}/${key}`.replace(/[^/]*$/, ""), { recursive: true });
      return bytes ? fs.writeFileSync(`${name}/${key}`, bytes) : fs.rmSync(`${name}/${key}`);
    },
  };
}

/** A new local store, with a way to its records that goes round the package. */
export async function rawStore() {
  const raw = await (isBrowser ? inIndexedDb() : inFolder());
  const records = async () =>
    Object.fromEntries(await Promise.all((await raw.names()).map(async (key) => [key, await raw.get(key)])));
  return {
    ...raw,
    records,
    store: localStore(raw.name),
    size: async () => Object.values(await records()).reduce((sum, { length }) => sum + length, 0),
    /** Another store with these records, of which the page remembers nothing. */
    async copy(change = () => {}) {
      const [twin, all] = [await rawStore(), await records()];
      change(all);
      for (const [key, bytes] of Object.entries(all)) await twin.put(key, bytes);
      return twin;
    },
  };
}

export function noise(length, seed = 1) {
  let state = seed * 7919;
  return Uint8Array.from({ length }, () => {
    state = Math.imul(state, 1_103_515_245) + 12_345;
    return state >>> 23;
  });
}

export const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
