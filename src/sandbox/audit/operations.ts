import { attempt } from "../../fs/errno.ts";
import type { FileOperation } from "../../fs/operations.ts";
import { descendants, type Tree } from "../../fs/tree.ts";
import { find } from "../files/queries.ts";

/** What a change through the API did, as details of audit events. `before` is the tree that it was asked of. */
export function* detailsOf(operation: FileOperation, before: Tree): Generator<Record<string, unknown>> {
  if (operation.type === "write") for (const { path } of operation.files) yield { action: "write", path };
  else if (operation.type === "copy") for (const { path } of operation.arrivals) yield { action: "write", path };
  else if (operation.type === "rename") {
    yield { action: "remove", path: operation.from };
    yield { action: "write", path: operation.to, from: operation.from };
  } else if (operation.type === "remove") {
    const inode = attempt(() => find(before, operation.path, false));
    const inside = inode?.kind === "directory" ? descendants(before, { path: operation.path, inode }) : [];
    for (const { path } of [...inside, operation]) yield { action: "remove", path };
  } else yield { action: "write", path: operation.path };
}
