import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Peers } from "../peers.ts";
import { read, resolveFolder } from "./locations.ts";

export const peers: Peers = {
  foldersOf(name: string): URL[] {
    // A command that is installed globally should also find the peers of the project that it is run in.
    const origins = [import.meta.url, join(process.cwd(), "index.js")];
    const folders = origins.flatMap((origin) => createRequire(origin).resolve.paths(name) ?? []);
    return folders.map((folder) => pathToFileURL(join(folder, name, "/")));
  },
  resolveFolder,
  read,
};
