// The SDK cannot put our files at its root. What lies outside the mounted folders is a filesystem of its own, which
// ends with the program, as do the links that a program makes anywhere. A change there would seem to work and then be
// lost. So the calls that make or change files are watched, and each fails unless it has reached the kernel.

type Argument = number | bigint;
type Call = (...args: Argument[]) => number;
type Calls = Record<string, Call | undefined>;

const SUCCESS = 0;
const ENOTSUP = 58;
const EROFS = 69;
const OpenFlag = { create: 1, directory: 2, truncate: 8 } as const;
const RIGHT_TO_WRITE = 64n;
/** Where `path_open` has its arguments. WASIX's `path_open2` has one more before the last, which both end with. */
const OPEN = { path: 2, pathLength: 3, flags: 4, rights: 5 } as const;
/** Devices and shared memory are not meant to last. */
const DEVICE_PATH = /^\/*dev\//;

/** A refused call leaves an empty file in the SDK, which cannot be removed. So a plain open for writing counts too. */
function mayChange(openArgs: readonly Argument[]): boolean {
  const flags = Number(openArgs[OPEN.flags]);
  if (flags & (OpenFlag.create | OpenFlag.truncate)) return true;
  // A folder is often opened with every right.
  return !(flags & OpenFlag.directory) && (BigInt(openArgs[OPEN.rights] ?? 0) & RIGHT_TO_WRITE) !== 0n;
}

export class WriteGuard {
  /** What the SDK has asked of the kernel for the program's present call. */
  #asked = new Set<string>();
  #rename: { isRefused: boolean } | undefined;

  /** Hears each request to the kernel before it is sent, and throws on one that would lose a file. */
  check(method: string, args: readonly unknown[]): void {
    // Between two filesystems the SDK renames by a copy and a removal. The copy must have been to one of ours.
    const hasCopy = this.#asked.has("create") || this.#asked.has("mkdir");
    if (this.#rename && method === "remove" && !hasCopy) {
      this.#rename.isRefused = true;
      throw Object.assign(new Error("EACCES"), { code: "EACCES" });
    }
    const [, , writes] = args;
    this.#asked.add(method === "open" && writes ? "create" : method);
  }

  /** A program's imports, with the watched calls in place of the SDK's. `memory` is asked once the program runs. */
  guarded(imports: WebAssembly.Imports, memory: () => WebAssembly.Memory): WebAssembly.Imports {
    const namespaces = Object.entries(imports).map(([name, calls]) => [
      name,
      "path_open" in calls ? { ...calls, ...this.#replacements(calls as Calls, memory) } : calls,
    ]);
    return Object.fromEntries(namespaces);
  }

  #replacements(calls: Calls, memory: () => WebAssembly.Memory): Calls {
    const open = (name: string): Call => {
      return (...args) => this.#open(calls, name, args, memory());
    };
    return {
      path_open: open("path_open"),
      path_open2: open("path_open2"),
      path_symlink: () => ENOTSUP,
      path_link: () => ENOTSUP,
      path_create_directory: (...args) => this.#mkdir(calls, args),
      path_rename: (...args) => this.#move(calls, args),
    };
  }

  #mkdir(calls: Calls, args: Argument[]): number {
    this.#asked.clear();
    const errno = calls.path_create_directory?.(...args) ?? ENOTSUP;
    return errno === SUCCESS && !this.#asked.has("mkdir") ? EROFS : errno;
  }

  /** The SDK takes no notice when a removal fails. */
  #move(calls: Calls, args: Argument[]): number {
    const rename = { isRefused: false };
    this.#asked.clear();
    this.#rename = rename;
    try {
      const errno = calls.path_rename?.(...args) ?? ENOTSUP;
      return rename.isRefused ? EROFS : errno;
    } finally {
      this.#rename = undefined;
    }
  }

  #open(calls: Calls, name: string, args: Argument[], memory: WebAssembly.Memory): number {
    this.#asked.clear();
    const errno = calls[name]?.(...args) ?? ENOTSUP;
    // A file that the SDK already holds open is not opened again, but the kernel is still asked for its size.
    if (errno !== SUCCESS || !mayChange(args) || this.#asked.size > 0) return errno;
    const address = (argument: Argument | undefined): number => Number(argument) >>> 0;
    const path = new Uint8Array(memory.buffer, address(args[OPEN.path]), address(args[OPEN.pathLength])).slice();
    if (DEVICE_PATH.test(new TextDecoder().decode(path))) return errno;
    calls.fd_close?.(new DataView(memory.buffer).getUint32(address(args.at(-1)), true));
    return EROFS;
  }
}
