import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { objectOf } from "../packages/bytes.ts";
import { NotFound } from "../packages/downloads.ts";
import { readFolder } from "./load.ts";
import { type Entry, relativePath } from "./manifest.ts";
import type { Project } from "./project.ts";
import { isInRange, type Sources } from "./sources.ts";
import { parseSpec, type Spec } from "./spec.ts";
import {
  childOf,
  type Edge,
  edgesOf,
  isBelow,
  isInstalled,
  levelsFrom,
  lookUp,
  parentOf,
  type Tree,
  tidy,
} from "./tree.ts";

const MAX_DEPTH = 32;
const MAX_PASSES = 20;

/** Mends a tree until every dependency is met, keeping what already fits and placing the rest as high as it can go. */
export class Resolver {
  readonly #project: Project;
  readonly #sources: Sources;
  readonly #tree: Tree;
  /** The edges that this pass has met, by name. */
  readonly #met = new Map<string, Edge[]>();
  readonly #givenUp = new Set<string>();
  /** What was installed or locked before. An optional dependency that one of these lacks is not sought again. */
  readonly #settled: ReadonlySet<Entry>;
  #hasChanged = false;

  constructor(project: Project, sources: Sources, tree: Tree, settled: ReadonlySet<Entry>) {
    this.#project = project;
    this.#sources = sources;
    this.#tree = tree;
    this.#settled = settled;
  }

