// Runs ruff on the project's Python files. npm has ruff only as a library, so this is its command line.
// The files that pyrightconfig.json ignores are older than both checks.
import { readdirSync, readFileSync } from "node:fs";
import { type Diagnostic, PositionEncoding, Workspace } from "@astral-sh/ruff-wasm-nodejs";

const SETTINGS = {
  "line-length": 120,
  "target-version": "py314",
  // The library is given no path, so it cannot tell that a file is an __init__.py.
  builtins: ["__path__"],
  lint: { select: ["E", "F", "W", "B"] },
};

const { include, ignore }: Record<"include" | "ignore", string[]> = JSON.parse(
  readFileSync("pyrightconfig.json", "utf8"),
);
const paths = [...include, "test"]
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => `${folder}/${name}`))
  .map((path) => path.replaceAll("\\", "/"))
  .filter((path) => path.endsWith(".py") && !path.includes("/node_modules/") && !ignore.includes(path));

const workspace = new Workspace(SETTINGS, PositionEncoding.Utf16);
const problems = paths.flatMap((path) => {
  const found: Diagnostic[] = workspace.check(readFileSync(path, "utf8"));
  return found.map(
    ({ code, message, start_location: { row, column } }) => `${path}:${row}:${column}: ${code} ${message}`,
  );
});
console.log([...problems, `ruff: ${problems.length} problems in ${paths.length} files.`].join("\n"));
process.exitCode = problems.length > 0 ? 1 : 0;
