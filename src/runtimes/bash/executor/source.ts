import type { Task } from "../../../worker/syscalls.ts";
import type { Command } from "../syntax/ast.ts";
import { Parser } from "../syntax/parser.ts";
import { ParseError } from "../syntax/scanner.ts";
import { descend } from "./descend.ts";
import { ShellExit } from "./errors.ts";
import { execute } from "./execute.ts";
import { isRecoverable, report } from "./lifetime.ts";
import { Parsing } from "./parsing.ts";
import type { Shell } from "./shell.ts";

export interface SourceOptions {
  readonly firstLine?: number;
  /** Names the source in a syntax error, as `eval` or `-c`. */
  readonly label?: string;
  /** Its last command may take the shell's place. */
  readonly isLast?: boolean;
}

const WINDOWS_LINE_ENDS = "this script has Windows line ends (CRLF); `tr -d '\\r'` removes them";

function* reportSyntax(shell: Shell, { message, line, kind, excerpt }: ParseError, label = ""): Task<void> {
  if (kind === "deep") shell.process.refuse("stack");
  yield* shell.warn(message, line, label);
  if (excerpt !== undefined && !shell.isInteractive) yield* shell.warn(`\`${excerpt}'`, line, label);
}

/** Reads and runs one line of commands after another. False if a syntax error ended it. */
export function* runSource(shell: Shell, text: string, { firstLine, label, isLast }: SourceOptions): Task<boolean> {
  const parsing = new Parsing(shell);
  const parser = new Parser(text, parsing, firstLine);
  const claimed = shell.claim(2 * text.length);
  try {
    if (parser.isAtEnd && !(shell.isInteractive && shell.depth === 0)) shell.status = 0;
    for (let shown = 0; !shell.jump && !parser.isAtEnd; parsing.release()) {
      let command: Command;
      try {
        command = parser.readLine();
      } catch (error) {
        if (!(error instanceof ParseError)) throw error;
        yield* reportSyntax(shell, error, label);
        if (text.includes("\r\n")) yield* shell.warn(WINDOWS_LINE_ENDS, error.line, label);
        shell.status = 2;
        return false;
      }
      if (shell.options.has("verbose"))
        yield* shell.printError(text.slice(shown, parser.position).replace(/\n?$/, "\n"));
      shown = parser.position;
      for (const [message, line] of parsing.warnings.splice(0)) yield* shell.warn(message, line);
      if (shell.process.spend(0)) yield;
      if (shell.options.has("noexec") && !shell.isInteractive) continue;
      try {
        yield* execute(shell, command, isLast && parser.isAtEnd);
      } catch (error) {
        if (!isRecoverable(error)) throw error;
        shell.status = yield* report(shell, error);
        if (
          (shell.options.has("errexit") && shell.testDepth === 0) ||
          (shell.options.has("posix") && !shell.isInteractive)
        )
          throw new ShellExit(1);
      }
    }
    return true;
  } finally {
    parsing.release();
    shell.release(claimed);
  }
}

/** Runs the text of `eval`, a trap or backquotes. */
export function* runText(shell: Shell, text: string, label: string): Task<number> {
  const leave = shell.deepen();
  shell.traceDepth += +(label === "eval");
  try {
    yield* descend(runSource(shell, text, { firstLine: shell.line, label, isLast: label === "command substitution" }));
    return shell.status;
  } finally {
    shell.traceDepth -= +(label === "eval");
    leave();
  }
}

/** If the text is the start of a command that more lines could finish, something that one of them must hold. */
export function awaitedBy(shell: Shell, text: string): string | undefined {
  const parsing = new Parsing(shell, true);
  try {
    for (const parser = new Parser(text, parsing); !parser.isAtEnd; ) parser.readLine();
    return undefined;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    return error.kind === "incomplete" ? error.awaited : undefined;
  } finally {
    parsing.release();
  }
}
