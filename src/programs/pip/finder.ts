import { bytesToHex } from "@noble/hashes/utils.js";
import { basename } from "../../fs/paths.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { decode } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { digestOf, isHashName, namesIn, objectOf, parseJson, readBytes } from "../packages/bytes.ts";
import { Downloads, NotFound, parseUrl } from "../packages/downloads.ts";
import { normalize } from "./requirement.ts";
import { type Distribution, describe } from "./site.ts";
import { unzip } from "./wheel.ts";

export interface Link {
  readonly file: string;
  readonly source: URL | string;
  readonly sha256?: string;
  readonly python?: string;
  readonly isYanked?: boolean;
}

export const linkTo = (path: string): Link => ({ file: basename(path), source: path });

/** What a file's name says. `refusal` is why it cannot be installed. */
export function readFileName(file: string): { name: string; version: string; refusal?: string } {
  if (!file.endsWith(".whl")) {
    const [, name = "", version = ""] = /^(.*)-([^-]*)\.(tar\.\w+|tgz|zip)$/.exec(file) ?? [];
    return { name: normalize(name), version, refusal: `${file} is source code, and only wheels can be installed` };
  }
  const [name = "", version = ""] = file.split("-");
  const isPure = /[-.](py3\d*|cp314)(\.\w+)*-none-any\.whl$/.test(file);
  return {
    name: normalize(name),
    version,
    ...(!isPure && { refusal: `${file} has native code, or is for another Python` }),
  };
}

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", "#60": "<", "#62": ">", "#61": "=" };

function linksInPage(page: string, base: URL): Link[] {
  return (page.match(/<a\s(?:[^<>"]|"[^"]{0,2000}")*>/gi) ?? []).map((tag) => {
    const pairs = [...tag.matchAll(/\s([\w-]+)(?:=(?:"([^"]*)"|'([^']*)'|([^\s>]+)))?/g)];
    const attribute = (name: string): string | undefined =>
      pairs
        .find((pair) => pair[1]?.toLowerCase() === name)
        ?.slice(2)
        .join("")
        .replace(/&(#?\w+);/g, (all, entity) => (Object.hasOwn(ENTITIES, entity) ? String(ENTITIES[entity]) : all));
    const source = parseUrl(attribute("href") ?? "", base);
    return {
      file: basename(source.pathname).replace(/%2b/gi, "+").replaceAll("%21", "!"),
      source,
      sha256: /^#sha256=(.+)/.exec(source.hash)?.[1],
      python: attribute("data-requires-python"),
      isYanked: attribute("data-yanked") !== undefined,
    };
  });
}

/** Finds and opens wheels, in folders and on indexes of PEP 503 and PEP 691. */
export class Finder {
  readonly folders: string[] = [];
  readonly indexes: string[] = [];
  /** The hashes that requirements allow, by name. With any, every package needs one. */
  readonly hashes = new Map<string, string[]>();
  needsHashes = false;
  readonly #tool: Tool;
  readonly #downloads: Downloads;
  readonly #links = new Map<string, Link[]>();
  readonly #opened = new Map<string, Distribution>();

  constructor(tool: Tool) {
    this.#tool = tool;
    this.#downloads = new Downloads(tool);
  }

  *linksOf(name: string): Task<Link[]> {
    const known = this.#links.get(name);
    if (known) return known;
    let links = this.folders.flatMap((folder) =>
      namesIn(this.#tool, folder).map((file) => linkTo(`${folder}/${file}`)),
    );
    for (const index of this.indexes) links = links.concat(yield* this.#page(`${index.replace(/\/$/, "")}/${name}/`));
    links = links.filter(({ file }) => file.length < 256 && readFileName(file).name === name);
    this.#links.set(name, links);
    return links;
  }

  *open({ file, source, sha256 }: Link): Task<Distribution> {
    const known = this.#opened.get(file);
    if (known) return known;
    const tool = this.#tool;
    const bytes = typeof source === "string" ? readBytes(tool, source) : (yield* this.#downloads.get(source, [])).bytes;
    const { name } = readFileName(file);
    if (sha256) yield* this.#check(file, bytes, [`sha256:${sha256}`]);
    if (this.needsHashes) yield* this.#check(file, bytes, this.hashes.get(name) ?? []);
    const files = yield* unzip(tool, bytes, file);
    const native = [...files.keys()].find((path) => /\.(so|pyd|dylib)$/.test(path));
    if (native) throw new Failure(`${file} has native code: ${native}`);
    const [path = "", metadata] = [...files].find(([path]) => /^[^/]+\.dist-info\/METADATA$/.test(path)) ?? [];
    const found = { ...describe(path.split("/")[0] as string, metadata ? decode(metadata) : ""), files };
    if (normalize(found.name) !== name) throw new Failure(`Wheel '${file}' has no METADATA for ${name}.`);
    this.#opened.set(file, found);
    return found;
  }

  *#check(file: string, bytes: Uint8Array, allowed: readonly string[]): Task<void> {
    for (const [kind = "", hex] of allowed.map((hash) => hash.toLowerCase().split(":")))
      if (isHashName(kind) && bytesToHex(yield* digestOf(this.#tool, kind, bytes)) === hex) return;
    throw new Failure(`${file} does not match its hashes: ${allowed.join(", ") || "none is given"}`);
  }

  *#page(address: string): Task<Link[]> {
    try {
      const accept = "application/vnd.pypi.simple.v1+json, text/html; q=0.1";
      const { bytes, url, type } = yield* this.#downloads.get(parseUrl(address), [["Accept", accept]]);
      this.#tool.spend(50 * bytes.length);
      if (!type.includes("json")) return linksInPage(decode(bytes), url);
      return [parseJson(this.#tool, decode(bytes), "the index's answer").files ?? []]
        .flat()
        .map(objectOf)
        .map((file) => ({
          file: String(file.filename),
          source: parseUrl(String(file.url), url),
          sha256: String(objectOf(file.hashes).sha256 ?? ""),
          python: String(file["requires-python"] ?? ""),
          isYanked: Boolean(file.yanked),
        }));
    } catch (error) {
      if (error instanceof NotFound) return [];
      throw error;
    }
  }
}
