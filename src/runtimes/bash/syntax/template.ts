// The values of a `box.$` template never enter the source. A placeholder stands for each, which the parser reads as
// ordinary characters and then makes a part of its own, so that no quoting around it can change what the value is.
// A placeholder is a number between two NULs. Nothing else that the shell parses can hold a NUL.

export const PLACEHOLDER = /\0(\d+)\0/g;

export interface Template {
  readonly source: string;
  /** The words of each value. */
  readonly values: readonly (readonly string[])[];
}

export const holdsPlaceholder = (source: string): boolean => source.includes("\0");

/**
 * Reads the arguments after `--template`: how many words each value has, as in "1,3", and then the first piece of
 * source, the first value's words, the next piece, and so on. Undefined if they do not add up.
 */
export function readTemplate([counts = "", first = "", ...rest]: readonly string[]): Template | undefined {
  const values: string[][] = [];
  let source = first;
  let at = 0;
  for (const count of counts.split(",")) {
    if (!/^\d+$/.test(count)) return undefined;
    const end = at + Number(count);
    source += `\0${values.length}\0${rest[end]}`;
    values.push(rest.slice(at, end));
    at = end + 1;
  }
  return at === rest.length ? { source, values } : undefined;
}
