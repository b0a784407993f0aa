import { SandboxError } from "../../errors.ts";
import { copyContent } from "../../fs/content.ts";
import { ErrnoError } from "../../fs/errno.ts";
import { explained, quote } from "../../fs/explain.ts";
import type { Inode } from "../../fs/inode.ts";
import { MAX_SYMLINK_HOPS } from "../../fs/locate.ts";
import { basename, childPath, dirname, isWithin, segmentsOf } from "../../fs/paths.ts";
import { descendants, type Entry, inodeFinder, pathOf, type Tree } from "../../fs/tree.ts";
import type { HostFolder } from "../../host/host-folder.ts";
import { find } from "../files/queries.ts";

/** Where a link leads in the end. Undefined if it, or any link on its way, leaves `root` even for a moment. */
function destinationOf(tree: Tree, root: string, link: string): string | undefined {
  const inodeAt = inodeFinder(tree);
  const pending = [basename(link)];
  let [at, hops] = [dirname(link), 0];
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    // What is missing here may be a link on the host, and `..` would then lead anywhere.
    if (name === ".." && (at === root || inodeAt(at)?.kind !== "directory")) return undefined;
    if (name !== ".") at = name === ".." ? dirname(at) : childPath(at, name);
    const inode = inodeAt(at);
    if (inode?.kind !== "symlink") continue;
    const isAbsolute = inode.target.startsWith("/");
    if (++hops > MAX_SYMLINK_HOPS || (isAbsolute && !isWithin(root, inode.target))) return undefined;
    pending.push(...segmentsOf(isAbsolute ? inode.target.slice(root.length) : inode.target).reverse());
    at = isAbsolute ? root : dirname(at);
  }
  return at;
}

/** A link that is relative, or with `canLink` false the file that it leads to. */
function portable(tree: Tree, root: string, { path, inode }: Entry, canLink: boolean): Inode {
  if (inode.kind !== "symlink") return inode;
  const destination = destinationOf(tree, root, path);
  const refuse = (code: "permission_denied" | "unsupported", why: string): SandboxError =>
    new SandboxError(code, `Could not download the link ${quote(path)}: ${why}.`, {
      hint: "Remove the link, or use box.export(). Nothing was written.",
    });
  if (destination === undefined) throw refuse("permission_denied", `it leads outside ${quote(root)}`);
  if (!canLink) {
    const file = inodeFinder(tree)(destination);
    if (file?.kind === "file") return file;
    throw refuse("unsupported", "a browser cannot make links, and this one leads to no file to copy");
  }
  const upward = segmentsOf(dirname(path).slice(root.length)).map(() => "..");
  return inode.target.startsWith("/")
    ? { ...inode, target: [...upward, ...segmentsOf(inode.target.slice(root.length))].join("/") || "." }
    : inode;
}

/** Checks all of a folder, and gives the function that writes it. */
export function planDownload(tree: Tree, source: string, canLink: boolean): (target: HostFolder) => Promise<void> {
  const top = explained(`download ${quote(source)}`, (): Inode => {
    const inode = find(tree, source, true);
    if (inode.kind !== "directory") throw new ErrnoError("ENOTDIR");
    return inode;
  });
  const root = pathOf(tree, top.links[0]);
  const entries = Array.from(
    descendants(tree, { path: root, inode: top }),
    (entry): Entry => ({ ...entry, inode: portable(tree, root, entry, canLink) }),
  );
  // Links come last, so that nothing can be written through one, whatever the host takes for the same name.
  entries.sort((first, second) => Number(first.inode.kind === "symlink") - Number(second.inode.kind === "symlink"));
  return async (target): Promise<void> => {
    const folders = new Map([[root, target]]);
    for (const { path, inode } of entries) {
      const [folder, name] = [folders.get(dirname(path)) as HostFolder, basename(path)];
      if (inode.kind === "directory") folders.set(path, await folder.makeFolder(name));
      else if (inode.kind === "file") await folder.writeFile(name, copyContent(inode.content), inode.mode);
      else if (inode.kind === "symlink") await folder.link?.(name, inode.target);
    }
  };
}
