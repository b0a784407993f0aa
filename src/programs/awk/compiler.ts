import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { concatenate } from "../kit/text-builder.ts";
import { Code, constant, type Getter, Label } from "./code.ts";
import { type Callee, Expressions } from "./expressions.ts";
import type { Instruction, Machine, Step } from "./machine.ts";
import { orderedKeys } from "./ordering.ts";
import { compilePlace } from "./places.ts";
import { type Expression, type Rule, type Script, type Statement, WHOLE_RECORD } from "./tree.ts";
import { KeyList, misusedArray, Numeric, Table, type Value } from "./value.ts";

type Of<Type extends Statement["type"]> = Statement & { type: Type };

/** Where `break`, `continue`, `next` and `nextfile` go from here, if they are allowed. */
type Exits = Partial<Record<"break" | "continue" | "next" | "nextfile", Label>>;

/** A parameter that is passed on to one that is an array is an array too. */
function inferArrays({ functions }: Script, machine: Machine): void {
  for (let hasChanged = true; hasChanged; machine.tool.bill()) {
    hasChanged = false;
    for (const { arrays, passed } of functions.values()) {
      for (const { name, callee, position } of passed) {
        const other = functions.get(callee);
        machine.tool.spend(50);
        if (arrays.has(name) || !other?.arrays.has(other.parameters[position] ?? "")) continue;
        arrays.add(name);
        hasChanged = true;
      }
    }
  }
}

export class Compiler {
  readonly #machine: Machine;
  readonly #code: Code;
  readonly #callees = new Map<string, Callee>();
  readonly #expressions: Expressions;
  readonly #ending = new Label();
  readonly #halt = new Label();
  #isEnding = false;
  #isInFunction = false;

  constructor(machine: Machine) {
    this.#machine = machine;
    this.#code = new Code(machine);
    this.#expressions = new Expressions(machine, this.#code, this.#callees);
  }

