import type { Stat } from "../../fs/inode.ts";

const WHO: Readonly<Record<string, number>> = { u: 0o4700, g: 0o2070, o: 0o1007, a: 0o7777 };
const WHAT: Readonly<Record<string, number>> = { r: 0o444, w: 0o222, x: 0o111, s: 0o6000, t: 0o1000 };
const SHIFTS: Readonly<Record<string, number>> = { u: 6, g: 3, o: 0 };

const bitsOf = (letters: string, table: Readonly<Record<string, number>>): number =>
  [...letters].reduce((bits, letter) => bits | (table[letter] ?? 0), 0);

/** Applies a mode such as `644` or `u+x,go-w`. Undefined if it is not one. */
export function applyMode(text: string, old: number, isFolder: boolean, umask: number): number | undefined {
  if (/^0*[0-7]{1,4}$/.test(text)) return Number.parseInt(text, 8) | (isFolder && text.length < 5 ? old & 0o6000 : 0);
  let mode = old;
  for (const clause of text.split(",")) {
    const [, who, actions] = /^([ugoa]*)((?:[-+=](?:[ugo]|[0-7]{1,4}|[rwxXst]*))+)$/.exec(clause) ?? [];
    if (actions === undefined) return undefined;
    for (const [, operator, what = ""] of actions.matchAll(/([-+=])([^-+=]*)/g)) {
      const shift = SHIFTS[what];
      const isExecutable = what.includes("X") && (isFolder || mode & 0o111);
      const named =
        shift === undefined ? bitsOf(what, WHAT) | (isExecutable ? 0o111 : 0) : ((mode >> shift) & 7) * 0o111;
      const bits = /^\d/.test(what) ? Number.parseInt(what, 8) : named & (who ? bitsOf(who, WHO) : ~umask);
      if (operator === "=") mode &= ~bitsOf(who || "a", WHO);
      mode = operator === "-" ? mode & ~bits : mode | bits;
    }
  }
  return mode;
}

/** Such as `rwxr-xr-x`. */
export function spellPermissions(mode: number): string {
  const third = (shift: number, special: number, mark: string): string => {
    const bits = mode >> shift;
    const last = mode & special ? (bits & 1 ? mark : mark.toUpperCase()) : bits & 1 ? "x" : "-";
    return `${bits & 4 ? "r" : "-"}${bits & 2 ? "w" : "-"}${last}`;
  };
  return third(6, 0o4000, "s") + third(3, 0o2000, "s") + third(0, 0o1000, "t");
}

/** The letters of `find -type`. */
export const TYPE_LETTERS: Readonly<Record<Stat["kind"], string>> = {
  file: "f",
  directory: "d",
  symlink: "l",
  device: "c",
  pipe: "p",
};

export const spellMode = ({ kind, mode }: Stat): string =>
  (kind === "file" ? "-" : TYPE_LETTERS[kind]) + spellPermissions(mode);
