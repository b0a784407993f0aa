/** Makes any text one word for the shell, which then reads nothing in it. */
export const singleQuoted = (text: string): string => (text === "'" ? "\\'" : `'${text.replaceAll("'", "'\\''")}'`);