  compile(script: Script): Instruction[] {
    const code = this.#code;
    inferArrays(script, this.#machine);
    for (const [name, definition] of script.functions) {
      const parameters = new Map(definition.parameters.map((parameter, slot) => [parameter, slot]));
      this.#callees.set(name, {
        definition,
        start: new Label(),
        scope: { parameters, slots: definition.parameters.length },
      });
    }
    const exits = { next: new Label(), nextfile: new Label() };
    this.#block(script.BEGIN, {});
    if (script.rules.length + script.END.length + script.BEGINFILE.length + script.ENDFILE.length === 0)
      code.jump(this.#halt);
    this.#mainLoop(script, exits);
    code.place(this.#ending);
    code.emit(() => {
      this.#isEnding = true;
    });
    this.#block(script.END, {});
    code.jump(this.#halt);
    this.#isInFunction = true;
    for (const { definition, start, scope } of this.#callees.values()) {
      code.scope = scope;
      code.place(start);
      this.#block([definition.body, { type: "return", value: undefined }], exits);
    }
    code.place(this.#halt);
    return code.finish();
  }

  #mainLoop({ BEGINFILE, ENDFILE, rules }: Script, exits: { next: Label; nextfile: Label }): void {
    const [machine, code] = [this.#machine, this.#code];
    const { input, record } = machine;
    const nextFile = code.place(new Label());
    code.jump(
      this.#ending,
      code.wait(() => input.open()),
      false,
    );
    this.#block(BEGINFILE, { nextfile: exits.nextfile });
    code.place(exits.next);
    const readSlowly = function* (): Task<void> {
      const text = yield* input.nextOfFile();
      if (text === undefined) machine.address = exits.nextfile.address;
      else yield* record.set(text) ?? [];
    };
    code.emit(() => {
      const text = input.buffered();
      return text === undefined ? readSlowly() : record.set(text);
    });
    for (const rule of rules) this.#rule(rule, exits);
    code.jump(exits.next);
    code.place(exits.nextfile);
    this.#block(ENDFILE, {});
    code.emit(() => input.close());
    code.jump(nextFile);
  }

  #rule({ first, last, action }: Rule, exits: Exits): void {
    const code = this.#code;
    const [inside, end] = [new Label(), new Label()];
    let isOpen = false;
    if (last) code.jump(inside, () => isOpen);
    if (first) code.jump(end, this.#expressions.test(first), false);
    code.place(inside);
    if (last) {
      const closes = this.#expressions.test(last);
      code.emit(() => {
        isOpen = !closes();
      });
    }
    this.#statement(action, exits);
    code.place(end);
  }

  #block(body: readonly Statement[], exits: Exits): void {
    for (const statement of body) this.#statement(statement, exits);
  }

  #statement(node: Statement, exits: Exits): void {
    if (node.type === "block") this.#block(node.body, exits);
    else if (node.type === "print" || node.type === "printf") this.#print(node);
    else if (node.type === "if") this.#if(node, exits);
    else if (node.type === "loop") this.#loop(node, exits);
    else if (node.type === "each") this.#each(node, exits);
    else if (node.type === "switch") this.#switch(node, exits);
    else this.#code.emit(this.#simple(node, exits));
  }

  #simple(node: Statement, exits: Exits): Step {
    const [machine, expressions] = [this.#machine, this.#expressions];
    switch (node.type) {
      case "expression": {
        const value = expressions.value(node.value);
        return () => void value();
      }
      case "delete": {
        const { target } = node;
        const [table, key] = target.type === "element" ? expressions.element(target) : [expressions.table(target)];
        return () => (key ? table().delete(key()) : table().clear());
      }
      case "return": {
        if (!this.#isInFunction) throw new Failure("`return' used outside function context", 1);
        const value = node.value ? expressions.value(node.value) : constant(undefined);
        return () => {
          const result = value();
          machine.leave(result instanceof Table ? misusedArray() : result);
        };
      }
      case "exit": {
        const status = node.value && expressions.number(node.value);
        return () => {
          if (status) machine.tool.status = status() & 0xff;
          machine.unwind((this.#isEnding ? this.#halt : this.#ending).address);
        };
      }
      default: {
        const label = exits[node.type as keyof Exits];
        if (!label) throw new Failure(`\`${node.type}' is not allowed here`, 1);
        if (node.type.startsWith("next")) return () => machine.unwind(label.address);
        return () => {
          machine.address = label.address;
        };
      }
    }
  }

  #if({ test, yes, no }: Of<"if">, exits: Exits): void {
    const code = this.#code;
    const [otherwise, end] = [new Label(), new Label()];
    code.jump(otherwise, this.#expressions.test(test), false);
    this.#statement(yes, exits);
    if (no) code.jump(end);
    code.place(otherwise);
    if (no) this.#statement(no, exits);
    code.place(end);
  }

  #loop({ test, body, step, testsLast }: Of<"loop">, exits: Exits): void {
    const code = this.#code;
    const [testing, inner] = [new Label(), { ...exits, break: new Label(), continue: new Label() }];
    if (!testsLast) code.jump(testing);
    const top = code.place(new Label());
    this.#statement(body, inner);
    code.place(inner.continue);
    if (step) this.#statement(step, exits);
    code.place(testing);
    code.jump(top, test && this.#expressions.test(test));
    code.place(inner.break);
  }

  #each({ target, array, body }: Of<"each">, exits: Exits): void {
    const [machine, code] = [this.#machine, this.#code];
    const { variables } = machine;
    const inner = { ...exits, break: new Label(), continue: new Label() };
    const [table, settings] = [this.#expressions.table(array), variables.table("PROCINFO")];
    const getKeys = code.wait(function* (): Task<KeyList> {
      return new KeyList(yield* orderedKeys(machine, table(), variables.text(settings.entries.get("sorted_in"))));
    });
    code.place(inner.continue);
    const place = compilePlace(this.#expressions, target);
    code.emit(() => {
      const key = getKeys().next();
      if (key === undefined) machine.address = inner.break.address;
      else place.locate();
      return key === undefined ? undefined : place.set(typeof key === "number" ? new Numeric(String(key), key) : key);
    });
    this.#statement(body, inner);
    code.jump(inner.continue);
    code.place(inner.break);
  }

  #switch({ value, cases }: Of<"switch">, exits: Exits): void {
    const [code, expressions] = [this.#code, this.#expressions];
    const { variables } = this.#machine;
    const subject = code.fix(expressions.value(value));
    const inner = { ...exits, break: new Label() };
    const starts = cases.map(() => new Label());
    const matches = (label: Expression): Getter<boolean> => {
      if (label.type === "regex") return code.wait(() => variables.regex(label.source).test(variables.text(subject())));
      const wanted = expressions.value(label);
      return () => variables.compare(subject(), wanted()) === 0;
    };
    for (const [index, { label }] of cases.entries()) if (label) code.jump(starts[index] as Label, matches(label));
    code.jump(starts[cases.findIndex(({ label }) => !label)] ?? inner.break);
    for (const [index, { body }] of cases.entries()) {
      code.place(starts[index] as Label);
      this.#block(body, inner);
    }
    code.place(inner.break);
  }

  #print({ type, args, to }: Of<"print" | "printf">): void {
    const { variables, streams, tool } = this.#machine;
    const { OFS, ORS, OFMT } = variables.special;
    const expressions = this.#expressions;
    const compile = (node: Expression) => (): Getter =>
      type === "print" && node.type === "field" ? expressions.text(node) : expressions.value(node);
    const nodes = args.length > 0 ? args : [WHOLE_RECORD];
    const values = this.#code.inOrder<Value[]>((to ? [...nodes, to.name] : nodes).map(compile));
    const name = to && values.pop();
    const first = values.shift() as Getter;
    const render = (): string => {
      if (type === "printf")
        return variables.formatter.format(
          variables.text(first()),
          values.map((get) => get()),
        );
      let text = variables.text(first(), OFMT);
      for (const get of values) text = concatenate(tool, text, variables.text(OFS.value) + variables.text(get(), OFMT));
      return text + variables.text(ORS.value);
    };
    this.#code.emit(() => {
      const text = render();
      return to && name ? streams.write(to.operator, variables.text(name()), text) : tool.out.write(text);
    });
  }
}
