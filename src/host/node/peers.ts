import { pathToFileURL } from "node:url";
import type { Peers } from "../peers.ts";
import { read, resolveFolder } from "./locations.ts";

/** Each place where Node would look for a package from there. */
function foldersAbove(start: string, name: string): URL[] {
  const ends = [...start.matchAll(/\//g)].map(({ index }) => index + 1).filter((end) => end > "file://".length);
  return ends.reverse().map((end) => new URL(`${start.slice(0, end)}node_modules/${name}/`));
}

export const peers: Peers = {
  // A command that is installed globally should also find the peers of the project that it is run in.
  foldersOf: (name) => [import.meta.url, pathToFileURL("./").href].flatMap((start) => foldersAbove(start, name)),
  resolveFolder,
  read,
};
