import type { AnyNode, Pattern } from "acorn";
import type { AncestorVisitors } from "acorn-walk";

// No script can replace `location`, and a preview's own is about:srcdoc. So whatever may be that object, or may be the
// window or document that holds it, goes through a function that gives a stand-in for those three. Routers reach it by
// any name, as in `const { location } = view`, so names decide nothing.

export type Edit = [start: number, end: number, text: string];

/** Where a bare `location` is only read. Elsewhere it may be a variable that is being changed, or a shorthand. */
const READERS = new Set([
  "MemberExpression",
  "VariableDeclarator",
  "NewExpression",
  "CallExpression",
  "TemplateLiteral",
  "BinaryExpression",
]);

const isLocation = (node: AnyNode): boolean =>
  (node.type === "Identifier" && node.name === "location") || (node.type === "Literal" && node.value === "location");

const takesLocation = (pattern: Pattern): boolean =>
  pattern.type === "ObjectPattern" &&
  pattern.properties.every(({ type }) => type === "Property") &&
  pattern.properties.some((property) => property.type === "Property" && isLocation(property.key));

/** A call around part of `a?.b.c` would keep `a` from cutting the rest short. */
function hasOptionalLink(node: AnyNode): boolean {
  if (node.type === "MemberExpression") return node.optional || hasOptionalLink(node.object);
  return node.type === "CallExpression" && (node.optional || hasOptionalLink(node.callee));
}

export function locationVisitors(edits: Edit[]): AncestorVisitors<unknown> {
  const wrap = ({ start, end }: AnyNode, ancestors: readonly AnyNode[]): void => {
    // `new f(a).b` would construct f.
    if (ancestors.some((outer) => outer.type === "NewExpression" && outer.callee.start === start)) return;
    edits.push([start, start, " __preview.location("], [end, end, ")"]);
  };
  return {
    Identifier(node, _state, ancestors): void {
      const outer = ancestors.at(-2) as AnyNode;
      if (isLocation(node) && READERS.has(outer.type)) wrap(node, ancestors);
    },
    MemberExpression({ object, property, computed }, _state, ancestors): void {
      const isNamed = isLocation(property) && computed === (property.type === "Literal");
      if (isNamed && object.type !== "Super" && !hasOptionalLink(object)) wrap(object, ancestors);
    },
    VariableDeclarator({ id, init }, _state, ancestors): void {
      if (init && takesLocation(id)) wrap(init, ancestors);
    },
  };
}
