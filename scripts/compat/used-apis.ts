import { relative } from "node:path";
import ts from "typescript";

/** A member of a built-in interface, or with no owner a global. */
export interface Use {
  readonly owner: string | undefined;
  readonly name: string;
  readonly isStatic: boolean;
  readonly file: string;
}

/** The interface that declares this, as TypeScript's library spells it. */
function ownerOf(declaration: ts.Declaration): Pick<Use, "owner" | "isStatic"> {
  const parent = ts.isVariableDeclaration(declaration) ? declaration.parent.parent.parent : declaration.parent;
  if (ts.isInterfaceDeclaration(parent)) {
    const { text } = parent.name;
    return { owner: text.replace(/^Readonly|Constructor$/g, ""), isStatic: text.endsWith("Constructor") };
  }
  // The DOM's static members, as in `declare var URL: { canParse(): boolean }`.
  if (ts.isTypeLiteralNode(parent) && ts.isVariableDeclaration(parent.parent)) {
    return { owner: parent.parent.name.getText(), isStatic: true };
  }
  return { owner: ts.isModuleBlock(parent) ? parent.parent.name.text : undefined, isStatic: true };
}

/** Each use of a JavaScript or web API in these files. It goes by types, so `list.at` is known to be an array's. */
export function usedApis(files: readonly string[], options: ts.CompilerOptions): Use[] {
  const program = ts.createProgram(files, options);
  const checker = program.getTypeChecker();
  const uses: Use[] = [];

  function note(symbol: ts.Symbol | undefined, receiver: ts.Node | undefined, file: string): void {
    const declaration = symbol?.declarations?.find((each) => program.isSourceFileDefaultLibrary(each.getSourceFile()));
    if (!symbol || !declaration) return;
    const name = symbol.name.replace(/^__@(\w+)@\d+$/, "@@$1");
    const declared = ownerOf(
      symbol.valueDeclaration?.getSourceFile() === declaration.getSourceFile() ? symbol.valueDeclaration : declaration,
    );
    uses.push({ ...declared, name, file });
    // MDN lists a mixin's members, such as those of Body, under the interfaces that include it.
    const owner = receiver && checker.getNonNullableType(checker.getTypeAtLocation(receiver)).getSymbol()?.name;
    if (owner && !declared.isStatic) uses.push({ owner, name, isStatic: false, file });
  }

  function visit(node: ts.Node, file: string): void {
    if (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) return;
    if (ts.isInterfaceDeclaration(node)) return;
    if (ts.isIdentifier(node)) {
      const { parent } = node;
      const receiver = ts.isPropertyAccessExpression(parent) && parent.name === node ? parent.expression : undefined;
      note(checker.getSymbolAtLocation(node), receiver, file);
    } else if (ts.isBindingElement(node) && ts.isObjectBindingPattern(node.parent)) {
      const name = (node.propertyName ?? node.name).getText();
      note(checker.getTypeAtLocation(node.parent).getProperty(name), node.parent, file);
    } else if (ts.isForOfStatement(node) && node.awaitModifier) {
      const members = checker.getTypeAtLocation(node.expression).getProperties();
      note(
        members.find(({ name }) => name.startsWith("__@asyncIterator")),
        node.expression,
        file,
      );
    }
    ts.forEachChild(node, (child) => visit(child, file));
  }

  for (const file of files)
    visit(program.getSourceFile(file) as ts.SourceFile, relative(".", file).replaceAll("\\", "/"));
  return uses;
}
