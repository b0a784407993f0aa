import type { Repository } from "../../store/repository.ts";
import { checkFilled } from "../files/arguments.ts";
import { invalid } from "../options/arguments.ts";
import type { Store } from "./types.ts";

const LONGEST_TAG = 255;

/** Also what tells a store of ours from any other object. */
export const openers = new WeakMap<Store, () => Promise<Repository>>();

export function checkStore(store: unknown): Store {
  if (openers.has(store as Store)) return store as Store;
  throw invalid("store", "what localStore() or memoryStore() gives", store);
}

export const repositoryOf = (store: Store): Promise<Repository> => (openers.get(store) as () => Promise<Repository>)();

export function checkTag(tag: unknown): string {
  const text = checkFilled("tag", tag);
  if (text.length > LONGEST_TAG) throw invalid("tag", `at most ${LONGEST_TAG} characters`, tag);
  if (/^[0-9a-f]{64}$/.test(text)) throw invalid("tag", "something that cannot be taken for a snapshot's id", tag);
  return text;
}
