import { createSandbox, type PreviewMessage as Report, type Sandbox } from "sandglass";
import { RELOAD } from "../../preview/protocol.ts";
import { checkOptions, invalid, unsupported } from "../option-checks.ts";
import { createFileSystem, type OrderedFileSystem, within } from "./file-system.ts";
import { previewMessageOf } from "./preview-messages.ts";
import { spawn } from "./process.ts";
import { entriesOfArchive, entriesOfFolder, entriesOfTree, treeOf, writeEntries, zipOf } from "./trees.ts";
import type {
  BootOptions,
  ErrorListener,
  ExportOptions,
  FileSystemAPI,
  FileSystemTree,
  LoadFilesOptions,
  PortListener,
  PreviewMessageListener,
  ServerReadyListener,
  SpawnOptions,
  Unsubscribe,
  WebContainerProcess,
} from "./types.ts";

export { isPreviewMessage, PreviewMessageType } from "./preview-messages.ts";
export type * from "./types.ts";

interface Listeners {
  port: PortListener;
  "server-ready": ServerReadyListener;
  error: ErrorListener;
  "preview-message": PreviewMessageListener;
}

// biome-ignore lint/suspicious/noExplicitAny: it must take the listener of any event, and give its parameters a type.
type AnyListener = (...values: any[]) => void;

const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";
const SEALED_PREVIEWS = "Previews are sealed from the page. Serve the script from the app itself.";

