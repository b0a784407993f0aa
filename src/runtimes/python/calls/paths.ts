import { ErrnoError } from "../../../fs/errno.ts";
import { O_ACCMODE, O_CREAT, O_DIRECTORY, O_TRUNC, O_WRONLY } from "../../../fs/open-flags.ts";
import { pathOf } from "../../../fs/tree.ts";
import { InodeFile, type PathAt } from "../../../worker/syscalls.ts";
import type { LibraryEntry } from "../library/library.ts";
import { LibraryFile, libraryStat } from "../library/library-file.ts";
import type { CallContext, Calls } from "./context.ts";
import { CallError } from "./errno.ts";
import { readFileTime, writeStat, writeStatFs } from "./structs.ts";

const AT_FDCWD = -100;
const AT_SYMLINK_NOFOLLOW = 0x100;
const AT_REMOVEDIR = 0x200;
const AT_EMPTY_PATH = 0x1000;
const W_OK = 2;
/** A walk through the tree, and often a change to it. */
const UNITS_PER_PATH = 5000;

const encoder = new TextEncoder();

/** The calls that take a path. The standard library lies over the tree, read-only, for this process alone. */
export function pathCalls({ process, memory, library, flags: openFlags }: CallContext): Calls {
  const { files } = process;

  function pathAt(fd: number, address: number): PathAt {
    const path = memory.path(address);
    process.charge(UNITS_PER_PATH + path.length * 20);
    if (fd === AT_FDCWD || path.startsWith("/")) return path;
    const folder = files.get(fd);
    return folder instanceof LibraryFile ? `${folder.entry.path}/${path}` : { fd, path };
  }

  /** Undefined for a path that is the tree's. */
  function inLibrary(at: PathAt): LibraryEntry | undefined {
    return typeof at === "string" ? library.find(at) : undefined;
  }

  function changeable(at: PathAt): PathAt {
    if (typeof at === "string" && library.covers(at)) throw new ErrnoError("EROFS");
    return at;
  }

  function open(at: PathAt, flags: number, mode: number): number {
    if (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) return files.open(changeable(at), flags, mode);
    const entry = inLibrary(at);
    if (!entry) return files.open(at, flags, mode);
    if (flags & O_DIRECTORY && !entry.children) throw new ErrnoError("ENOTDIR");
    return files.adopt(new LibraryFile(entry, process));
  }

  return {
    open(fd: number, path: number, flags: number, rest: number): number {
      const opened = open(pathAt(fd, path), flags, flags & O_CREAT ? memory.word(rest) & 0o7777 : 0);
      if (!openFlags.has(files.get(opened))) openFlags.set(files.get(opened), flags);
      return opened;
    },
    stat(fd: number, path: number, into: number, flags: number): void {
      if (flags & AT_EMPTY_PATH && memory.path(path) === "") {
        writeStat(memory, into, files.get(fd).stat());
        return;
      }
      const at = pathAt(fd, path);
      const entry = inLibrary(at);
      writeStat(memory, into, entry ? libraryStat(entry) : files.stat(at, !(flags & AT_SYMLINK_NOFOLLOW)));
    },
    access(fd: number, path: number, permissions: number): void {
      const at = pathAt(fd, path);
      const entry = inLibrary(at);
      if (entry && permissions & W_OK) throw new ErrnoError("EROFS");
      if (!entry && typeof at === "string") files.access(at, permissions);
      else if ((permissions << 6) & ~(entry ? libraryStat(entry) : files.stat(at)).mode) throw new ErrnoError("EACCES");
    },
    readlink(fd: number, path: number, into: number, capacity: number): number {
      const at = pathAt(fd, path);
      if (inLibrary(at)) throw new ErrnoError("EINVAL");
      const target = encoder.encode(files.readlink(at)).subarray(0, capacity);
      memory.slice(into, capacity).set(target);
      return target.length;
    },
    chmod(fd: number, path: number, mode: number, flags: number): void {
      files.setAttributes(changeable(pathAt(fd, path)), { mode }, !(flags & AT_SYMLINK_NOFOLLOW));
    },
    setTimes(fd: number, path: number, times: number, flags: number): void {
      const now = process.clock.nowMs();
      const [atimeMs, mtimeMs] = times ? [0, 16].map((at) => readFileTime(memory, times + at, now)) : [now, now];
      const target = path && memory.path(path) ? changeable(pathAt(fd, path)) : fd;
      files.setAttributes(target, { atimeMs, mtimeMs }, !(flags & AT_SYMLINK_NOFOLLOW));
    },
    mkdir(fd: number, path: number, mode: number): void {
      files.mkdir(changeable(pathAt(fd, path)), mode & 0o7777);
    },
    unlink(fd: number, path: number, flags: number): void {
      files[flags & AT_REMOVEDIR ? "rmdir" : "unlink"](changeable(pathAt(fd, path)));
    },
    rename(fromFd: number, from: number, toFd: number, to: number): void {
      files.rename(changeable(pathAt(fromFd, from)), changeable(pathAt(toFd, to)));
    },
    symlink(target: number, fd: number, path: number): void {
      files.symlink(memory.path(target), changeable(pathAt(fd, path)));
    },
    truncate(path: number, size: bigint): void {
      const fd = open(pathAt(AT_FDCWD, path), O_WRONLY, 0);
      try {
        files.truncate(fd, Number(size));
      } finally {
        files.close(fd);
      }
    },
    statfs(path: number, _size: number, into: number): void {
      const at = pathAt(AT_FDCWD, path);
      if (!inLibrary(at)) files.stat(at);
      writeStatFs(memory, into, files.fs);
    },
    chdir(address: number): void {
      const path = pathAt(AT_FDCWD, address) as string;
      // Other programs would have no such folder.
      if (inLibrary(path)) throw new ErrnoError("EACCES");
      files.chdir(path);
    },
    fchdir(fd: number): void {
      const file = files.get(fd);
      if (file.stat().kind !== "directory") throw new ErrnoError("ENOTDIR");
      if (!(file instanceof InodeFile)) throw new ErrnoError("EACCES");
      if (file.handle.orphan) throw new ErrnoError("ENOENT");
      files.chdir(pathOf(files.fs.tree, file.inode.links[0]));
    },
    getcwd(into: number, capacity: number): number {
      const path = encoder.encode(`${files.cwd}\0`);
      process.charge(path.length * 20);
      if (path.length > capacity) throw new CallError("ERANGE");
      memory.slice(into, path.length).set(path);
      return path.length;
    },
    umask(mask: number): number {
      const before = files.umask;
      files.umask = mask & 0o777;
      return before;
    },
  };
}
