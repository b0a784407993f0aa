import { hexToBytes } from "@noble/hashes/utils.js";
import satisfies from "semver/functions/satisfies.js";
import maxSatisfying from "semver/ranges/max-satisfying.js";
import { resolvePath } from "../../fs/paths.ts";
import type { Header } from "../../http/message.ts";
import { NODE_VERSION, NPM_VERSION } from "../../node-version.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { decode } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { type JsonObject, objectOf, parseJson, readBytes, toBase64 } from "../packages/bytes.ts";
import { Downloads, NotFound, parseUrl, publicUrl } from "../packages/downloads.ts";
import { DEFAULT_REGISTRY } from "./config.ts";
import { type Entry, publishedEntryOf, relativePath, textOf, unscoped } from "./manifest.ts";
import type { Project } from "./project.ts";
import type { Spec } from "./spec.ts";
import { checkIntegrity, integrityOf, manifestIn, type PackageFiles, unpack } from "./tarball.ts";

/** The short form of a package's list of versions. */
const ACCEPT: Header = ["Accept", "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8"];
/** Two more tries, as npm makes. Its own waits, of 10 s and a minute, would outlast a run's usual limit. */
const RETRY_DELAYS_MS = [1000, 6000];
const LOOSE = { loose: true };

export const isInRange = (version: string | undefined, range: string): boolean =>
  range === "*" || satisfies(version ?? "", range, LOOSE);

/** Higher is better: running on our Node and npm counts for more than not being deprecated. */
function rankOf(manifest: unknown): number {
  const { deprecated, engines } = objectOf(manifest);
  const { node, npm } = objectOf(engines);
  const admits = (range: unknown, version: string): boolean => !range || satisfies(version, String(range));
  return (admits(node, NODE_VERSION) && admits(npm, NPM_VERSION) ? 2 : 0) + (deprecated ? 0 : 1);
}

const BEST_RANK = 3;

/** As npm chooses: `latest` if it fits and has nothing against it, or else the highest of the best rank. */
function* pickVersion(tool: Tool, versions: JsonObject, latest: string, ranges: string[]): Task<string | undefined> {
  const latestFits = Object.hasOwn(versions, latest) && ranges.every((range) => isInRange(latest, range));
  if (latestFits && rankOf(versions[latest]) === BEST_RANK) return latest;
  const ranked: string[][] = [];
  for (const [version, manifest] of Object.entries(versions)) {
    if (!ranges.every((range) => satisfies(version, range, LOOSE))) continue;
    if (tool.spend(3000 + 100 * JSON.stringify(objectOf(manifest).engines ?? "").length)) yield* tool.pause();
    const rank = rankOf(manifest);
    ranked[rank] ??= [];
    ranked[rank].push(version);
  }
  return maxSatisfying(ranked.at(-1) ?? [], "*", { ...LOOSE, includePrerelease: true }) ?? undefined;
}

/** Gets packages from registries, URLs and local tarballs. */
export class Sources {
  readonly #tool: Tool;
  readonly #project: Project;
  readonly #downloads: Downloads;
  readonly #listings = new Map<string, JsonObject>();
  #listingBytes = 0;
  /** By their `resolved`. */
  readonly #unpacked = new Map<string, PackageFiles>();

  constructor(project: Project) {
    this.#tool = project.tool;
    this.#project = project;
    this.#downloads = new Downloads(project.tool, RETRY_DELAYS_MS);
  }

