import { type AnyNode, type ImportDeclaration, type Program, parse } from "acorn";
import { full } from "acorn-walk";

/**
 * A cell as a script that may use `await`, with each line where it was. The engine would never let a later cell declare
 * the name of a `let`, `const` or `class` again, so at the top level those become assignments to the global object.
 */
export interface CellSource {
  readonly code: string;
  /** What it declares at its top level, and which of those are constant. */
  readonly names: readonly string[];
  readonly constants: readonly string[];
  /** The names that it assigns to, in any scope. */
  readonly assigned: readonly string[];
  readonly isStrict: boolean;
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

function namesIn(pattern: AnyNode | null): string[] {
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

function assignedIn(program: Program): string[] {
  const names = new Set<string>();
  full(program, (node) => {
    const isTarget =
      node.type === "AssignmentExpression" || node.type === "ForInStatement" || node.type === "ForOfStatement";
    const target = isTarget ? node.left : node.type === "UpdateExpression" ? node.argument : null;
    for (const name of namesIn(target)) names.add(name);
  });
  return [...names];
}

function asDynamicImport({ specifiers, source }: ImportDeclaration): string {
  const loading = `await import(${JSON.stringify(source.value)})`;
  const bindings = specifiers.map((part) => {
    if (part.type === "ImportNamespaceSpecifier") return `${part.local.name} = ${loading}`;
    const imported = part.type === "ImportSpecifier" ? part.imported : { value: "default" };
    return `{ ${JSON.stringify("name" in imported ? imported.name : imported.value)}: ${part.local.name} } = ${loading}`;
  });
  return `;0, ${bindings.join(", ") || loading};`;
}

/** After `0,` a pattern's brace is no block, and the columns stay as they were. */
function rewritten(statement: AnyNode, text: string): string {
  const own = text.slice(statement.start, statement.end);
  if (statement.type === "ImportDeclaration") return asDynamicImport(statement);
  if (statement.type === "ClassDeclaration" && statement.id) return `;${statement.id.name} = ${own};`;
  if (statement.type === "VariableDeclaration" && (statement.kind === "let" || statement.kind === "const")) {
    const ends = [statement.start + statement.kind.length, ...statement.declarations.map(({ end }) => end)];
    const parts = statement.declarations.map(
      ({ init, end }, at) => text.slice(ends[at], end) + (init ? "" : " = void 0"),
    );
    return `${";0,".padEnd(statement.kind.length)}${parts.join("")};`;
  }
  if (!statement.type.startsWith("Export")) return own;
  const inner = "declaration" in statement ? statement.declaration : undefined;
  if (!inner) return ";";
  return declaredBy(inner).length > 0 ? `;${rewritten(inner, text)}` : `;(${text.slice(inner.start, inner.end)});`;
}

export default function cellSource(given: string): CellSource {
  // As in Node's REPL, braces alone are an object and not a block.
  const wrapped = /^\s*\{.*\}\s*$/s.test(given) ? `(${given})` : undefined;
  const text = wrapped && attemptParse(wrapped) ? wrapped : given;
  const program = attemptParse(text);
  const body = program?.body ?? [];
  const lines = (piece: string): number => piece.split("\n").length;
  const pieces = body.map((statement, at) => {
    const replacement = rewritten(statement, text);
    const lost = lines(text.slice(statement.start, statement.end)) - lines(replacement);
    return text.slice(body[at - 1]?.end ?? 0, statement.start) + replacement + "\n".repeat(lost);
  });
  const nodes = body.flatMap((statement): AnyNode | [] =>
    "declaration" in statement ? (statement.declaration ?? []) : statement,
  );
  const isConstant = (node: AnyNode): boolean =>
    node.type === "ImportDeclaration" || ("kind" in node && node.kind === "const");
  const last = body.findLast(({ type }) => type !== "EmptyStatement");
  return {
    code: pieces.join("") + text.slice(body.at(-1)?.end ?? 0),
    names: nodes.flatMap(declaredBy),
    constants: nodes.filter(isConstant).flatMap(declaredBy),
    assigned: program ? assignedIn(program) : [],
    isStrict: body.some((statement) => "directive" in statement && statement.directive === "use strict"),
    endsInExpression:
      last?.type === "ExpressionStatement" && !COMPILED_DECLARATION.test(text.slice(0, last.end).slice(-300)),
  };
}
