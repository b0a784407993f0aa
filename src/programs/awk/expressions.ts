import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { concatenate } from "../kit/text-builder.ts";
import { compileAssignment, compileStep } from "./assignments.ts";
import { compileBuiltin } from "./builtins.ts";
import { type Code, constant, type Getter, Label } from "./code.ts";
import type { Machine } from "./machine.ts";
import { arithmetic, comparison } from "./operators.ts";
import { compilePlace } from "./places.ts";
import { type Expression, type FunctionDefinition, isTarget, WHOLE_RECORD } from "./tree.ts";
import { fromInput, isTrue, type Key, parseNumber, Table, toNumber, type Value } from "./value.ts";

type Of<Type extends Expression["type"]> = Extract<Expression, { type: Type }>;

/** A function of the program. */
export interface Callee {
  readonly definition: FunctionDefinition;
  readonly start: Label;
  readonly scope: Code["scope"];
}

const TESTS = ["&&", "||", "~", "!~", "<", "<=", ">", ">=", "==", "!="];

/** Compiles expressions, each to the type that its context wants. */
export class Expressions {
  readonly machine: Machine;
  readonly code: Code;
  readonly #callees: ReadonlyMap<string, Callee>;

  constructor(machine: Machine, code: Code, callees: ReadonlyMap<string, Callee>) {
    this.machine = machine;
    this.code = code;
    this.#callees = callees;
  }

