import { validateString } from "../core/validate.ts";

const ASSIGNMENT = /^[ \t]*(?:export )?([^\s#=][^\n=]*?)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|`([^`]*)`|([^\n#]*))/gm;

export function parseEnv(content: unknown): Record<string, string> {
  validateString(content, "content");
  const variables = new Map<string, string>();
  for (const [, name, double, single, backtick, bare] of content.replaceAll("\r", "").matchAll(ASSIGNMENT)) {
    variables.set(`${name}`, double?.replaceAll("\\n", "\n") ?? single ?? backtick ?? `${bare}`.trim());
  }
  return Object.fromEntries([...variables.keys()].sort().map((name: string): unknown[] => [name, variables.get(name)]));
}
