import type { FileInfo, Sandbox } from "sandglass";
import { builtInLanguageNamed } from "../../src/integrations/widgets/language.ts";
import type { Language } from "../../src/protocol/languages.ts";

export const WORKSPACE = "/workspace";

export const relative = (path: string): string => path.slice(WORKSPACE.length + 1);
export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const extensionOf = (path: string): string => /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
export const isWithin = (path: string, folder: string): boolean => `${path}/`.startsWith(`${folder}/`);

/** Whether it names something in the workspace, and in only one way. */
export const isPlainPath = (path: string): boolean => path.split("/").every((name) => !["", ".", ".."].includes(name));

export const languageOf = (path: string): Language | undefined => builtInLanguageNamed(extensionOf(path));

/** The first page of a web app, which Run serves. */
export const isSite = (path: string): boolean => nameOf(path) === "index.html";

export const isProgram = (path: string): boolean =>
  languageOf(path) !== undefined || extensionOf(path) === "wasm" || isSite(path);

/** Whether the user wrote it, and not git or a package manager. */
export const isOwn = (path: string): boolean => !/(^|\/)(node_modules|\.git|\.venv|__pycache__)(\/|$)/.test(path);

/** The files, folders and links at any depth, by their paths from the workspace. */
export async function entriesUnder(box: Sandbox, folder = "."): Promise<FileInfo[]> {
  const entries = await box.files.list(folder, { recursive: true });
  return entries.map((entry) => ({ ...entry, path: relative(entry.path) }));
}

/** The user's own files and links. The folders of tools, which can be huge, are not entered. */
export async function ownFiles(box: Sandbox, folder = "."): Promise<FileInfo[]> {
  // A program may have removed the folder since it was listed.
  const listed = await box.files.list(folder).catch(() => []);
  const entries = listed.map((entry) => ({ ...entry, path: relative(entry.path) })).filter(({ path }) => isOwn(path));
  const found = [entries.filter(({ type }) => type !== "directory")];
  for (const { path, type } of entries) if (type === "directory") found.push(await ownFiles(box, path));
  return found.flat();
}
