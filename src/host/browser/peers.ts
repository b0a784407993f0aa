import { fetchBytes } from "../fetch-bytes.ts";
import type { Peers } from "../peers.ts";
import { resolveFolder } from "./locations.ts";

export const peers: Peers = {
  foldersOf: (name: string): URL[] => [new URL(`/node_modules/${name}/`, resolveFolder(""))],
  resolveFolder,
  read: fetchBytes,
};