  expectListing(name: string): void {
    if (!this.#listings.has(name)) this.#expect(this.#listingUrl(name), [ACCEPT]);
  }

  expectFiles(name: string, entry: Entry): void {
    if (!entry.resolved?.startsWith("file:") && !this.isUnpacked(entry)) this.#expect(this.#tarballUrl(name, entry));
  }

  isUnpacked({ resolved = "" }: Entry): boolean {
    return this.#unpacked.has(resolved);
  }

  /** The package that a spec means, with its real name. A version must also be in the `other` ranges. */
  *find(spec: Spec, other: readonly string[] = []): Task<Entry> {
    if ("wanted" in spec) return yield* this.#pick(spec, other);
    const resolved = this.resolvedOf(spec);
    const bytes = yield* this.#read("", { resolved });
    const integrity = yield* integrityOf(this.#tool, bytes);
    const files = yield* this.#unpack(bytes, resolved, resolved);
    return { ...publishedEntryOf(manifestIn(this.#tool, files, resolved)), resolved, integrity };
  }

  resolvedOf(spec: Exclude<Spec, { wanted: string }>): string {
    return spec.kind === "url" ? publicUrl(spec.url) : `file:${relativePath(this.#project.root, spec.path)}`;
  }

  *filesOf(name: string, entry: Entry): Task<PackageFiles> {
    const label = `${name}@${entry.version}`;
    const known = this.#unpacked.get(entry.resolved ?? label);
    if (known) return known;
    const bytes = yield* this.#read(name, entry);
    if (entry.integrity) yield* checkIntegrity(this.#tool, bytes, entry.integrity, label);
    return yield* this.#unpack(bytes, entry.resolved ?? label, label);
  }

  forgetListings(): void {
    this.#listings.clear();
    this.#tool.release(this.#listingBytes);
    this.#listingBytes = 0;
  }

  *#unpack(bytes: Uint8Array, key: string, label: string): Task<PackageFiles> {
    const files = yield* unpack(this.#tool, bytes, label);
    this.#tool.release(bytes.length);
    this.#unpacked.set(key, files);
    return files;
  }

  *#read(name: string, entry: Entry): Task<Uint8Array> {
    const path = /^file:(.*)/s.exec(entry.resolved ?? "")?.[1];
    if (path === undefined) return yield* this.#get(this.#tarballUrl(name, entry));
    return readBytes(this.#tool, resolvePath(this.#project.root, path));
  }

  *#pick({ kind, name, wanted }: Extract<Spec, { wanted: string }>, other: readonly string[]): Task<Entry> {
    const listing = yield* this.#listing(name);
    const [versions, tags] = [objectOf(listing.versions), objectOf(listing["dist-tags"])];
    const ranges = [wanted, ...other];
    if (this.#tool.spend(Object.keys(versions).length * (3000 + 100 * ranges.join().length))) yield* this.#tool.pause();
    const version =
      kind === "tag" ? textOf(tags[wanted]) : yield* pickVersion(this.#tool, versions, String(tags.latest), ranges);
    if (!version || !Object.hasOwn(versions, version))
      throw new NotFound(`ETARGET: No matching version found for ${name}@${wanted}`);
    const manifest = objectOf(versions[version]);
    const { tarball, integrity, shasum } = objectOf(manifest.dist);
    const url = parseUrl(String(tarball));
    if (!/^https?:$/.test(url.protocol)) throw new Failure(`the registry gives no web address for ${name}@${version}`);
    const oldHash = /^[\da-f]{40}$/i.test(String(shasum)) ? `sha1-${toBase64(hexToBytes(String(shasum)))}` : undefined;
    const origin = { resolved: publicUrl(url), integrity: textOf(integrity) ?? oldHash };
    return { ...publishedEntryOf(manifest), name, version, ...origin };
  }

  *#listing(name: string): Task<JsonObject> {
    const known = this.#listings.get(name);
    if (known) return known;
    const bytes = yield* this.#get(this.#listingUrl(name), [ACCEPT]);
    const listing = parseJson(this.#tool, decode(bytes), `the registry's answer for ${name}`);
    this.#listingBytes += bytes.length;
    this.#listings.set(name, listing);
    return listing;
  }

  #listingUrl(name: string): URL {
    return parseUrl(`./${name.replace("/", "%2f")}`, this.#project.config.registryOf(name));
  }

  /** In a lockfile, the default registry stands for whichever one is configured. */
  #tarballUrl(name: string, { resolved, version }: Entry): URL {
    const registry = this.#project.config.registryOf(name);
    const address = resolved?.replace(DEFAULT_REGISTRY, "./") ?? `./${name}/-/${unscoped(name)}-${version}.tgz`;
    const url = parseUrl(address, registry);
    if (url.origin !== registry.origin) return url;
    return Object.assign(url, { username: registry.username, password: registry.password });
  }

  #expect(url: URL, headers: Header[] = []): void {
    this.#downloads.expect(url, [...headers, ...this.#project.config.authorization(url)]);
  }

  *#get(url: URL, headers: Header[] = []): Task<Uint8Array> {
    const { config } = this.#project;
    if (config.isOn("offline")) throw new Failure(`ENOTCACHED: --offline forbids fetching ${publicUrl(url)}`);
    return (yield* this.#downloads.get(url, [...headers, ...config.authorization(url)])).bytes;
  }
}
