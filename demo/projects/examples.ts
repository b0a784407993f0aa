/// <reference types="vite/client" />
import type { Settings } from "./catalog.ts";

export interface Example {
  readonly name: string;
  readonly about: string;
  readonly settings?: Settings;
}

/** By their folders in demo/examples. */
export const EXAMPLES: ReadonlyMap<string, Example> = new Map<string, Example>([
  ["javascript", { name: "JavaScript", about: "Node's modules, timers and promises." }],
  ["python", { name: "Python", about: "CPython and its standard library." }],
  [
    "dataframe",
    {
      name: "pandas chart",
      about: "A table and a plot, in the console.",
      settings: { pythonPackages: true, limits: { timeoutMs: "120000" } },
    },
  ],
  ["turtle", { name: "Turtle", about: "A tree that draws itself." }],
  ["steps", { name: "Step by step", about: "Watch the variables change, line by line." }],
  [
    "react",
    {
      name: "React app",
      about: "A preview that follows your edits.",
      settings: { main: "index.html", open: "src/App.jsx", installs: true },
    },
  ],
  ["typescript", { name: "TypeScript", about: "Types and imports, with no build step." }],
  ["bash", { name: "Bash", about: "Pipes, awk, sort and jq." }],
  ["input", { name: "Input", about: "A guessing game that waits for you." }],
  ["runaway", { name: "Runaway loop", about: "See a limit stop it.", settings: { limits: { timeoutMs: "3000" } } }],
  ["chart", { name: "Data to chart", about: "From a CSV file to a picture and a table." }],
  ["tests", { name: "Tests", about: "One of them fails. Can you fix it?", settings: { main: "roman.test.js" } }],
  [
    "server",
    {
      name: "Web server",
      about: "A page and its API, in the preview.",
      settings: { limits: { timeoutMs: "Infinity" } },
    },
  ],
]);

export const FIRST_EXAMPLE = "javascript";

const SOURCES = import.meta.glob<string>("../examples/**", { query: "?raw", import: "default", eager: true });

/** A remark for this repository's type checker is no part of an example. */
const forVisitors = (text: string): string => text.replace(/^# pyright: .*\n/, "");

export function filesOfExample(id: string): Record<string, string> {
  const folder = `../examples/${id}/`;
  const own = Object.entries(SOURCES).filter(([path]) => path.startsWith(folder));
  return Object.fromEntries(own.map(([path, text]) => [path.slice(folder.length), forVisitors(text)]));
}
