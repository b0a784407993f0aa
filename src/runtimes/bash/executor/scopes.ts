import type { Process } from "../../../worker/syscalls.ts";
import { bytesOfText, ShellArray } from "./array.ts";
import { outOfMemory } from "./errors.ts";

export type Value = string | ShellArray | undefined;

export interface Variable {
  value: Value;
  /** The letters of `declare`: a, A, i, l, n, r, t, u and x. */
  flags: string;
  /** Set if the shell works out its value at each use. */
  readonly isComputed?: boolean;
}

interface Stored extends Variable {
  /** What its owner has claimed for it. */
  bytes: number;
  readonly owner: Scopes;
  readonly epoch: number;
}

interface Binding {
  readonly variable: Stored;
  readonly depth: number;
  /** Set if it was assigned in front of a command, and lasts only as long as that. */
  readonly isTemporary: boolean;
  readonly outer: Binding | undefined;
}

const VARIABLE_UNITS = 30;

/** Where variables live. A subshell shares its parent's until one of them makes a change. */
export class Scopes {
  /** The depth of the running function's scope, or 0. */
  functionDepth = 0;
  readonly process: Process;
  readonly #globals: Map<string, Stored>;
  readonly #locals: Map<string, Binding>;
  /** For each depth, the names bound there. */
  readonly #names: string[][] = [];
  #depth = 0;
  /** Moves on whenever a subshell starts that runs beside its parent, after which both must copy to write. */
  readonly #family: { epoch: number };

  constructor(process: Process, parent?: Scopes) {
    this.process = process;
    this.#globals = new Map(parent ? parent.#globals : []);
    this.#locals = new Map(parent ? parent.#locals : []);
    this.#family = parent ? parent.#family : { epoch: 0 };
    if (parent) [this.#depth, this.functionDepth] = [parent.#depth, parent.functionDepth];
  }

  get count(): number {
    return this.#globals.size + this.#locals.size;
  }

  share(): void {
    this.#family.epoch++;
  }

  names(): string[] {
    this.process.charge(this.count * VARIABLE_UNITS);
    return [...new Set([...this.#globals.keys(), ...this.#locals.keys()])];
  }

  /** True if the running function has made it. */
  isLocal(name: string): boolean {
    const binding = this.#locals.get(name);
    return binding?.depth === this.functionDepth && !binding.isTemporary;
  }

  isTemporary(name: string): boolean {
    return this.#locals.get(name)?.isTemporary ?? false;
  }

  /** Makes a temporary variable outlast its command, by assigning it to the one that it hid. */
  persist(name: string): void {
    const binding = this.#locals.get(name);
    if (!binding?.isTemporary) return;
    const { value } = binding.variable;
    this.#unbind(name, binding);
    this.update(name, (variable) => Object.assign(variable, { value, flags: `${variable.flags.replace("x", "")}x` }));
  }

  /** What a program gets for a name. A local variable that has no value does not hide an exported one. */
  protected exportedVariable(name: string): Variable | undefined {
    let binding = this.#locals.get(name);
    while (binding && binding.variable.value === undefined) binding = binding.outer;
    const variable = binding?.variable ?? this.#globals.get(name);
    return variable?.flags.includes("x") ? variable : undefined;
  }

  stored(name: string, isGlobal = false): Variable | undefined {
    return (isGlobal ? undefined : this.#locals.get(name)?.variable) ?? this.#globals.get(name);
  }

  defineComputed(name: string, flags: string): void {
    const old = this.#globals.get(name);
    if (old) this.#release(old);
    this.#globals.set(name, { ...this.#create(undefined, flags), isComputed: true });
  }

  /** Changes a variable, which it makes if need be, and accounts for its new size. */
  update(name: string, change: (variable: Variable) => void, isGlobal = false): void {
    const binding = isGlobal ? undefined : this.#locals.get(name);
    let variable = binding?.variable ?? this.#globals.get(name);
    if (variable?.owner !== this || variable.epoch !== this.#family.epoch) {
      const value = variable?.value;
      if (variable) this.#release(variable);
      if (value instanceof ShellArray) this.process.charge(value.size * VARIABLE_UNITS);
      variable = this.#create(value instanceof ShellArray ? value.clone() : value, variable?.flags ?? "");
      if (binding) this.#locals.set(name, { ...binding, variable });
      else this.#globals.set(name, variable);
    }
    const before = variable.value;
    change(variable);
    const { value } = variable;
    const bytes = bytesOfText(name) + (value instanceof ShellArray ? value.bytes : bytesOfText(value));
    if (bytes <= variable.bytes) this.process.memory.release(variable.bytes - bytes);
    else if (!this.process.memory.claim(bytes - variable.bytes)) {
      // An interactive shell lives on, so it must not keep what was refused.
      variable.value = before === value ? undefined : before;
      throw outOfMemory();
    }
    variable.bytes = bytes;
  }

  /** Makes a variable in the running function's scope, or else in the innermost one. */
  bind(name: string, flags: string, isInFunction: boolean): void {
    const depth = isInFunction ? this.functionDepth : this.#depth;
    let outer = this.#locals.get(name);
    // As in `x=1 local x`, where the function's variable takes the place of the temporary one.
    for (; outer && outer.depth > depth; outer = outer.outer) this.#unbind(name, outer);
    if (outer?.depth === depth) return;
    this.#locals.set(name, { variable: this.#create(undefined, flags), depth, isTemporary: !isInFunction, outer });
    this.#names[depth] ??= [];
    this.#names[depth].push(name);
  }

  /** A function's own variable stays local. Any other uncovers the one that it hid. */
  remove(name: string): void {
    const binding = this.#locals.get(name);
    if (this.isLocal(name)) this.update(name, (variable) => Object.assign(variable, { value: undefined, flags: "" }));
    else if (binding) this.#unbind(name, binding);
    else {
      const variable = this.#globals.get(name);
      if (variable) this.#release(variable);
      this.#globals.delete(name);
    }
  }

  /** Opens a scope, and returns the function that closes it. */
  enter(isFunction: boolean): () => void {
    const { functionDepth } = this;
    const depth = ++this.#depth;
    if (isFunction) this.functionDepth = depth;
    return (): void => {
      for (const name of this.#names[depth]?.splice(0) ?? []) {
        const binding = this.#locals.get(name);
        if (binding?.depth === depth) this.#unbind(name, binding);
      }
      [this.#depth, this.functionDepth] = [depth - 1, functionDepth];
    };
  }

  /** Uncovers what the innermost scope hides, and returns the function that covers it again. */
  hide(): () => void {
    const hidden = (this.#names[this.#depth] ?? []).map((name) => [name, this.#locals.get(name) as Binding] as const);
    for (const [name, { outer }] of hidden) this.#rebind(name, outer);
    return (): void => {
      for (const [name, binding] of hidden) this.#rebind(name, { ...binding, outer: this.#locals.get(name) });
    };
  }

  #rebind(name: string, binding: Binding | undefined): void {
    if (binding) this.#locals.set(name, binding);
    else this.#locals.delete(name);
  }

  #unbind(name: string, { variable, outer }: Binding): void {
    this.#release(variable);
    this.#rebind(name, outer);
  }

  #create(value: Value, flags: string): Stored {
    return { value, flags, isComputed: false, bytes: 0, owner: this, epoch: this.#family.epoch };
  }

  #release(variable: Stored): void {
    if (variable.owner === this) this.process.memory.release(variable.bytes);
  }
}
