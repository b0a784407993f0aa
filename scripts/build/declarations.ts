import ts from "typescript";
import { SUBPATHS } from "./subpaths.ts";

/** `import { a } from` and `export { a } from`, by their lists of names. */
function listOf(statement: ts.Statement): readonly (ts.ImportSpecifier | ts.ExportSpecifier)[] | undefined {
  const list = ts.isImportDeclaration(statement)
    ? statement.importClause?.namedBindings
    : ts.isExportDeclaration(statement)
      ? statement.exportClause
      : undefined;
  return list && "elements" in list ? list.elements : undefined;
}

function namesDeclaredBy(statement: ts.Statement): string[] {
  const declarations = ts.isVariableStatement(statement)
    ? statement.declarationList.declarations
    : [ts.isImportDeclaration(statement) ? statement.importClause?.namedBindings : statement];
  return declarations.flatMap((each) => ts.getNameOfDeclaration(each as ts.Declaration)?.getText() ?? []);
}

/** Finds what the entries' exports refer to, so that nothing else is shipped. */
class Reach {
  readonly files = new Map<string, ts.SourceFile>();
  readonly used = new Set<ts.Node>();

  /** Takes the declaration of one name in a file, or else the whole file. */
  take(path: string, name?: string): void {
    for (const statement of this.#declarationsOf(path).statements) {
      const specifier = (statement as ts.ExportDeclaration).moduleSpecifier?.getText().slice(1, -1);
      const source = specifier?.startsWith(".") ? new URL(specifier, `file:///${path}`).pathname.slice(1) : undefined;
      const list = listOf(statement);
      for (const element of list ?? []) {
        if ((name !== undefined && element.name.text !== name) || !this.#isNew(element)) continue;
        if (source || !specifier) this.take(source ?? path, (element.propertyName ?? element.name).text);
      }
      if (list || (name !== undefined && !namesDeclaredBy(statement).includes(name)) || !this.#isNew(statement))
        continue;
      if (source) this.take(source);
      const visit = (node: ts.Node): void =>
        ts.isIdentifier(node) ? this.take(path, node.text) : ts.forEachChild(node, visit);
      visit(statement);
    }
  }

  #isNew(node: ts.Node): boolean {
    return this.used.size < this.used.add(node).size;
  }

  #declarationsOf(path: string): ts.SourceFile {
    const known = this.files.get(path);
    if (known) return known;
    const { outputText, diagnostics = [] } = ts.transpileDeclaration(ts.sys.readFile(path) ?? "", { fileName: path });
    if (diagnostics.length > 0)
      throw new Error(`${path}: ${ts.flattenDiagnosticMessageText(diagnostics[0]?.messageText, "\n")}`);
    const file = ts.createSourceFile(path, outputText, ts.ScriptTarget.Latest, true);
    this.files.set(path, file);
    return file;
  }
}

function usedText(statement: ts.Statement, used: ReadonlySet<ts.Node>): string {
  const list = listOf(statement);
  // `export {}` keeps a file's other names private.
  if (list?.length === 0 || used.has(statement)) return statement.getFullText();
  const kept = list?.filter((element) => used.has(element)).map((element) => element.getText()) ?? [];
  return kept.length > 0 ? statement.getFullText().replace(/\{[^}]*\}/, `{ ${kept.join(", ")} }`) : "";
}

/** The declarations that the package's entries reach, by their paths in dist. */
export function buildDeclarations(): [string, string][] {
  const reach = new Reach();
  for (const entry of ["src/index.ts", ...Object.values(SUBPATHS)]) reach.take(entry);
  return [...reach.files].map(([path, { statements }]) => {
    // The public types need `AsyncDisposable`, whatever the user's own settings.
    const header = path === "src/sandbox/api/types.ts" ? '/// <reference lib="esnext.disposable" />\n' : "";
    const text = statements.map((statement) => usedText(statement, reach.used)).join("");
    return [
      path.replace(/^src(.*)\.ts$/, "types$1.d.ts"),
      `${header}${text.trim().replace(/"(\.[^"]+)\.ts"/g, '"$1.js"')}\n`,
    ];
  });
}
