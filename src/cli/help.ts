import type { Command } from "./command.ts";
import { table } from "./print.ts";

const section = (title: string, body: string): string => `${title}:\n${body.replace(/^/gm, "  ")}`;
const examplesOf = (lines: readonly string[]): string =>
  section("Examples", lines.map((line) => `sandglass ${line}`).join("\n"));

export function overview(commands: readonly Command[]): string {
  return [
    "Runs untrusted code with limits, no network and files of its own.",
    section("Commands", table(commands.map(({ name, operands, summary }) => [`${name} ${operands}`, summary]))),
    examplesOf(commands.slice(0, 5).flatMap(({ examples }) => examples.slice(0, 1))),
    "sandglass COMMAND --help shows its flags.",
  ].join("\n\n");
}

export function helpFor({ name, operands, summary, flags, examples }: Command): string {
  const rows = Object.entries(flags).map(([flag, { short, value = "", repeats, help }]) => [
    `${short ? `-${short},` : "   "} --${flag} ${value}${repeats ? "..." : ""}`,
    help,
  ]);
  const usage = `Usage: sandglass ${name} [FLAG]... ${operands}`.trimEnd();
  return [usage, `${summary}.`, section("Flags", table(rows)), examplesOf(examples)].join("\n\n");
}
