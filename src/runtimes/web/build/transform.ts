import { type AnyNode, type CallExpression, type Expression, parse } from "acorn";
import { simple } from "acorn-walk";
import { type Options, transform as sucrase } from "sucrase";

// Runs on a side worker, so all that goes in and comes out is plain data.

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** An import, or an export from another module. The span is that of its specifier, quotes included. */
export interface ImportSite extends Span {
  readonly kind: "import" | "export" | "dynamic";
  readonly specifier: string;
  readonly statement: Span;
  /** The other module's name for each, or "*" for all of it, and the name here. `export *` has "*" for both. */
  readonly names: readonly (readonly [theirs: string, ours: string])[];
}

/** A call of `import.meta.glob`. An argument that is not a literal is undefined. */
export interface GlobSite extends Span {
  readonly values: readonly unknown[];
}

export interface Transformed {
  /** Its lines are the source's. */
  readonly code: string;
  readonly imports: readonly ImportSite[];
  readonly globs: readonly GlobSite[];
}

export interface Refusal {
  readonly refusal: string;
  readonly line?: number | undefined;
  readonly column?: number | undefined;
}

/** As long as `import.meta.env`, so that nothing moves. */
const ENV = "__importMetaEnv";

const nameOf = (node: AnyNode): string => (node.type === "Identifier" ? node.name : String(literalValue(node)));

function literalValue(node: AnyNode | null | undefined): unknown {
  if (node?.type === "Literal") return node.value;
  if (node?.type === "TemplateLiteral" && node.expressions.length === 0) return node.quasis[0]?.value.cooked;
  if (node?.type === "ArrayExpression") return node.elements.map(literalValue);
  if (node?.type !== "ObjectExpression") return undefined;
  const properties = node.properties.filter((property) => property.type === "Property");
  return Object.fromEntries(properties.map(({ key, value }) => [nameOf(key), literalValue(value)]));
}

function scan(source: string): Transformed {
  const imports: ImportSite[] = [];
  const globs: GlobSite[] = [];
  const constants: [Span, string][] = [];
  const spells = ({ start, end }: Span, text: string): boolean =>
    end - start === text.length && source.startsWith(text, start);
  const add = (kind: ImportSite["kind"], whole: Span, literal: Expression, names: ImportSite["names"]): void => {
    const specifier = literalValue(literal);
    const statement = { start: whole.start, end: whole.end };
    if (typeof specifier === "string")
      imports.push({ kind, specifier, start: literal.start, end: literal.end, statement, names });
  };
  simple(parse(source, { ecmaVersion: "latest", sourceType: "module" }), {
    ImportDeclaration(node): void {
      const names = node.specifiers.map((specifier): [string, string] => {
        if (specifier.type === "ImportSpecifier") return [nameOf(specifier.imported), specifier.local.name];
        return [specifier.type === "ImportDefaultSpecifier" ? "default" : "*", specifier.local.name];
      });
      add("import", node, node.source, names);
    },
    ExportNamedDeclaration(node): void {
      const names = node.specifiers.map(({ local, exported }) => [nameOf(local), nameOf(exported)] as const);
      if (node.source) add("export", node, node.source, names);
    },
    ExportAllDeclaration: (node) =>
      add("export", node, node.source, [["*", node.exported ? nameOf(node.exported) : "*"]]),
    ImportExpression: (node) => add("dynamic", node, node.source, []),
    CallExpression({ callee, start, end, arguments: given }: CallExpression): void {
      if (spells(callee, "import.meta.glob")) globs.push({ start, end, values: given.map(literalValue) });
    },
    MemberExpression(node): void {
      if (spells(node, "import.meta.env")) constants.push([node, ENV]);
      if (spells(node, "process.env.NODE_ENV")) constants.push([node, '"development"']);
    },
  });
  let code = source;
  for (const [{ start, end }, text] of constants)
    code = code.slice(0, start) + text.padEnd(end - start) + code.slice(end);
  return { code, imports, globs };
}

/** Takes out types and JSX if it is given options for that, and finds what the module imports. */
export default function transform(text: string, options: Options | undefined): Transformed | Refusal {
  try {
    return scan(options ? sucrase(text, options).code : text);
  } catch (error) {
    const { message, loc } = error as Error & { loc?: { line: number; column: number } };
    return { refusal: message.replace(/ \(\d+:\d+\)$/, ""), line: loc?.line, column: loc && loc.column + 1 };
  }
}