  value(node: Expression): Getter {
    const { record } = this.machine;
    this.code.countNode();
    switch (node.type) {
      case "constant":
        return constant(node.value);
      case "variable":
        return compilePlace(this, node).get;
      case "field": {
        const index = this.fieldIndex(node.index);
        return () => record.value(index());
      }
      case "element": {
        const [table, key] = this.element(node);
        return () => table().get(key());
      }
      case "list":
        if (node.items.length > 1) throw new Failure("syntax error: a list in parentheses must be followed by `in'", 1);
        return this.value(node.items[0] as Expression);
      case "assign":
        return compileAssignment(this, node);
      case "step":
        return compileStep(this, node);
      case "conditional":
        return this.#conditional(
          node.test,
          () => this.value(node.yes),
          () => this.value(node.no),
        );
      case "call":
        return this.#call(node.name, node.args);
      case "builtin":
        return compileBuiltin(this, node.name, node.args);
      case "getline":
        return this.#getline(node);
      default:
        return this.#operation(node);
    }
  }

  values(nodes: readonly Expression[]): Getter[] {
    return this.code.inOrder<Value[]>(nodes.map((node) => () => this.value(node)));
  }

  number(node: Expression): Getter<number> {
    if (node.type === "constant") return constant(toNumber(node.value));
    if (node.type === "field") {
      const text = this.text(node);
      return () => parseNumber(text());
    }
    const value = this.value(node);
    return () => toNumber(value());
  }

  text(node: Expression): Getter<string> {
    const { record, variables } = this.machine;
    if (node.type === "field") {
      const index = this.fieldIndex(node.index);
      return () => record.text(index());
    }
    const value = this.value(node);
    return () => variables.text(value());
  }

  fieldIndex(node: Expression): Getter<number> {
    const index = this.number(node);
    return () => Math.trunc(index());
  }

  /** The source of a pattern, which may be any text. */
  pattern(node: Expression): Getter<string> {
    if (node.type !== "regex") return this.text(node);
    const { source } = node;
    this.machine.variables.regex(source);
    return () => source;
  }

  test(node: Expression): Getter<boolean> {
    const { code } = this;
    const { variables } = this.machine;
    if (node.type === "regex") return this.test({ type: "binary", operator: "~", left: WHOLE_RECORD, right: node });
    if (node.type === "in") {
      const [table, key] = this.element(node);
      return () => table().entries.has(key());
    }
    if (node.type === "unary" && node.operator === "!") {
      const operand = this.test(node.operand);
      return () => !operand();
    }
    if (node.type !== "binary" || !TESTS.includes(node.operator)) {
      const value = this.value(node);
      return () => isTrue(value());
    }
    const { operator, left, right } = node;
    if (operator === "&&")
      return this.#conditional(
        left,
        () => this.test(right),
        () => constant(false),
      );
    if (operator === "||")
      return this.#conditional(
        left,
        () => constant(true),
        () => this.test(right),
      );
    if (!operator.endsWith("~"))
      return comparison(operator, variables, ...code.inOrder([() => this.value(left), () => this.value(right)]));
    const [text, source] = code.inOrder([() => this.text(left), () => this.pattern(right)]);
    const matches = code.wait(() => variables.regex(source()).test(text()));
    return operator === "~" ? matches : (): boolean => !matches();
  }

  table(node: Expression): Getter<Table> {
    if (!isTarget(node) || node.type === "field") throw new Failure("attempt to use a scalar as an array");
    const { variables } = this.machine;
    const { locate, get, set } = compilePlace(this, node);
    return (): Table => {
      locate();
      const value = get();
      if (value instanceof Table) return value;
      const table = variables.asTable(value);
      set(table);
      return table;
    };
  }

  element({ array, keys }: { array: Expression; keys: readonly Expression[] }): readonly [Getter<Table>, Getter<Key>] {
    const { variables } = this.machine;
    const compileKey = (): Getter<Key> => {
      const separator: Expression = { type: "variable", name: "SUBSEP" };
      const [only] = keys;
      const parts =
        keys.length === 1 && only?.type === "field"
          ? [this.text(only)]
          : this.values(keys.flatMap((key, at) => (at > 0 ? [separator, key] : key)));
      const [first] = parts;
      if (first && parts.length === 1) return () => variables.key(first());
      return () =>
        variables.key(parts.reduce((key, part) => concatenate(this.machine.tool, key, variables.text(part())), ""));
    };
    return this.code.inOrder([() => this.table(array), compileKey]);
  }

  #operation(node: Of<"regex" | "in" | "unary" | "binary">): Getter {
    if (node.type === "unary" && node.operator !== "!") {
      const operand = this.number(node.operand);
      return node.operator === "-" ? (): number => -operand() : operand;
    }
    if (node.type !== "binary" || TESTS.includes(node.operator)) {
      const test = this.test(node);
      return () => (test() ? 1 : 0);
    }
    if (node.operator === " ") {
      const { tool } = this.machine;
      const [left, right] = this.code.inOrder([() => this.text(node.left), () => this.text(node.right)]);
      return () => concatenate(tool, left(), right());
    }
    const [left, right] = this.code.inOrder([() => this.number(node.left), () => this.number(node.right)]);
    const apply = arithmetic(node.operator);
    return () => apply(left(), right());
  }

  #conditional<Result>(
    condition: Expression,
    compileYes: () => Getter<Result>,
    compileNo: () => Getter<Result>,
  ): Getter<Result> {
    const { code } = this;
    const test = this.test(condition);
    const [[yes, addYes], [no, addNo]] = [code.defer(compileYes), code.defer(compileNo)];
    if (!(addYes || addNo)) return () => (test() ? yes() : no());
    const [otherwise, end] = [new Label(), new Label()];
    const [get, set] = code.temporary<Result>();
    code.jump(otherwise, test, false);
    addYes?.();
    code.emit(() => set(yes()));
    code.jump(end);
    code.place(otherwise);
    addNo?.();
    code.emit(() => set(no()));
    code.place(end);
    return get;
  }

  #call(name: string, nodes: readonly Expression[]): Getter {
    const { machine, code } = this;
    const callee = this.#callees.get(name);
    if (!callee) throw new Failure(`function \`${name}' not defined`);
    const { parameters, arrays } = callee.definition;
    if (nodes.length > parameters.length)
      throw new Failure(`function \`${name}' called with more arguments than declared`);
    const args = code.inOrder<Value[]>(
      nodes.map((node, at) => () => (arrays.has(parameters[at] as string) ? this.table(node) : this.value(node))),
    );
    code.emit(() =>
      machine.call(
        callee.start.address,
        args.map((get) => get()),
        callee.scope.slots,
      ),
    );
    return code.fix(() => machine.returned);
  }

  #getline({ target, from }: Of<"getline">): Getter {
    const { streams, input } = this.machine;
    const [name, getPlace] = this.code.inOrder([
      () => (from ? this.text(from.name) : constant("")),
      () => constant(compilePlace(this, target ?? WHOLE_RECORD)),
    ]);
    const place = getPlace();
    return this.code.wait(function* (): Task<number> {
      const source = from ? yield* streams.reader(from.operator, name()) : input;
      if (!source) return -1;
      const text = source.buffered() ?? (yield* source.next());
      if (text === undefined) return 0;
      place.locate();
      yield* place.set(fromInput(text)) ?? [];
      return 1;
    });
  }
}