/** The class of `@webcontainer/api`, on a sandbox: offline, self-hosted and with no special headers. */
export class WebContainer {
  readonly fs: FileSystemAPI;
  readonly workdir: string;
  /** The `PATH` of the processes that `spawn` starts. */
  readonly path: string;
  /** Not in the original: the sandbox behind it, for `fetch`, snapshots and the like. */
  readonly sandbox: Sandbox;
  readonly #fs: OrderedFileSystem;
  readonly #listeners: Record<keyof Listeners, Set<AnyListener>> = {
    port: new Set(),
    "server-ready": new Set(),
    error: new Set(),
    "preview-message": new Set(),
  };
  readonly #forwards: BootOptions["forwardPreviewErrors"];
  readonly #urls = new Map<number, string>();
  /** Making a port's URL takes a moment, and its events must not overtake each other. */
  #announcing: Promise<void> = Promise.resolve();

  private constructor(sandbox: Sandbox, workdir: string, path: string, forwards: BootOptions["forwardPreviewErrors"]) {
    this.#forwards = forwards;
    this.sandbox = sandbox;
    this.workdir = workdir;
    this.path = path;
    this.fs = this.#fs = createFileSystem(sandbox.files, workdir);
    sandbox.onPort(({ port, open }) => {
      this.#announcing = this.#announcing.then(() => this.#announce(port, open)).catch((error) => this.#fail(error));
    });
  }

  static async boot(options: BootOptions = {}): Promise<WebContainer> {
    const known = ["coep", "workdirName", "forwardPreviewErrors", "sandbox"] as const;
    const { workdirName, forwardPreviewErrors, sandbox } = checkOptions("The options of boot", options, known);
    if (![undefined, true, false, "exceptions-only"].includes(forwardPreviewErrors))
      throw invalid("forwardPreviewErrors", 'a boolean or "exceptions-only"');
    if (workdirName !== undefined && (typeof workdirName !== "string" || /^\.{0,2}$|[/\0]/.test(workdirName)))
      throw invalid("workdirName", "a folder's name, with no slash");
    const workdir = workdirName === undefined ? "/workspace" : `/home/${workdirName}`;
    const box = await createSandbox(sandbox);
    await box.files.mkdir(workdir);
    return new WebContainer(box, workdir, sandbox?.env?.PATH ?? DEFAULT_PATH, forwardPreviewErrors);
  }

  /** Bytes are a .zip, a .tar or a .tar.gz, and not a snapshot of the original's. */
  async mount(source: FileSystemTree | Uint8Array | ArrayBuffer, options: LoadFilesOptions = {}): Promise<void> {
    const { mountPoint = "." } = checkOptions("The options of mount", options, ["mountPoint"]);
    const folder = within(this.workdir, mountPoint);
    const isArchive = source instanceof ArrayBuffer || ArrayBuffer.isView(source);
    const entries = isArchive ? undefined : entriesOfTree(source);
    await this.#fs.inTurn(async () =>
      writeEntries(this.sandbox, folder, entries ?? (await entriesOfArchive(new Uint8Array(source as ArrayBuffer)))),
    );
  }

  spawn(command: string, args: string[], options?: SpawnOptions): Promise<WebContainerProcess>;
  spawn(command: string, options?: SpawnOptions): Promise<WebContainerProcess>;
  async spawn(command: string, second?: string[] | SpawnOptions, third?: SpawnOptions): Promise<WebContainerProcess> {
    const [args, options = {}] = Array.isArray(second) ? [second, third] : [[], second ?? third];
    const onStopped = (): void => this.#fail(new Error(`${command} was stopped by a limit, or its worker died.`));
    await this.#fs.inTurn(async () => {});
    return spawn(this.sandbox, this.workdir, [command, ...args], options, onStopped);
  }

  /** "binary" gives a .zip too, which `mount` takes. */
  export(path: string, options?: ExportOptions & { format?: "json" }): Promise<FileSystemTree>;
  export(path: string, options: ExportOptions): Promise<Uint8Array>;
  async export(path: string, options: ExportOptions = {}): Promise<FileSystemTree | Uint8Array> {
    const folder = `${path}/`.startsWith(`${this.workdir}/`) ? within("/", path) : within(this.workdir, path);
    const entries = await this.#fs.inTurn(() => entriesOfFolder(this.sandbox, folder, options));
    const { format = "json" } = options;
    if (format === "json") return treeOf(entries);
    if (format === "zip" || format === "binary") return zipOf(entries);
    throw invalid("format", '"json", "zip" or "binary"');
  }

  on(event: "port", listener: PortListener): Unsubscribe;
  on(event: "server-ready", listener: ServerReadyListener): Unsubscribe;
  on(event: "error", listener: ErrorListener): Unsubscribe;
  on(event: "preview-message", listener: PreviewMessageListener): Unsubscribe;
  /** These throw `unsupported`. */
  on(event: "xdg-open" | "code", listener: AnyListener): Unsubscribe;
  on(event: string, listener: AnyListener): Unsubscribe {
    if (!Object.hasOwn(this.#listeners, event))
      throw unsupported(
        `the event ${JSON.stringify(event)}`,
        'Listen for "port", "server-ready", "preview-message" or "error".',
      );
    if (typeof listener !== "function") throw invalid("The listener", "a function");
    const listeners = this.#listeners[event as keyof Listeners];
    const own: AnyListener = (...values) => listener(...values);
    listeners.add(own);
    return (): void => void listeners.delete(own);
  }

  /** Throws `unsupported`. */
  async setPreviewScript(_source: string, _options?: object): Promise<void> {
    throw unsupported("setPreviewScript", SEALED_PREVIEWS);
  }

  /** A sandbox that has a `key` is kept in its store. */
  teardown(): void {
    for (const name of ["port", "server-ready", "preview-message"] as const) this.#listeners[name].clear();
    this.sandbox.close().catch((error: Error) => this.#emit("error", error));
  }

  async #announce(port: number, open: boolean): Promise<void> {
    if (open && !this.#urls.has(port)) this.#urls.set(port, await this.#urlOf(port));
    const url = this.#urls.get(port);
    if (url === undefined) return;
    this.#emit("port", port, open ? "open" : "close", url);
    if (open) this.#emit("server-ready", port, url);
  }

  /** With no page there is no preview. The URL then must not lead to the host's own port of that number. */
  async #urlOf(port: number): Promise<string> {
    if (!this.sandbox.capabilities.has("preview")) return `sandglass://localhost:${port}`;
    const onMessage = (report: Report): void => {
      const message = previewMessageOf(report, port, this.#forwards === true);
      if (message) this.#emit("preview-message", message);
    };
    return (await this.sandbox.preview(port, this.#forwards ? { onMessage } : {})).url;
  }

  #fail(error: Error & { code?: string }): void {
    // A port that closed again at once is no fault.
    if (this.sandbox.state !== "closed" && error.code !== "port_not_ready") this.#emit("error", error);
  }

  /** Each in a task of its own, so that one that throws keeps no other from hearing. */
  #emit<Event extends keyof Listeners>(event: Event, ...values: Parameters<Listeners[Event]>): void {
    for (const listener of this.#listeners[event]) queueMicrotask(() => listener(...values));
  }
}

type Refused = (...values: unknown[]) => never;

function refuseAccounts(): never {
  throw unsupported("accounts and API keys", "Leave the call out: nothing here contacts a server.");
}

/** These throw `unsupported`. */
export const configureAPIKey: Refused = refuseAccounts;
export const auth: Record<"init" | "startAuthFlow" | "loggedIn" | "logout" | "on", Refused> = {
  init: refuseAccounts,
  startAuthFlow: refuseAccounts,
  loggedIn: refuseAccounts,
  logout: refuseAccounts,
  on: refuseAccounts,
};

/** Loads the page that an iframe shows again, with its path, cookies and storage. */
export async function reloadPreview(preview: HTMLIFrameElement, _hardRefreshTimeout?: number): Promise<void> {
  if (typeof preview?.src !== "string") throw invalid("The preview", "an iframe");
  preview.contentWindow?.postMessage(RELOAD, "*");
}
