import { quotedIfNeeded } from "../../../programs/kit/quote.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { expandText, Fields } from "../expansion/expand.ts";
import { type Assignment, type CommandOf, DECLARATIONS, type Word } from "../syntax/ast.ts";
import { assign } from "./assign.ts";
import { call, isSpecial } from "./call.ts";
import { ShellExit } from "./errors.ts";
import { Redirections } from "./redirect.ts";
import type { Shell } from "./shell.ts";
import { trace } from "./trace.ts";

/** The arguments of `declare` and its kin that look like assignments are expanded as assignments are. */
function* addDeclarations(shell: Shell, words: readonly Word[], fields: Fields): Task<Map<string, Assignment>> {
  const lists = new Map<string, Assignment>();
  for (const word of words) {
    const { assignment } = word;
    if (assignment?.list) lists.set(word.raw, assignment);
    if (assignment && !fields.bracesOf(word)) fields.push(yield* expandText(shell, word));
    else yield* fields.add(word);
  }
  return lists;
}

export function* runSimple(shell: Shell, command: CommandOf<"simple">, isLast: boolean): Task<number> {
  const { assignments, words, redirections } = command;
  const fields = new Fields(shell);
  const argv = fields.list;
  let lists: Map<string, Assignment> | undefined;
  let leaveScope: (() => void) | undefined;
  let redirected: Redirections | undefined;
  shell.substitutionStatus = undefined;
  try {
    if (DECLARATIONS.has(words[0]?.raw ?? "")) lists = yield* addDeclarations(shell, words, fields);
    else for (const word of words) if (!fields.addQuickly(word)) yield* fields.add(word);
    const hasName = argv.length > 0;
    const isSpecialBuiltin = hasName && isSpecial(shell, argv[0] as string);
    if (hasName && assignments.length > 0) leaveScope = shell.variables.enter(false);
    for (const word of assignments) yield* assign(shell, word, hasName);
    if (hasName && shell.options.has("xtrace")) yield* trace(shell, argv.map(quotedIfNeeded).join(" "));
    if (redirections.length > 0) {
      redirected = new Redirections(shell, isLast && shell.traps.size === 0 && !shell.functions.has(argv[0] ?? ""));
      // The command's own assignments do not apply to its redirections.
      const unhide = leaveScope && shell.variables.hide();
      try {
        const isApplied = yield* redirected.apply(redirections);
        if (!isApplied && isSpecialBuiltin && !shell.isInteractive) throw new ShellExit(1);
        if (!isApplied) return 1;
      } finally {
        unhide?.();
      }
    }
    shell.lists = lists;
    const status = hasName ? yield* call(shell, argv, isLast) : (shell.substitutionStatus ?? 0);
    if (isSpecialBuiltin) for (const { assignment } of assignments) shell.variables.persist(assignment?.name ?? "");
    shell.lastArgument = shell.withValues(argv.at(-1) ?? "");
    return status;
  } finally {
    redirected?.finish(!shell.keepsRedirections);
    shell.keepsRedirections = false;
    leaveScope?.();
    fields.release();
  }
}
