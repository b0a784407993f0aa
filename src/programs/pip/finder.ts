import { bytesToHex } from "@noble/hashes/utils.js";
import { basename } from "../../fs/paths.ts";
import { hasWasmMagic } from "../../limits/wasm/module.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { decode } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { digestOf, isHashName, namesIn, objectOf, parseJson, readBytes } from "../packages/bytes.ts";
import { Downloads, NotFound, parseUrl, Unreadable } from "../packages/downloads.ts";
import { normalize } from "./requirement.ts";
import { type Distribution, describe } from "./site.ts";
import { unzip } from "./wheel.ts";

export interface Link {
  readonly file: string;
  readonly source: URL | string;
  readonly sha256?: string;
  readonly python?: string;
  readonly isYanked?: boolean;
  /** Set if the index also has the wheel's METADATA as a file of its own, by PEP 658: its hash, or "". */
  readonly metadataHash?: string;
}

/** Five more tries, with pip's own waits. */
const RETRY_DELAYS_MS = [0, 500, 1000, 2000, 4000];
const PLATFORMS = ["pyemscripten_2026_0_wasm32", "pyodide_2026_0_wasm32"];
const METADATA = /^[^/]+\.dist-info\/METADATA$/;
const MINOR_VERSION = 14;

export const linkTo = (path: string): Link => ({ file: basename(path), source: path });

/** Each of a wheel's three tags may be several, with dots between them. */
function suitsThisPython(file: string): boolean {
  const [pythons = [], abis = [], platforms = []] = file
    .slice(0, -".whl".length)
    .split("-")
    .slice(-3)
    .map((tag) => tag.split("."));
  const isUpToOurs = (tag: string, kind: string): boolean =>
    tag.startsWith(`${kind}3`) && Number(tag.slice(3)) <= MINOR_VERSION;
  const isOurs = pythons.includes(`cp3${MINOR_VERSION}`);
  const isNative = platforms.some((platform) => PLATFORMS.includes(platform));
  if (abis.includes("none"))
    return (isNative || platforms.includes("any")) && (isOurs || pythons.some((tag) => isUpToOurs(tag, "py")));
  if (abis.includes("abi3")) return isNative && pythons.some((tag) => isUpToOurs(tag, "cp"));
  return isNative && isOurs && abis.includes(`cp3${MINOR_VERSION}`);
}

/** What a file's name says. `refusal` is why it cannot be installed. */
export function readFileName(file: string): { name: string; version: string; refusal?: string } {
  if (!file.endsWith(".whl")) {
    const [, name = "", version = ""] = /^(.*)-([^-]*)\.(tar\.\w+|tgz|zip)$/.exec(file) ?? [];
    return { name: normalize(name), version, refusal: `${file} is source code, and only wheels can be installed` };
  }
  const [name = "", version = ""] = file.split("-");
  const refusal = `${file} has native code for another platform, or is for another Python`;
  return { name: normalize(name), version, ...(!suitsThisPython(file) && { refusal }) };
}

/** The attribute of a link, or the field of JSON, that PEP 658 and PEP 714 describe. */
function metadataHashIn(value: unknown): string | undefined {
  if (typeof value === "string") return value === "false" ? undefined : (/^sha256=(.+)/.exec(value)?.[1] ?? "");
  return value ? String(objectOf(value).sha256 ?? "") : undefined;
}

