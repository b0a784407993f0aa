export interface TextPart {
  readonly type: "text";
  readonly text: string;
  readonly quoted: boolean;
}

export interface ParameterPart {
  readonly type: "parameter";
  readonly quoted: boolean;
  readonly name: string;
  readonly subscript?: Word | undefined;
  /** The `#` of a length, or the `!` of an indirection. */
  readonly prefix?: string | undefined;
  /** Such as `:-`, `##`, `//`, `:` or `@Q`. A lone `@` or `*` lists the names that start with `name`. */
  readonly operator?: string | undefined;
  readonly operand?: Word | undefined;
  /** A replacement, or the length of a slice. */
  readonly second?: Word | undefined;
}

export type Part =
  | TextPart
  | ParameterPart
  /** A value of a template. It is always kept as it is, and `quoted` only joins the words of an array. */
  | { readonly type: "value"; readonly quoted: boolean; readonly index: number }
  | { readonly type: "tilde"; readonly user: string }
  | { readonly type: "command"; readonly quoted: boolean; readonly body: Command }
  /** What is between backquotes is parsed only when it runs. */
  | { readonly type: "backquotes"; readonly quoted: boolean; readonly source: string }
  | { readonly type: "arithmetic"; readonly quoted: boolean; readonly expression: Word }
  | { readonly type: "process"; readonly isInput: boolean; readonly body: Command }
  | { readonly type: "bad"; readonly raw: string };

export interface Word {
  readonly parts: readonly Part[];
  /** As it was written. */
  readonly raw: string;
  /** Where in `raw` the unquoted `{`, `,` and `}` are, if there is a `{`. */
  readonly braces?: readonly number[] | undefined;
  /** Set if the word has the form of an assignment. */
  readonly assignment?: Assignment | undefined;
}

/** `name[subscript]+=value`. In a list, an item with a subscript has no name. */
export interface Assignment {
  readonly name: string;
  readonly subscript: Word | undefined;
  readonly appends: boolean;
  readonly value: Word;
  readonly list: readonly Word[] | undefined;
}

export interface Redirection {
  /** A number, or the name in `{name}>file`. */
  readonly fd: number | string | undefined;
  readonly operator: string;
  readonly target: Word;
  /** Of a here-document, once its lines have been read. */
  body?: Word;
}

export type Condition =
  | { readonly type: "&&" | "||"; readonly operands: readonly Condition[] }
  | { readonly type: "!" | "()"; readonly operand: Condition }
  | { readonly type: "test"; readonly operator: string; readonly left: Word; readonly right?: Word };

export interface CaseClause {
  readonly patterns: readonly Word[];
  readonly body: Command;
  readonly terminator: string;
}

export type Command = { readonly line: number } & (
  | { type: "simple"; assignments: readonly Word[]; words: readonly Word[]; redirections: readonly Redirection[] }
  | { type: "list"; commands: readonly Command[] }
  | { type: "chain"; commands: readonly Command[]; operators: readonly string[] }
  | { type: "pipeline"; commands: readonly Command[] }
  | { type: "not"; body: Command }
  | { type: "time"; body: Command; isPortable: boolean }
  | { type: "background"; body: Command }
  | { type: "coproc"; name: string; body: Command }
  | { type: "redirected"; body: Command; redirections: readonly Redirection[] }
  | { type: "group"; body: Command }
  | { type: "subshell"; body: Command }
  | { type: "if"; branches: readonly (readonly [condition: Command, body: Command])[]; otherwise: Command | undefined }
  | { type: "while"; isUntil: boolean; condition: Command; body: Command }
  | { type: "for"; isSelect: boolean; name: string; words: readonly Word[]; body: Command }
  | { type: "count"; start: Word; condition: Word; step: Word; body: Command }
  | { type: "case"; subject: Word; clauses: readonly CaseClause[] }
  | { type: "arithmetic"; expression: Word }
  | { type: "conditional"; condition: Condition }
  | { type: "function"; name: string; body: Command; size: number }
);

export type CommandOf<Type extends Command["type"]> = Extract<Command, { type: Type }>;

export const isName = (text: string): boolean => /^[A-Za-z_]\w*$/.test(text);

/** The text of a word that has no quotes or expansions. */
export function plainText({ parts }: Word): string | undefined {
  const [part] = parts;
  return parts.length === 1 && part?.type === "text" && !part.quoted ? part.text : undefined;
}

export const KEYWORDS: readonly string[] =
  "if then else elif fi case esac for select while until do done in function time { } ! [[ ]] coproc".split(" ");

export const UNARY_TESTS: ReadonlySet<string> = new Set(Array.from("abcdefghknoprstuvwxzGLNORS", (flag) => `-${flag}`));
export const BINARY_TESTS: ReadonlySet<string> = new Set("= == != < > -eq -ne -lt -le -gt -ge -nt -ot -ef".split(" "));

/** The builtins whose arguments may be assignments. */
export const DECLARATIONS: ReadonlySet<string> = new Set(["declare", "typeset", "local", "export", "readonly"]);
