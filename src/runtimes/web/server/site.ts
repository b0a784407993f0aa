import { lookup } from "mrmime";
import { crc32 } from "../../../fs/archive/crc32.ts";
import { childPath, MAX_PATH_BYTES, resolvePath } from "../../../fs/paths.ts";
import { type Head, valuesOf } from "../../../http/message.ts";
import type { Process, Task } from "../../../worker/syscalls.ts";
import { checksumOf } from "../build/dependencies.ts";
import { Inputs } from "../build/inputs.ts";
import { addressOf, isScript } from "../build/module.ts";
import { withFirst } from "../build/page.ts";
import { CLIENT, DEPENDENCIES, EVENTS, OUTSIDE, STYLE, urlOf } from "../build/paths.ts";
import { type Build, Project } from "../build/project.ts";
import type { Tools } from "../build/tools.ts";
import client from "../guest/client.js?raw";
import type { Connection, Reply } from "./connection.ts";

/** A page that is open in a browser. */
interface Viewer {
  readonly connection: Connection;
  readonly page: string;
  shown: Build;
}

/** A client can ask for any number of files that are not there. */
const MAX_WATCHED = 5000;
/** What a build holds for each thing that it has read. */
const BYTES_PER_INPUT = 100;
const JAVASCRIPT = "text/javascript";
/** What Vite keeps from a browser too. */
const PRIVATE = /\/\.env(\.[^/]*)?$|\/\.git\/|\/\.npmrc$|\.(crt|pem)$/;

const plain = (status: number, body: string): Reply => ({ status, type: "text/plain", body });

function sameEntries(one: ReadonlyMap<string, string>, other: ReadonlyMap<string, string>): boolean {
  return one.size === other.size && [...one].every(([key, value]) => other.get(key) === value);
}

/** Answers requests, and tells each open page what an edit means for it. */
export class Site {
  readonly #process: Process;
  readonly #root: string;
  readonly #project: Project;
  /** By the page's file, or by the address of a module that no page is known to import. */
  readonly #builds = new Map<string, Build>();
  readonly #releases = new Map<string, () => void>();
  #viewers: Viewer[] = [];
  /** The files that were served as they are. */
  #served: Inputs;
  /** Tells a page whether anything has changed since it was served, a restart included. */
  #version: number;
  #logged = "";

  constructor(tools: Tools) {
    this.#process = tools.process;
    this.#root = tools.root;
    this.#project = new Project(tools);
    this.#served = new Inputs(tools.process);
    this.#version = Math.floor(tools.process.clock.nowMs()) * 1000;
  }

  /** Builds the first page before anyone asks for it. */
  *prepare(): Task<void> {
    yield* this.#page(childPath(this.#root, "index.html"));
  }

  *answer(connection: Connection, { start: [method, target], headers }: Head): Task<void> {
    const url = URL.canParse(target, "http://localhost") ? new URL(target, "http://localhost") : undefined;
    if (method !== "GET" && method !== "HEAD")
      return connection.reply(plain(405, "Only GET and HEAD are served."), true);
    if (url?.pathname === EVENTS) return this.#subscribe(connection, url.searchParams);
    let reply: Reply;
    try {
      reply = url ? yield* this.#route(url, headers) : plain(400, "That is no path.");
    } catch (error) {
      if (!(error instanceof URIError)) throw error;
      reply = plain(400, "The path has a bad escape.");
    }
    const isKnown = reply.etag !== undefined && valuesOf(headers, "if-none-match").includes(reply.etag);
    connection.reply(isKnown ? { ...reply, status: 304 } : reply, method === "GET" && !isKnown);
  }

