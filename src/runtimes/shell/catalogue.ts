/**
 * The shell's assets, and the programs in each. The asset `shell-NAME` is built from `entries/NAME.ts`, whose default
 * export maps these names to programs. This list is in the kernel's own script, so finding a name loads nothing.
 */
export const CATALOGUE: Readonly<Record<string, string>> = {
  text: "cat egrep fgrep grep head sed seq tail tee tr wc yes",
};
