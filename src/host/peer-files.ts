import { peers } from "#peers";
import { SandboxError } from "../errors.ts";
import type { Peers } from "./peers.ts";

export interface PeerFile {
  /** From the package's own folder. */
  readonly path: string;
  /** Sandglass depends on the insides of one version, and many servers answer a missing file with their index page. */
  readonly bytes: number;
  /** A script is known by this instead, since bundlers and dev servers rewrite it. */
  readonly mentions?: string;
  /** Where the file is if the package lies beside this one, or where the user's bundler has copied it. */
  beside(): URL;
}

export interface Peer<Name extends string> {
  readonly name: string;
  readonly version: string;
  /** The function that takes the `url` option. */
  readonly maker: string;
  readonly files: Readonly<Record<Name, PeerFile>>;
}

const host: Peers = peers;

export function folderAt(
  url: unknown,
  maker: string,
  hint = "Pass the folder that holds the package's package.json.",
): URL {
  try {
    if (typeof url !== "string" && !(url instanceof URL)) throw new TypeError("Not a string or a URL");
    const folder = host.resolveFolder(url);
    if (!folder.pathname.endsWith("/")) folder.pathname += "/";
    return folder;
  } catch (cause) {
    throw new SandboxError("invalid_argument", `The url of ${maker}() must be the address of a folder.`, {
      hint,
      cause,
    });
  }
}

/** The files of an optional peer package. Each is fetched once, when first wanted. */
export class PeerFiles<Name extends string> {
  /** Differs with where the files come from. */
  readonly id: string;
  readonly #peer: Peer<Name>;
  readonly #folder: URL | undefined;
  /** A browser may keep a blob on disk. */
  readonly #downloads = new Map<Name, Promise<Blob>>();
  readonly #received = new Map<Name, number>();
  readonly #watchers = new Set<() => void>();

  constructor(peer: Peer<Name>, url: unknown) {
    this.#peer = peer;
    this.#folder = url === undefined ? undefined : folderAt(url, peer.maker);
    this.id = `${peer.maker} ${this.#folder ?? ""}`;
  }

  async load(name: Name): Promise<Uint8Array<ArrayBuffer>> {
    return new Uint8Array(await (await this.#download(name)).arrayBuffer());
  }

  async downloadAll(onProgress: (loadedBytes: number, totalBytes: number) => void): Promise<void> {
    const names = Object.keys(this.#peer.files) as Name[];
    const total = names.reduce((sum, name) => sum + this.#peer.files[name].bytes, 0);
    const report = (): void => {
      const loaded = names.reduce((sum, name) => sum + (this.#received.get(name) ?? 0), 0);
      // A callback that throws must not fail a download that others share.
      queueMicrotask(() => onProgress(loaded, total));
    };
    report();
    this.#watchers.add(report);
    await Promise.all(names.map((name) => this.#download(name))).finally(() => this.#watchers.delete(report));
  }

  /** A failed one is forgotten, so the next use tries again. */
  #download(name: Name): Promise<Blob> {
    const download = this.#downloads.get(name) ?? this.#fetch(name);
    this.#downloads.set(name, download);
    download.catch(() => this.#downloads.delete(name));
    return download;
  }

  async #fetch(name: Name): Promise<Blob> {
    const { path, bytes, mentions, beside } = this.#peer.files[name];
    const folders = this.#folder ? [this.#folder] : host.foldersOf(this.#peer.name);
    const addresses = [...(this.#folder ? [] : [beside()]), ...folders.map((folder) => new URL(path, folder))];
    let failure: string | undefined;
    for (const address of addresses) {
      let received = 0;
      const count = (more: number): void => {
        received += more;
        this.#received.set(name, Math.max(this.#received.get(name) ?? 0, Math.min(received, bytes)));
        for (const watcher of this.#watchers) watcher();
      };
      try {
        const content = await host.read(address, count);
        if (mentions ? new TextDecoder().decode(content).includes(mentions) : content.length === bytes) {
          count(bytes);
          return new Blob([content]);
        }
        failure ??= `${address.href.slice(0, 300)} is some other file, or is from another version`;
      } catch (error) {
        failure ??= `${address.href.slice(0, 300)} gave ${(error as NodeJS.ErrnoException).code ?? (error as Error).message}`;
      }
    }
    const { name: peer, version, maker } = this.#peer;
    throw new SandboxError("unavailable", `${maker}() needs the package ${peer}, which was not found: ${failure}.`, {
      hint: `Run npm install ${peer}@${version}. If its folder is served from elsewhere, pass that address as ${maker}({ url }).`,
    });
  }
}