  /** Called when any of the sandbox's files has changed. */
  *refresh(): Task<void> {
    const stale = [...this.#builds].filter(([, build]) => build.inputs.haveChanged).map(([key]) => key);
    const mustReload = this.#served.haveChanged;
    if (stale.length === 0 && !mustReload) return;
    this.#version++;
    if (mustReload) this.#served = new Inputs(this.#process);
    for (const key of stale) this.#forget(key);
    this.#viewers = this.#viewers.filter(({ connection }) => !connection.isClosed);
    for (const viewer of this.#viewers) this.#update(viewer, yield* this.#page(viewer.page), mustReload);
  }

  #update(viewer: Viewer, next: Build, mustReload: boolean): void {
    const { connection, shown } = viewer;
    const isSameCode =
      shown.html === next.html &&
      shown.dependencyVersion === next.dependencyVersion &&
      sameEntries(shown.scripts, next.scripts);
    // While it is broken, the page keeps what it has and its state.
    if (next.problems.length > 0) connection.sendEvent({ problems: next.problems });
    else if (mustReload || !isSameCode || shown.problems.length > 0) connection.sendEvent({ reload: true });
    else {
      const styles = [...next.styles].filter(([address, css]) => shown.styles.get(address) !== css);
      connection.sendEvent({ problems: [], styles });
      viewer.shown = next;
    }
  }

  #subscribe(connection: Connection, query: URLSearchParams): void {
    const page = query.get("page") ?? "";
    const shown = this.#builds.get(page);
    connection.reply({ status: 200, type: "text/event-stream" }, true);
    if (!shown || query.get("version") !== String(this.#version)) {
      connection.sendEvent({ reload: true });
      return;
    }
    this.#viewers = [...this.#viewers.filter((viewer) => !viewer.connection.isClosed), { connection, page, shown }];
    connection.sendEvent({ problems: shown.problems });
  }

  *#route(url: URL, headers: Head["headers"]): Task<Reply> {
    if (url.pathname === CLIENT) return this.#script(client);
    const path = resolvePath("/", decodeURIComponent(url.pathname));
    if (path.startsWith(DEPENDENCIES))
      return yield* this.#file(childPath(this.#project.dependencies.folder, path.slice(DEPENDENCIES.length)), false);
    const isOutside = path.startsWith(`${OUTSIDE}/`);
    const file = isOutside ? path.slice(OUTSIDE.length) : resolvePath(this.#root, `.${path}`);
    const query = /^\?(import|raw|url|inline|script=\d+)$/.exec(url.search)?.[1] ?? "";
    const built = this.#built(addressOf(this.#root, { file, query }));
    if (built) return built;
    const isGivenOut = [...this.#builds.values()].some(({ assets }) => assets.has(file));
    if (isGivenOut) return yield* this.#file(file);
    if (isOutside || PRIVATE.test(path)) return plain(403, `${path} is not served.`);
    // The page may no longer import it, and its errors would then be none of the page's.
    if (valuesOf(headers, "sec-purpose").length > 0) return plain(404, `${path} is not built ahead.`);
    const { files } = this.#process;
    const publicFile = childPath(this.#root, `public${path}`);
    if (files.kindOf(publicFile) === "file") return yield* this.#file(publicFile);
    if (files.kindOf(file) === "file" && (query || isScript(file))) return yield* this.#module(file, query);
    if (files.kindOf(file) === "file" && !file.endsWith(".html")) return yield* this.#file(file);
    // Any other address that a person may have typed is the app's own to route.
    const fallsBack = valuesOf(headers, "accept").join().includes("text/html") || !/\.\w+$/.test(path);
    const pages = [file, childPath(file, "index.html"), `${file}.html`];
    const page = [...pages, ...(fallsBack ? [childPath(this.#root, "index.html")] : [])].find(
      (each) => files.kindOf(each) === "file",
    );
    if (page) return yield* this.#html(page);
    // It may be made later.
    if (this.#served.size < MAX_WATCHED && path.length <= MAX_PATH_BYTES)
      for (const missing of [file, publicFile]) this.#served.kindOf(missing);
    return plain(404, `${path} was not found in ${this.#root}.`);
  }

  /** A script of some build, or a style sheet that a page links to. */
  #built(address: string): Reply | undefined {
    for (const { scripts, styles } of this.#builds.values()) {
      const sheet = STYLE.test(address) ? styles.get(`${address}?import`) : undefined;
      if (sheet !== undefined) return { status: 200, type: "text/css", body: sheet };
      const [script, css] = [scripts.get(address), styles.get(address)];
      const addsStyles =
        css === undefined ? "" : `\n__devserver.setStyles(${JSON.stringify(address)}, ${JSON.stringify(css)});`;
      if (script !== undefined) return this.#script(script + addsStyles);
    }
    return undefined;
  }

  #script(body: string): Reply {
    const bytes = new TextEncoder().encode(body);
    this.#process.charge(bytes.length);
    return { status: 200, type: JAVASCRIPT, etag: `"${bytes.length}-${crc32(bytes)}"`, body };
  }

  *#file(file: string, isWatched = true): Task<Reply> {
    const body = (isWatched ? this.#served : new Inputs(this.#process)).content(file);
    if (!body) return plain(404, `${file} cannot be read.`);
    const etag = `"${yield* checksumOf(this.#process, body)}"`;
    return { status: 200, type: lookup(file) ?? "application/octet-stream", etag, body };
  }

  /** One that no page names, as when its address is worked out in the browser. */
  *#module(file: string, query: string): Task<Reply> {
    const address = addressOf(this.#root, { file, query });
    const { version } = this.#project.dependencies;
    const build = this.#builds.get(address) ?? (yield* this.#project.build([{ file, query }]));
    this.#served.include(build.inputs);
    // A classic script need not be a valid module.
    if (build.problems.length > 0 && file.endsWith(".js")) return yield* this.#file(file);
    this.#keep(address, build);
    yield* this.#log(build);
    for (const { connection } of this.#viewers) {
      if (build.problems.length > 0) connection.sendEvent({ problems: build.problems });
      else if (build.dependencyVersion !== version && version > 0) connection.sendEvent({ reload: true });
    }
    return this.#built(address) ?? plain(500, this.#logged);
  }

  *#html(file: string): Task<Reply> {
    const { html, problems } = yield* this.#page(file);
    const state = new URLSearchParams({ page: file, version: String(this.#version) });
    const first = `<meta name="devserver" content="${state}"><script type="module" src="${CLIENT}"></script>`;
    // None of a broken page's own modules can load, and their failures would only hide the cause.
    const body = withFirst(
      problems.length > 0 ? `<!doctype html><title>${urlOf(this.#root, file)}</title>` : html,
      first,
    );
    return { status: 200, type: "text/html", body };
  }

  *#page(file: string): Task<Build> {
    const build = this.#builds.get(file) ?? (yield* this.#project.buildPage(file));
    this.#keep(file, build);
    yield* this.#log(build);
    return build;
  }

  #keep(key: string, build: Build): void {
    const texts = [key, build.html, ...build.scripts.values()];
    const bytes = texts.reduce((sum, { length }) => sum + length, build.inputs.size * BYTES_PER_INPUT);
    this.#forget(key);
    this.#releases.set(key, this.#process.memory.hold(bytes));
    this.#builds.set(key, build);
  }

  #forget(key: string): void {
    this.#releases.get(key)?.();
    this.#releases.delete(key);
    this.#builds.delete(key);
  }

  *#log({ problems }: Build): Task<void> {
    const text = problems
      .map(({ place, message, excerpt }) => `${place && `${place}: `}error: ${message}\n${excerpt && `${excerpt}\n`}`)
      .join("");
    const isNew = text !== this.#logged;
    this.#logged = text;
    if (isNew) yield* this.#process.print(text ? "stderr" : "stdout", text || "No errors\n");
  }
}
