import type { Task, Wait } from "../../worker/syscalls.ts";
import type { Tool } from "../kit/tool.ts";
import {
  abs,
  add,
  type Decimal,
  decimal,
  digitsAt,
  divide,
  formatNumber,
  multiply,
  parseNumber,
  power,
  RuntimeError,
  remainder,
  squareRoot,
  unitsFor,
  ZERO,
} from "./decimal.ts";
import { callLibrary, LIBRARY } from "./library.ts";
import type { Definition, Expression, Statement, Variable } from "./parser.ts";
import { type Cells, Variables } from "./variables.ts";

/** A task that may also yield the body of a function, for `run` to finish first. That keeps the host's stack flat. */
type Work<Result> = Generator<Wait | undefined | { readonly body: Work<void> }, Result, void>;

type Of<Type extends Expression["type"]> = Extract<Expression, { type: Type }>;

/** How a statement ends, unless it just does: a number is what a function returns. */
type Jump = "break" | "continue" | Decimal | undefined;

export class Halted {}

const DEEPEST_CALL = 20_000;
const CALL_BYTES = 2000;
const NODE_UNITS = 200;

const truth = (isTrue: boolean): Decimal => decimal(isTrue ? 1n : 0n);

export class Interpreter {
  readonly variables: Variables;
  readonly #tool: Tool;
  readonly #hasLibrary: boolean;
  readonly #lineLength: number;
  readonly #functions = new Map<string, Definition>();
  /** For each call in progress, what gives its variables back. */
  readonly #frames: (() => void)[][] = [];
  #column = 0;

  constructor(tool: Tool, hasLibrary: boolean, lineLength: number) {
    this.#tool = tool;
    this.#hasLibrary = hasLibrary;
    this.#lineLength = lineLength;
    this.variables = new Variables(tool);
    if (hasLibrary) this.variables.settings.scale = 20;
  }

  *run(body: Statement[]): Task<void> {
    const stack: Work<unknown>[] = [this.#execute({ type: "block", body })];
    try {
      for (let work = stack.at(-1); work; work = stack.at(-1)) {
        const step = work.next();
        if (step.done) stack.pop();
        else if (step.value && "body" in step.value) stack.push(step.value.body);
        else yield step.value;
      }
    } finally {
      while (this.#frames.length > 0) this.#leave();
    }
  }

  #leave(): void {
    for (const undo of this.#frames.pop()?.reverse() ?? []) undo();
    this.#tool.release(CALL_BYTES);
  }

  #write(text: string): void {
    for (const character of text) {
      const wraps = character !== "\n" && this.#lineLength > 2 && this.#column === this.#lineLength - 2;
      this.#tool.out.write(wraps ? `\\\n${character}` : character);
      this.#column = character === "\n" ? 0 : wraps ? 1 : this.#column + 1;
    }
    this.#tool.spend(30 * text.length);
  }

  *#print(number: Decimal): Task<void> {
    this.#tool.spend(unitsFor(number.size + number.scale));
    this.#write(yield* formatNumber(this.#tool, number, this.variables.settings.obase));
    this.variables.set("last", 0, number);
  }

  *#holds(test: Expression): Work<boolean> {
    return (yield* this.#evaluate(test)).digits !== 0n;
  }

