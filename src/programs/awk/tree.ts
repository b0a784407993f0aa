export type Expression =
  | { readonly type: "constant"; readonly value: number | string }
  | { readonly type: "regex"; readonly source: string }
  | Target
  /** A parenthesized list, which only `in` and `print` accept with several items. */
  | { readonly type: "list"; readonly items: Expression[] }
  | { readonly type: "assign"; readonly operator: string; readonly target: Target; readonly value: Expression }
  | { readonly type: "step"; readonly by: number; readonly isPrefix: boolean; readonly target: Target }
  | { readonly type: "unary"; readonly operator: string; readonly operand: Expression }
  /** Concatenation has the operator " ". */
  | { readonly type: "binary"; readonly operator: string; readonly left: Expression; readonly right: Expression }
  | { readonly type: "conditional"; readonly test: Expression; readonly yes: Expression; readonly no: Expression }
  | { readonly type: "in"; readonly keys: Expression[]; readonly array: Expression }
  | { readonly type: "call" | "builtin"; readonly name: string; readonly args: Expression[] }
  | { readonly type: "getline"; readonly target: Target | undefined; readonly from: Redirection | undefined };

export type Target =
  | { readonly type: "variable"; readonly name: string }
  | { readonly type: "field"; readonly index: Expression }
  | { readonly type: "element"; readonly array: Expression; readonly keys: Expression[] };

export interface Redirection {
  /** One of <, >, >> and |. */
  readonly operator: string;
  readonly name: Expression;
}

export type Statement =
  | { readonly type: "expression"; readonly value: Expression }
  | { readonly type: "block"; readonly body: Statement[] }
  | { readonly type: "print" | "printf"; readonly args: Expression[]; readonly to: Redirection | undefined }
  | { readonly type: "if"; readonly test: Expression; readonly yes: Statement; readonly no: Statement | undefined }
  | {
      readonly type: "loop";
      readonly test?: Expression;
      readonly body: Statement;
      readonly step?: Statement;
      readonly testsLast?: true;
    }
  | { readonly type: "each"; readonly target: Target; readonly array: Expression; readonly body: Statement }
  | {
      readonly type: "switch";
      readonly value: Expression;
      readonly cases: { label: Expression | undefined; body: Statement[] }[];
    }
  | { readonly type: "delete"; readonly target: Target }
  | { readonly type: "exit" | "return"; readonly value: Expression | undefined }
  | { readonly type: "break" | "continue" | "next" | "nextfile" };

export interface Rule {
  readonly first: Expression | undefined;
  readonly last: Expression | undefined;
  readonly action: Statement;
}

export interface FunctionDefinition {
  readonly parameters: readonly string[];
  readonly body: Statement;
  /** The names that it uses as arrays. */
  readonly arrays: Set<string>;
  /** The names that it passes to other functions, which may use them so. */
  readonly passed: readonly { name: string; callee: string; position: number }[];
}

export interface Script {
  readonly BEGIN: Statement[];
  readonly END: Statement[];
  readonly BEGINFILE: Statement[];
  readonly ENDFILE: Statement[];
  readonly rules: Rule[];
  readonly functions: Map<string, FunctionDefinition>;
}

export const isTarget = (node: Expression): node is Target => ["variable", "field", "element"].includes(node.type);

export const WHOLE_RECORD: Target = { type: "field", index: { type: "constant", value: 0 } };

/** The least and most arguments of each built-in function, and the positions of those that are arrays. */
export const SIGNATURES: ReadonlyMap<string, readonly [least: number, most: number, ...arrays: number[]]> = new Map([
  ..."sin cos exp log sqrt int tolower toupper system compl strtonum isarray typeof mktime"
    .split(" ")
    .map((name): [string, [number, number]] => [name, [1, 1]]),
  ...Object.entries<[number, number, ...number[]]>({
    length: [0, 1],
    substr: [2, 3],
    index: [2, 2],
    split: [2, 4, 1, 3],
    patsplit: [2, 3, 1],
    sub: [2, 3],
    gsub: [2, 3],
    gensub: [3, 4],
    match: [2, 3, 2],
    sprintf: [1, Infinity],
    atan2: [2, 2],
    rand: [0, 0],
    srand: [0, 1],
    close: [1, 1],
    fflush: [0, 1],
    asort: [1, 3, 0, 1],
    asorti: [1, 3, 0, 1],
    and: [2, Infinity],
    or: [2, Infinity],
    xor: [2, Infinity],
    lshift: [2, 2],
    rshift: [2, 2],
    systime: [0, 0],
    strftime: [0, 3],
  }),
]);
