import { type AnyNode, type ImportDeclaration, type Pattern, type Program, parse } from "acorn";

/** A cell as a script that may use `await`. Each line stays where it was. */
export interface CellSource {
  readonly code: string;
  /** What it declares at its top level. An earlier cell's `let`, `const` or `class` of such a name gives way. */
  readonly names: readonly string[];
  /** Those that become lasting properties of the global object. */
  readonly pinned: readonly string[];
  readonly endsInExpression: boolean;
}

const OPTIONS = {
  ecmaVersion: "latest",
  allowAwaitOutsideFunction: true,
  allowImportExportEverywhere: true,
} as const;
/** What TypeScript makes of an enum or a namespace. */
const COMPILED_DECLARATION = /\|\| \([\w$]+ = \{\}\)\);?$/;

function attemptParse(text: string): Program | undefined {
  try {
    return parse(text, OPTIONS);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function namesIn(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ObjectPattern":
      return pattern.properties.flatMap((part) => namesIn(part.type === "Property" ? part.value : part));
    case "ArrayPattern":
      return pattern.elements.flatMap(namesIn);
    case "RestElement":
      return namesIn(pattern.argument);
    case "AssignmentPattern":
      return namesIn(pattern.left);
    default:
      return [];
  }
}

function declaredBy(node: AnyNode): string[] {
  if (node.type === "VariableDeclaration") return node.declarations.flatMap(({ id }) => namesIn(id));
  if (node.type === "ImportDeclaration") return node.specifiers.map(({ local }) => local.name);
  return node.type === "FunctionDeclaration" || node.type === "ClassDeclaration" ? namesIn(node.id) : [];
}

function asDynamicImport({ specifiers, source }: ImportDeclaration, keyword: string): string {
  const loading = `await import(${JSON.stringify(source.value)})`;
  const bindings = specifiers.map((part) => {
    if (part.type === "ImportNamespaceSpecifier") return `${part.local.name} = ${loading}`;
    const imported = part.type === "ImportSpecifier" ? part.imported : { value: "default" };
    return `{ ${JSON.stringify("name" in imported ? imported.name : imported.value)}: ${part.local.name} } = ${loading}`;
  });
  return bindings.length > 0 ? `${keyword} ${bindings.join(", ")};` : `${loading};`;
}

/** The same declaration with `var`, for a name that the engine would not let `let` take over. */
function asVar(node: AnyNode, text: string): string {
  if (node.type === "ClassDeclaration") return `var ${node.id?.name} = ${text};`;
  if (node.type !== "VariableDeclaration") return text;
  const resets = node.declarations.flatMap(({ id, init }) => (init ? [] : `var ${namesIn(id)} = undefined; `));
  return resets.join("") + "var".padEnd(node.kind.length) + text.slice(node.kind.length);
}

/** `isPinned` tells the names that earlier cells declared with `var` or `function`. */
export default function cellSource(given: string, isPinned: (name: string) => boolean): CellSource {
  // As in Node's REPL, braces alone are an object and not a block.
  const wrapped = /^\s*\{.*\}\s*$/s.test(given) ? `(${given})` : undefined;
  const text = wrapped && attemptParse(wrapped) ? wrapped : given;
  const body = attemptParse(text)?.body ?? [];
  const pieces: string[] = [];
  const names: string[] = [];
  const pinned: string[] = [];
  let done = 0;
  for (const statement of body) {
    const isExport = statement.type.startsWith("Export");
    const node: AnyNode | null | undefined = "declaration" in statement ? statement.declaration : statement;
    const declared = node ? declaredBy(node) : [];
    const isVar = node?.type === "FunctionDeclaration" || (node?.type === "VariableDeclaration" && node.kind === "var");
    const mustBeVar = declared.some(isPinned);
    names.push(...declared);
    if (isVar || mustBeVar) pinned.push(...declared);
    if (!isExport && !mustBeVar && node?.type !== "ImportDeclaration") continue;
    const own = node ? text.slice(node.start, node.end) : "";
    let replacement = mustBeVar && node ? asVar(node, own) : own;
    if (node?.type === "ImportDeclaration") replacement = asDynamicImport(node, mustBeVar ? "var" : "const");
    else if (isExport && declared.length === 0) replacement = node && node !== statement ? `(${own});` : "";
    const lines = (piece: string): number => piece.split("\n").length;
    const lost = lines(text.slice(statement.start, statement.end)) - lines(replacement);
    pieces.push(text.slice(done, statement.start), ";", replacement, "\n".repeat(lost));
    done = statement.end;
  }
  const last = body.findLast(({ type }) => type !== "EmptyStatement");
  return {
    code: pieces.join("") + text.slice(done),
    names,
    pinned,
    endsInExpression:
      last?.type === "ExpressionStatement" && !COMPILED_DECLARATION.test(text.slice(0, last.end).slice(-300)),
  };
}
