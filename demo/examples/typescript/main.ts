import { area, type Shape } from "./shapes.ts";

const shapes: Shape[] = [
  { kind: "circle", radius: 2 },
  { kind: "rectangle", width: 12, height: 15 },
  { kind: "circle", radius: 0.5 },
];

const rows = shapes.map((shape) => ({
  kind: shape.kind,
  area: Number(area(shape).toFixed(2)),
}));

console.table(rows);
