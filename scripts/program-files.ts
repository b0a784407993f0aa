import type { Case } from "./cases.ts";

export type Program = Omit<Case, "expect"> & { readonly stderrIncludes?: string };

const LANGUAGES: Readonly<Record<string, string>> = { ".ts": "typescript", ".py": "python", ".sh": "bash" };

/** Reads a file of test/programs. The header of programs.ts has the format. */
export function parsePrograms(area: string, text: string): Program[] {
  return text
    .split(/^=== /m)
    .slice(1)
    .map((block) => {
      const [main = "", ...rest] = block.replace(/\n+$/, "\n").split(/^--- /m);
      const split = (part: string): [string, string] => [
        part.slice(0, part.indexOf("\n")).trim(),
        part.slice(part.indexOf("\n") + 1),
      ];
      const [name, code] = split(main);
      const parts = new Map(rest.map(split));
      const files = [...parts].flatMap(([title, body]) => (title.startsWith("file ") ? [[title.slice(5), body]] : []));
      const argv = parts.get("argv");
      return {
        id: `${area}/${name}`,
        language: LANGUAGES[name.slice(-3)] ?? "javascript",
        code,
        argv: argv && JSON.parse(argv),
        stdin: parts.get("stdin"),
        files: Object.fromEntries(files),
        stderrIncludes: parts.get("stderr")?.trim(),
      };
    });
}

/** Joins programs to their recorded results. */
export function withResults(programs: readonly Program[], results: Record<string, Case["expect"]>): Case[] {
  return programs.map((program) => {
    const expect = results[program.id];
    if (!expect) throw new Error(`${program.id} has no recorded result. Run: npm run programs -- --record`);
    return { ...program, expect };
  });
}
