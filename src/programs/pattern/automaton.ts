import type { Predicate } from "../kit/characters.ts";
import type { Item } from "./parse.ts";

type Node =
  | { readonly kind: "accept"; readonly id: number }
  | { readonly kind: "step"; readonly id: number; readonly test: Predicate; readonly next: Node }
  | { readonly kind: "fork"; readonly id: number; readonly next: Node[] }
  | { readonly kind: "not"; readonly id: number; readonly inner: Node; readonly next: Node };

/** All the places in a pattern that the text so far can lead to. */
export class State {
  readonly steps: Extract<Node, { kind: "step" }>[] = [];
  /** Each `!(...)` that is under way, with the state of what it negates. */
  readonly negations: [Extract<Node, { kind: "not" }>, State][] = [];
  readonly next = new Map<number, State>();
  accepts = false;
  key = "";

  get isDead(): boolean {
    return this.steps.length === 0 && this.negations.length === 0;
  }
}

/** Past this many characters of keys, states are no longer kept. */
const MAX_KEPT = 8192;

const lowerCase = (code: number): number => String.fromCodePoint(code).toLowerCase().codePointAt(0) as number;

/** Matches without backtracking, so that no pattern takes exponential time. */
export class Automaton {
  readonly start: State;
  /** The nodes visited since the caller last reset it. */
  work = 0;
  readonly #isBackward: boolean;
  readonly #ignoreCase: boolean;
  readonly #states = new Map<string, State>();
  readonly #starts = new Map<Node, State>();
  #kept = 0;
  #ids = 0;

  constructor(items: readonly Item[], isBackward: boolean, ignoreCase: boolean) {
    this.#isBackward = isBackward;
    this.#ignoreCase = ignoreCase;
    this.start = this.#close([this.#sequence(items, { kind: "accept", id: this.#ids++ })], []);
  }

  advance(state: State, code: number): State {
    let next = state.next.get(code);
    if (next) return next;
    next = this.#close(
      state.steps.filter(({ test }) => test(code)).map((step) => step.next),
      state.negations.map(([node, inner]) => [node, this.advance(inner, code)]),
    );
    this.work += state.steps.length;
    if (this.#kept++ < MAX_KEPT) state.next.set(code, next);
    return next;
  }

  #close(pending: Node[], negations: State["negations"]): State {
    const state = new State();
    const seen = new Set<number | string>();
    const negate = ([node, inner]: State["negations"][number]): void => {
      const key = `${node.id}(${inner.key})`;
      this.work += key.length >> 4;
      if (seen.has(key)) return;
      seen.add(key);
      state.negations.push([node, inner]);
      if (!inner.accepts) pending.push(node.next);
    };
    negations.forEach(negate);
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (seen.has(node.id)) continue;
      seen.add(node.id);
      if (node.kind === "accept") state.accepts = true;
      else if (node.kind === "step") state.steps.push(node);
      else if (node.kind === "fork") for (const next of node.next) pending.push(next);
      else {
        const inner = this.#starts.get(node) ?? this.#close([node.inner], []);
        this.#starts.set(node, inner);
        negate([node, inner]);
      }
    }
    this.work += 4 + seen.size;
    state.key = [...seen].sort().join();
    const known = this.#states.get(state.key);
    if (known) return known;
    this.#kept += state.key.length;
    if (this.#kept < MAX_KEPT) this.#states.set(state.key, state);
    return state;
  }

  #sequence(items: readonly Item[], last: Node): Node {
    return (this.#isBackward ? items : items.toReversed()).reduce((next, item) => this.#item(item, next), last);
  }

  #item(item: Item, next: Node): Node {
    const id = this.#ids++;
    if (item.kind === "set") return { kind: "step", id, test: item.test, next };
    if (item.kind === "character") {
      const own = item.character.codePointAt(0) as number;
      const test = (code: number): boolean => code === own || (this.#ignoreCase && lowerCase(code) === lowerCase(own));
      return { kind: "step", id, test, next };
    }
    const loop = { kind: "fork" as const, id: this.#ids++, next: [next] };
    if (item.kind === "star") {
      loop.next.push({ kind: "step", id, test: (): boolean => true, next: loop });
      return loop;
    }
    const { operator, choices } = item;
    const after: Node = operator === "!" ? { kind: "accept", id: this.#ids++ } : "*+".includes(operator) ? loop : next;
    const body: Node = { kind: "fork", id, next: choices.map((choice) => this.#sequence(choice, after)) };
    if (operator === "!") return { kind: "not", id: loop.id, inner: body, next };
    loop.next.push(body);
    return "*?".includes(operator) ? loop : body;
  }
}
