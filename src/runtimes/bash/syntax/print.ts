import type { Command, Condition, Redirection, Word } from "./ast.ts";
import { delimiterOf } from "./words.ts";

const INDENT = "    ";

const spell = (words: readonly Word[], separator = " "): string => words.map(({ raw }) => raw).join(separator);

function printCondition(condition: Condition): string {
  if ("operands" in condition) return condition.operands.map(printCondition).join(` ${condition.type} `);
  if (condition.type === "test") {
    const { left, operator, right } = condition;
    return right ? `${left.raw} ${operator} ${right.raw}` : `${operator} ${left.raw}`;
  }
  return condition.type === "!" ? `! ${printCondition(condition.operand)}` : `( ${printCondition(condition.operand)} )`;
}

/** Writes commands back as source, in bash's layout. */
class Printer {
  #indent = "";
  /** Here-documents that follow the line being written. */
  #documents = "";

  /** Ends a command with `mark`, unless here-documents or a `&` end it. */
  end(text: string, mark: string): string {
    const documents = this.#documents;
    this.#documents = "";
    return documents ? `${text}\n${documents}` : text.endsWith(" &") ? text : text + mark;
  }

  #block(body: Command, mark = ";"): string {
    const outer = this.#indent;
    this.#indent += INDENT;
    const inner = this.print(body);
    const text = `\n${inner && this.#indent}${this.end(inner, mark)}\n${outer}`;
    this.#indent = outer;
    return text;
  }

  #redirection({ fd, operator, target, body }: Redirection): string {
    const source = typeof fd === "string" ? `{${fd}}` : (fd ?? "");
    if (body) this.#documents += `${body.raw}${delimiterOf(target)}\n`;
    if (/^[<>]&$/.test(operator) && /^[\d-]+$/.test(target.raw)) {
      return `${source === "" ? +(operator === ">&") : source}${operator}${target.raw}`;
    }
    return `${source}${operator}${body ? "" : " "}${target.raw}`;
  }

  definition(body: Command): string {
    const [inner, redirections] = body.type === "redirected" ? [body.body, body.redirections] : [body, []];
    if (inner.type !== "group") return `() \n${this.#indent}{ ${this.#block(body, "")}}`;
    const text = `() \n${this.#indent}{ ${this.#block(inner.body, "")}}`;
    return [text, ...redirections.map((each) => this.#redirection(each))].join(" ");
  }

  #branches(branches: readonly (readonly [Command, Command])[], otherwise: Command | undefined): string {
    const heads = branches.map(
      ([condition, body]) => `if ${this.end(this.print(condition), ";")} then${this.#block(body)}`,
    );
    return `${heads.join("el")}${otherwise ? `else${this.#block(otherwise)}` : ""}fi`;
  }

  print(command: Command): string {
    const newline = `\n${this.#indent}`;
    switch (command.type) {
      case "simple":
        return [...command.assignments, ...command.words]
          .map(({ raw }) => raw)
          .concat(command.redirections.map((each) => this.#redirection(each)))
          .join(" ");
      case "list":
        return command.commands
          .map((each, index, all) => (index < all.length - 1 ? this.end(this.print(each), ";") : this.print(each)))
          .join(newline);
      case "chain":
        return command.commands
          .map((each, index) => (index > 0 ? ` ${command.operators[index - 1]} ` : "") + this.print(each))
          .join("");
      case "pipeline":
        return command.commands.map((each) => this.print(each)).join(" | ");
      case "not":
        return `! ${this.print(command.body)}`;
      case "time":
        return `time ${command.isPortable ? "-p " : ""}${this.print(command.body)}`;
      case "background":
        return `${this.print(command.body)} &`;
      case "coproc":
        return `coproc ${command.body.type === "simple" ? "" : `${command.name} `}${this.print(command.body)}`;
      case "redirected":
        return [this.print(command.body), ...command.redirections.map((each) => this.#redirection(each))].join(" ");
      case "group":
        return `{ ${this.#block(command.body, "")}}`;
      case "subshell":
        return `( ${this.end(this.print(command.body), "")} )`;
      case "if":
        return this.#branches(command.branches, command.otherwise);
      case "while": {
        const condition = this.end(this.print(command.condition), ";");
        return `${command.isUntil ? "until" : "while"} ${condition} do${this.#block(command.body)}done`;
      }
      case "for": {
        const head = `${command.isSelect ? "select" : "for"} ${command.name} in ${spell(command.words)};`;
        return `${head}${newline}do${this.#block(command.body)}done`;
      }
      case "count": {
        const head = [command.start, command.condition, command.step].map(({ raw }) => raw.trimStart() || "1");
        return `for ((${head.join("; ")}))${newline}do${this.#block(command.body)}done`;
      }
      case "case": {
        this.#indent += INDENT;
        const clauses = command.clauses.map(
          ({ patterns, body, terminator }) =>
            `${newline}${INDENT}${spell(patterns, " | ")})${this.#block(body, "")}${terminator}`,
        );
        this.#indent = newline.slice(1);
        return `case ${command.subject.raw} in ${clauses.join("")}${newline}esac`;
      }
      case "arithmetic":
        return `((${command.expression.raw}))`;
      case "conditional":
        return `[[ ${printCondition(command.condition)} ]]`;
      case "function":
        return `function ${command.name} ${this.definition(command.body)}`;
    }
  }
}

export const printCommand = (command: Command): string => new Printer().print(command);

/** What follows a function's name in its definition. */
export function printDefinition(body: Command): string {
  const printer = new Printer();
  return printer.end(printer.definition(body), "");
}