  /** If `isFrozen`, it fails at the first thing that would have to change. */
  *resolve(isFrozen: boolean): Task<void> {
    for (let pass = 0; pass === 0 || this.#hasChanged; pass++) {
      if (pass === MAX_PASSES) throw new Failure("ERESOLVE: the peer dependencies contradict each other");
      this.#hasChanged = false;
      this.#met.clear();
      yield* this.#pass(isFrozen);
    }
    this.#project.tool.spend(50_000 * this.#tree.size);
    tidy(this.#tree);
  }

  #isMet(edge: Edge): boolean {
    const location = lookUp(this.#tree, edge.from, edge.name);
    return location ? this.#fits(edge, this.#tree.get(location) as Entry) : edge.peer && edge.optional;
  }

  *#pass(isFrozen: boolean): Task<void> {
    const { tool } = this.#project;
    const queue = new Set([""]);
    for (const from of queue) {
      const edges = this.#edgesAt(from).filter((edge) => !(edge.peer && isInstalled(from)));
      const found = new Map<Edge, Entry | undefined>();
      for (const edge of isFrozen ? [] : edges) this.#expect(edge);
      for (const edge of isFrozen ? [] : edges) if (!this.#isMet(edge)) found.set(edge, yield* this.#find(edge));
      // A package with peers is placed after the packages that may be those peers.
      const rank = (edge: Edge): number => (found.get(edge)?.peerDependencies ? 1 : 0);
      edges.sort((a, b) => rank(a) - rank(b));
      for (const edge of edges) {
        if (tool.spend(30_000)) yield* tool.pause();
        if (!this.#isMet(edge)) {
          const isExcused = edge.optional || (edge.peer && lookUp(this.#tree, edge.from, edge.name));
          if (isFrozen && !isExcused) throw this.#outOfSync(edge);
          const entry = isFrozen ? undefined : (found.get(edge) ?? (yield* this.#find(edge)));
          if (entry) yield* this.#place(edge, entry);
        }
        const location = this.#visit(edge);
        if (location === undefined || queue.has(location)) continue;
        queue.add(location);
        // Peers come at once, before another package's dependency can take their place.
        const next = this.#edgesAt(location);
        if (isInstalled(location)) edges.push(...next.filter(({ peer }) => peer));
        for (const coming of isFrozen ? [] : next) this.#expect(coming);
      }
    }
  }

  #edgesAt(location: string): Edge[] {
    const ignoresPeers = this.#project.config.isOn("legacy-peer-deps");
    return edgesOf(location, this.#tree.get(location) ?? {}).filter(({ peer }) => !(peer && ignoresPeers));
  }

  /** Notes that an edge is settled, and returns the location whose own dependencies come next. */
  #visit(edge: Edge): string | undefined {
    const location = lookUp(this.#tree, edge.from, edge.name);
    if (!location) return undefined;
    const met = this.#met.get(edge.name) ?? [];
    met.push(edge);
    this.#met.set(edge.name, met);
    if (edge.peer && edge.optional) return undefined;
    const { link, resolved = "" } = this.#tree.get(location) as Entry;
    if (link && resolved) this.#tree.set(resolved, readFolder(this.#project, resolved));
    return link ? resolved : location;
  }

  #specOf({ from, name, spec }: Edge): Spec {
    const { manifest, root } = this.#project;
    const overrides = objectOf(manifest.overrides);
    if (!from || !Object.hasOwn(overrides, name)) return parseSpec(name, spec, this.#project.pathOf(from));
    const text = String(overrides[name]);
    const own = { ...objectOf(manifest.devDependencies), ...objectOf(manifest.dependencies) };
    return parseSpec(name, text.startsWith("$") ? String(own[text.slice(1)]) : text, root);
  }

  #fits(edge: Edge, entry: Entry): boolean {
    const spec = this.#specOf(edge);
    this.#project.tool.spend(5000 + 100 * edge.spec.length);
    if (spec.kind === "folder") return entry.link === true && this.#project.pathOf(entry.resolved ?? "") === spec.path;
    if (!("wanted" in spec)) return entry.resolved === this.#sources.resolvedOf(spec);
    const { name = edge.name, version } = entry.link ? (this.#tree.get(entry.resolved ?? "") ?? {}) : entry;
    const isRightPackage = spec.name === edge.name || spec.name === name;
    if (!isRightPackage || !(version || entry.link)) return false;
    return spec.kind === "tag" || isInRange(version, spec.wanted);
  }

  #expect(edge: Edge): void {
    const spec = this.#specOf(edge);
    if ("wanted" in spec && !this.#isMet(edge) && !this.#isGivenUp(edge)) this.#sources.expectListing(spec.name);
  }

  /** Undefined for an optional package that does not exist. */
  *#find(edge: Edge, other: readonly string[] = []): Task<Entry | undefined> {
    if (this.#isGivenUp(edge)) return undefined;
    const spec = this.#specOf(edge);
    if (spec.kind === "folder") {
      const resolved = relativePath(this.#project.root, spec.path);
      if (isInstalled(resolved)) throw new Failure(`${edge.from} depends on a folder in node_modules: ${edge.spec}`);
      return { resolved, link: true };
    }
    try {
      const entry = yield* this.#sources.find(spec, other);
      return { ...entry, name: entry.name === edge.name ? undefined : entry.name };
    } catch (error) {
      if (!(error instanceof NotFound && (edge.optional || other.length > 0))) throw error;
      if (other.length === 0) yield* this.#giveUp(edge, `skipped the optional ${edge.name}: ${error.message}`);
      return undefined;
    }
  }

  *#place(edge: Edge, found: Entry): Task<void> {
    const isShared = edge.peer && isInstalled(edge.from);
    const [lowest = "", ...higher] = levelsFrom(isShared ? parentOf(edge.from) : edge.from);
    if (higher.length > MAX_DEPTH) throw new Failure(`the dependencies of ${edge.name} nest without end`);
    const entry = isShared ? yield* this.#agree(edge, lowest, found) : found;
    if (!entry) return;
    let level = lowest;
    for (const next of this.#tree.has(childOf(lowest, edge.name)) ? [] : higher) {
      if (!this.#canHoist(next, edge.name, entry)) break;
      if (this.#tree.has(next)) level = next;
    }
    const location = childOf(level, edge.name);
    for (const old of this.#tree.has(location) || isShared ? this.#tree.keys() : [])
      if (isBelow(location, old) || (isShared && isBelow(childOf(edge.from, edge.name), old))) this.#tree.delete(old);
    this.#project.tool.claim(2000);
    this.#tree.set(location, entry);
    this.#hasChanged = true;
  }

  /** The settled edges that would find a package placed at this level. */
  #usersOf(level: string, name: string): Edge[] {
    const met = this.#met.get(name) ?? [];
    const current = lookUp(this.#tree, level, name);
    this.#project.tool.spend(1000 * met.length);
    return met.filter(({ from }) => isBelow(level, from) && lookUp(this.#tree, from, name) === current);
  }

  #canHoist(level: string, name: string, entry: Entry): boolean {
    if (this.#tree.has(childOf(level, name))) return false;
    const peers = edgesOf(childOf(level, name), entry).filter(({ peer }) => peer);
    return (
      this.#usersOf(level, name).every((user) => this.#fits(user, entry)) &&
      peers.every((peer) => !lookUp(this.#tree, level, peer.name) || this.#isMet(peer))
    );
  }

  /** A version of a peer that also suits the others who must share it. */
  *#agree(edge: Edge, level: string, found: Entry): Task<Entry | undefined> {
    const users = this.#usersOf(level, edge.name).filter(
      ({ from, peer }) => from === level || (peer && parentOf(from) === level),
    );
    const rival = users.find((user) => !this.#fits(user, found));
    if (!rival) return found;
    const ranges = users.map((user) => this.#specOf(user)).map((spec) => (spec.kind === "range" ? spec.wanted : "*"));
    const entry = yield* this.#find(edge, ranges);
    if (entry && users.every((user) => this.#fits(user, entry))) return entry;
    const conflict = `ERESOLVE: ${describe(edge)}, but ${describe(rival)}`;
    // As in npm, only a conflict among the project's own dependencies is fatal.
    const isOwn = level === "" && this.#edgesAt("").some(({ name }) => childOf("", name) === edge.from);
    if (isOwn && !this.#project.config.isOn("force"))
      throw new Failure(`${conflict}. Use --legacy-peer-deps or --force to install anyway.`);
    yield* this.#giveUp(edge, conflict);
    return undefined;
  }

  #isGivenUp(edge: Edge): boolean {
    const isOld = edge.optional && !edge.peer && this.#settled.has(this.#tree.get(edge.from) as Entry);
    return isOld ? !lookUp(this.#tree, edge.from, edge.name) : this.#givenUp.has(keyOf(edge));
  }

  #giveUp(edge: Edge, warning: string): Task<void> {
    this.#givenUp.add(keyOf(edge));
    return this.#project.warn(warning);
  }

  #outOfSync(edge: Edge): Failure {
    return new Failure(`EUSAGE: the lockfile is out of date: ${describe(edge)}. Run \`npm install\`.`);
  }
}

const keyOf = ({ from, name }: Edge): string => childOf(from, name);

const describe = ({ from, name, spec, peer }: Edge): string =>
  `${from || "package.json"} needs ${peer ? "the peer " : ""}${name}@${spec}`;