const ENTITIES: Record<string, string> = {
  lt: "<",
  gt: ">",
  amp: "&",
  "#60": "<",
  "#62": ">",
  "#61": "=",
  quot: '"',
  "#39": "'",
  "#x27": "'",
};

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
      metadataHash: metadataHashIn(attribute("data-core-metadata") ?? attribute("data-dist-info-metadata")),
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
  /** By name: what a browser said of an index's page that it could not read. */
  readonly doubts: Map<string, string> = new Map();
  readonly #tool: Tool;
  readonly #downloads: Downloads;
  readonly #links = new Map<string, Link[]>();
  readonly #described = new Map<string, Distribution>();
  readonly #archives = new Map<string, Uint8Array>();

  constructor(tool: Tool) {
    this.#tool = tool;
    this.#downloads = new Downloads(tool, RETRY_DELAYS_MS);
  }

  *linksOf(name: string): Task<Link[]> {
    const known = this.#links.get(name);
    if (known) return known;
    let links = this.folders.flatMap((folder) =>
      namesIn(this.#tool, folder).map((file) => linkTo(`${folder}/${file}`)),
    );
    for (const index of this.indexes)
      links = links.concat(yield* this.#page(`${index.replace(/\/$/, "")}/${name}/`, name));
    links = links.filter(({ file }) => file.length < 256 && readFileName(file).name === name);
    this.#links.set(name, links);
    return links;
  }

  /** What a wheel says of itself. Where the index has that apart, the wheel is not fetched. */
  *describe(link: Link): Task<Distribution> {
    const known = this.#described.get(link.file);
    if (known) return known;
    const metadata = (yield* this.#metadataApart(link)) ?? (yield* this.#metadataWithin(link));
    // The text after the fields is the whole README.
    const found = { ...describe("", metadata.split(/\r?\n\r?\n/, 1)[0] as string), link };
    this.#tool.claim(2 * found.metadata.length);
    if (normalize(found.name) !== readFileName(link.file).name)
      throw new Failure(`Wheel '${link.file}' has no METADATA for ${readFileName(link.file).name}.`);
    this.#described.set(link.file, found);
    return found;
  }

  /** The whole wheel, whose memory stays claimed. */
  *open(link: Link): Task<Distribution> {
    const files = yield* unzip(this.#tool, yield* this.#read(link), link.file);
    this.passOver(link);
    const foreign = [...files].find(([path, bytes]) => /\.(so|pyd|dylib)$/.test(path) && !hasWasmMagic(bytes));
    if (foreign) throw new Failure(`${link.file} has native code for another platform: ${foreign[0]}`);
    const [path = "", metadata] = [...files].find(([path]) => METADATA.test(path)) ?? [];
    const found = { ...describe(path.split("/")[0] as string, metadata ? decode(metadata) : ""), files };
    const { name } = readFileName(link.file);
    if (normalize(found.name) !== name) throw new Failure(`Wheel '${link.file}' has no METADATA for ${name}.`);
    return found;
  }

  /** Lets go of the packed bytes of a wheel, if it was fetched. */
  passOver({ file }: Link): void {
    this.#tool.release(this.#archives.get(file)?.length ?? 0);
    this.#archives.delete(file);
  }

  *#read({ file, source, sha256 }: Link): Task<Uint8Array> {
    const known = this.#archives.get(file);
    if (known) return known;
    const bytes =
      typeof source === "string" ? readBytes(this.#tool, source) : (yield* this.#downloads.get(source, [])).bytes;
    if (sha256) yield* this.#check(file, bytes, [`sha256:${sha256}`]);
    if (this.needsHashes) yield* this.#check(file, bytes, this.hashes.get(readFileName(file).name) ?? []);
    this.#archives.set(file, bytes);
    return bytes;
  }

  *#metadataApart({ file, source, metadataHash }: Link): Task<string | undefined> {
    // With hashes, nothing is trusted that they do not cover.
    if (typeof source === "string" || metadataHash === undefined || this.needsHashes) return undefined;
    try {
      const url = Object.assign(new URL(source), { pathname: `${source.pathname}.metadata`, hash: "" });
      const { bytes } = yield* this.#downloads.get(url, []);
      if (metadataHash) yield* this.#check(`${file}.metadata`, bytes, [`sha256:${metadataHash}`]);
      this.#tool.release(bytes.length);
      return decode(bytes);
    } catch (error) {
      if (error instanceof NotFound) return undefined;
      throw error;
    }
  }

  *#metadataWithin(link: Link): Task<string> {
    const [metadata] = (yield* unzip(this.#tool, yield* this.#read(link), link.file, METADATA)).values();
    return metadata ? decode(metadata) : "";
  }

  *#check(file: string, bytes: Uint8Array, allowed: readonly string[]): Task<void> {
    for (const [kind = "", hex] of allowed.map((hash) => hash.toLowerCase().split(":")))
      if (isHashName(kind) && bytesToHex(yield* digestOf(this.#tool, kind, bytes)) === hex) return;
    throw new Failure(`${file} does not match its hashes: ${allowed.join(", ") || "none is given"}`);
  }

  *#page(address: string, name: string): Task<Link[]> {
    try {
      const accept = "application/vnd.pypi.simple.v1+json, text/html; q=0.1";
      const { bytes, url, type } = yield* this.#downloads.get(parseUrl(address), [["Accept", accept]]);
      this.#tool.spend(50 * bytes.length);
      // The links are about half as large as their page.
      this.#tool.release(bytes.length >> 1);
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
          metadataHash: metadataHashIn(file["core-metadata"] ?? file["dist-info-metadata"]),
        }));
    } catch (error) {
      if (error instanceof Unreadable) this.doubts.set(name, error.message);
      if (error instanceof NotFound) return [];
      throw error;
    }
  }
}
