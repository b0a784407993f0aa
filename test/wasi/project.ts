/** A small project for esbuild: TypeScript, JSON, a folder's index and a package. */
export const PROJECT: Readonly<Record<string, string>> = {
  "src/main.ts": `import { shout } from "shout";
    import settings from "../settings.json";
    import { area, Shape } from "./shapes";
    console.log(shout(settings.name), area(Shape.Square, settings.side));`,
  "src/shapes/index.ts": `export * from "./area";`,
  "src/shapes/area.ts": `export enum Shape { Square, Circle }
    export const area = (shape: Shape, side: number): number => side * side * (shape === Shape.Circle ? Math.PI : 1);`,
  "settings.json": `{ "name": "area", "side": 7 }`,
  "node_modules/shout/package.json": `{ "name": "shout", "main": "lib/shout.js" }`,
  "node_modules/shout/lib/shout.js": "exports.shout = (text) => text.toUpperCase();",
};

export const ESBUILD_ARGUMENTS: readonly string[] = ["src/main.ts", "--bundle", "--minify"];
export const PROJECT_OUTPUT = "AREA 49\n";