  *#execute(node: Statement): Work<Jump> {
    if (this.#tool.spend(NODE_UNITS)) yield* this.#tool.pause();
    if (node.type === "expression") {
      const { value } = node;
      const number = yield* this.#evaluate(value);
      if (value.type === "assign" || (value.type === "call" && this.#functions.get(value.name)?.isVoid))
        return undefined;
      yield* this.#print(number);
      this.#write("\n");
    } else if (node.type === "print") {
      for (const item of node.items) {
        if (typeof item === "string") this.#write(item);
        else yield* this.#print(yield* this.#evaluate(item));
      }
    } else if (node.type === "block") {
      for (const statement of node.body) {
        const jump = yield* this.#execute(statement);
        if (jump) return jump;
      }
    } else if (node.type === "if") {
      const branch = (yield* this.#holds(node.test)) ? node.yes : node.no;
      return branch && (yield* this.#execute(branch));
    } else if (node.type === "loop") {
      for (
        node.start && (yield* this.#evaluate(node.start));
        !node.test || (yield* this.#holds(node.test));
        node.step && (yield* this.#evaluate(node.step))
      ) {
        const jump = yield* this.#execute(node.body);
        if (jump && jump !== "continue") return jump === "break" ? undefined : jump;
      }
    } else if (node.type === "define") this.#functions.set(node.name, node);
    else if (node.type === "return") return node.value ? yield* this.#evaluate(node.value) : ZERO;
    else if (node.type === "halt") throw new Halted();
    else return node.type;
    return undefined;
  }

  *#indexOf({ name, index }: Variable): Work<number> {
    if (!index && name.endsWith("[]")) throw new RuntimeError(`${name} is an array`);
    return index ? Number(digitsAt(yield* this.#evaluate(index), 0)) : 0;
  }

  *#evaluate(node: Expression): Work<Decimal> {
    const { variables } = this;
    if (this.#tool.spend(NODE_UNITS)) yield* this.#tool.pause();
    if (node.type === "number") {
      this.#tool.spend(unitsFor(node.text.length));
      return parseNumber(node.text, variables.settings.ibase);
    }
    if (node.type === "variable") return variables.get(node.name, yield* this.#indexOf(node));
    if (node.type === "call") return yield* this.#call(node);
    if (node.type === "binary") return yield* this.#chain(node);
    if (node.type === "unary") {
      const operand = yield* this.#evaluate(node.operand);
      return node.operator === "("
        ? operand
        : node.operator === "!"
          ? truth(operand.digits === 0n)
          : { ...operand, digits: -operand.digits };
    }
    const index = yield* this.#indexOf(node.target);
    const old = variables.get(node.target.name, index);
    const operand = node.type === "step" ? decimal(node.by) : yield* this.#evaluate(node.value);
    const operator = node.type === "step" ? "+" : node.operator;
    const value = operator ? yield* this.#apply(operator, old, operand) : operand;
    variables.set(node.target.name, index, value);
    return node.type === "step" && !node.isPrefix ? old : value;
  }

  *#chain(last: Of<"binary">): Work<Decimal> {
    const links = [last];
    for (const { left } of links) if (left.type === "binary") links.push(left);
    let value = yield* this.#evaluate((links.at(-1) as Of<"binary">).left);
    for (const { operator, right } of links.reverse()) {
      if (operator === "&&") value = truth(value.digits !== 0n && (yield* this.#holds(right)));
      else if (operator === "||") value = truth(value.digits !== 0n || (yield* this.#holds(right)));
      else value = yield* this.#apply(operator, value, yield* this.#evaluate(right));
    }
    return value;
  }

  *#apply(operator: string, left: Decimal, right: Decimal): Task<Decimal> {
    const { scale } = this.variables.settings;
    let result: Decimal;
    if (operator === "*") result = multiply(left, right, scale);
    else if (operator === "/") result = divide(left, right, scale);
    else if (operator === "%") result = remainder(left, right, scale);
    else if (operator === "^") {
      if (right.scale > 0) yield* this.#tool.printError("Runtime warning: non-zero scale in exponent\n");
      result = power(left, digitsAt(right, 0), scale);
      this.#tool.spend(unitsFor(left.scale * Math.abs(Number(digitsAt(right, 0)))));
    } else result = add(left, right, operator === "+" ? 1n : -1n);
    this.#tool.spend(unitsFor(Math.max(left.size + left.scale, right.size + right.scale, result.size + result.scale)));
    if (!/[<=>]/.test(operator)) return result;
    const { digits } = result;
    return truth(
      digits === 0n
        ? operator.endsWith("=") && operator !== "!="
        : operator === "!=" || operator.startsWith(digits < 0 ? "<" : ">"),
    );
  }

  *#callBuiltin({ name, args }: Of<"call">): Work<Decimal> {
    const count = ["sqrt", "length", "scale"].includes(name) ? 1 : this.#hasLibrary && LIBRARY.get(name);
    if (!count) throw new RuntimeError(`Function ${name} not defined.`);
    if (args.length !== count) throw new RuntimeError("Parameter number mismatch");
    const values: Decimal[] = [];
    for (const node of args) values.push(yield* this.#evaluate(node));
    const [number, { scale }] = [values[0] as Decimal, this.variables.settings];
    this.#tool.spend(4 * unitsFor(number.size + scale));
    if (name === "sqrt") return squareRoot(number, scale);
    if (name === "scale") return decimal(BigInt(number.scale));
    if (name === "length") return decimal(BigInt(Math.max(String(abs(number.digits)).length, number.scale)));
    return yield* callLibrary(this.#tool, name, values, scale);
  }

  *#call(node: Of<"call">): Work<Decimal> {
    const { variables } = this;
    const definition = this.#functions.get(node.name);
    if (!definition) return yield* this.#callBuiltin(node);
    const { parameters, locals, body } = definition;
    if (node.args.length !== parameters.length) throw new RuntimeError("Parameter number mismatch");
    const passed: Cells[] = [];
    for (const [index, argument] of node.args.entries()) {
      const isArray = argument.type === "variable" && argument.name.endsWith("[]") && !argument.index;
      if (isArray !== parameters[index]?.endsWith("[]")) throw new RuntimeError("Parameter type mismatch");
      passed.push(isArray ? variables.cellsOf(argument.name) : new Map([[0, yield* this.#evaluate(argument)]]));
    }
    if (this.#frames.length === DEEPEST_CALL) throw this.#tool.tooDeep("function calls are");
    this.#tool.claim(CALL_BYTES);
    this.#frames.push(
      [...parameters, ...locals].map((name, index) =>
        variables.shadow(name.replace("*", ""), passed[index] ?? new Map(), name.startsWith("*")),
      ),
    );
    let result = ZERO;
    const execute = this.#execute(body);
    const keepResult = function* (): Work<void> {
      const jump = yield* execute;
      if (typeof jump === "object") result = jump;
    };
    yield { body: keepResult() };
    this.#leave();
    return result;
  }
}
