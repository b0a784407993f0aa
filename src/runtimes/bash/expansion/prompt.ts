import { basename } from "../../../fs/paths.ts";
import { readEscapes } from "../../../programs/kit/escapes.ts";
import { HOST_NAME, USER_NAME } from "../../../programs/kit/identity.ts";
import { formatTime } from "../../../programs/time/format.ts";
import { zoneOf } from "../../../programs/time/zone.ts";
import type { Shell } from "../executor/shell.ts";

const TIME_FORMATS: Readonly<Record<string, string>> = {
  d: "%a %b %d",
  t: "%T",
  T: "%I:%M:%S",
  "@": "%I:%M %p",
  A: "%R",
};

/** A path with `~` for the home folder. */
export function abbreviate(shell: Shell, path: string): string {
  const home = shell.variables.get("HOME") ?? "";
  return home.length > 1 && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}

function valueOfEscape(shell: Shell, code: string): string {
  const format = code.startsWith("D{") ? code.slice(2, -1) || "%X" : TIME_FORMATS[code];
  if (format) return formatTime(format, { ms: shell.process.clock.nowMs() }, zoneOf(shell.variables.get("TZ")));
  if (/^[0-7aenr\\]/.test(code)) return readEscapes(`\\${code}`, "quotes").text;
  const folder = abbreviate(shell, shell.cwd);
  const values: Record<string, string> = {
    h: HOST_NAME,
    H: HOST_NAME,
    j: String(shell.jobs.filter(({ id }) => id > 0).length),
    s: "bash",
    u: USER_NAME,
    v: "5.2",
    V: "5.2.15",
    w: folder,
    W: basename(folder) || "/",
    $: "$",
    "[": "",
    "]": "",
  };
  return values[code] ?? `\\${code}`;
}

/** Replaces a prompt's backslash escapes. What they give is protected from the expansion that follows. */
export function decodePrompt(shell: Shell, prompt: string): string {
  return prompt.replace(/\\(D\{[^}]{0,200}\}|[0-7]{3}|.)/gs, (_, code: string) =>
    valueOfEscape(shell, code).replace(/[$`\\]/g, "\\$&"),
  );
}
