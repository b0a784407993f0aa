import type { SandboxError } from "../errors.ts";
import type { AssetName } from "../protocol/messages.ts";
import type { Backend } from "../store/backends/backend.ts";
import type { HostFolder } from "./host-folder.ts";

export type Isolation = "frame" | "worker";

/** A thread that runs the kernel. */
export interface Thread {
  /** Tells the thread that a call is waiting, in case it is blocked. */
  wake(): void;
  /** Whether the thread keeps Node from exiting. */
  keepAlive(isNeeded: boolean): void;
  /** True if it is known to have gone without a word, as when its frame is removed. */
  isGone(): boolean;
  terminate(): void;
}

export interface ThreadOptions {
  readonly script: Promise<Uint8Array<ArrayBuffer>>;
  readonly isolation: Isolation | undefined;
  readonly hasJspi: boolean;
  readonly receiver?: Promise<Uint8Array<ArrayBuffer>>;
  readonly calls: MessagePort;
  readonly events: MessagePort;
  /** With the cause as text, or with an error if the thread could never have worked here. */
  onDeath(cause: string | SandboxError): void;
}

/** All that differs between a browser and Node, on the page's side. The build chooses one as `#host`. */
export interface Host {
  readonly hasFrames: boolean;
  readonly hasDeepStack: boolean;
  /** Throws `unsupported` if programs cannot run here. */
  demandSupport(): void;
  cores(): number;
  /** `assetsUrl` as the address of a folder. */
  resolveFolder(location: string | URL): URL;
  read(url: URL, onBytes: (count: number) => void): Promise<Uint8Array<ArrayBuffer>>;
  /** The result has a buffer of its own, which may be handed to a worker. */
  gunzip(bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array<ArrayBuffer>>;
  canPersist(): boolean;
  /** What `localStore(name)` means here. Equal places are one store. */
  storePlace(name: string | undefined): string;
  openStore(place: string): Promise<Backend>;
  /** Undefined if `place` is not how this host names a folder. */
  openFolder(place: unknown, makes: boolean): Promise<HostFolder | undefined>;
  spawn(options: ThreadOptions): Promise<Thread>;
  /** A thread that can still hear its calls while a guest blocks it. */
  spawnBlocking(options: ThreadOptions, load: (asset: AssetName) => Promise<Uint8Array<ArrayBuffer>>): Promise<Thread>;
}
