import { SandboxError } from "../../errors.ts";
import type { HostEntry, HostFolder } from "../host-folder.ts";

async function entryOf(handle: FileSystemHandle): Promise<HostEntry> {
  const { name } = handle;
  if (handle.kind === "directory")
    return { name, kind: "directory", open: () => folderOf(handle as FileSystemDirectoryHandle) };
  const file = await (handle as FileSystemFileHandle).getFile();
  return {
    name,
    kind: "file",
    size: file.size,
    mode: 0o644,
    read: async () => new Uint8Array(await file.arrayBuffer()),
  };
}

function folderOf(folder: FileSystemDirectoryHandle): HostFolder {
  return {
    async list(): Promise<HostEntry[]> {
      const entries: HostEntry[] = [];
      for await (const handle of folder.values()) entries.push(await entryOf(handle));
      return entries;
    },
    makeFolder: async (name) => folderOf(await folder.getDirectoryHandle(name, { create: true })),
    async writeFile(name, bytes): Promise<void> {
      if (!("createWritable" in FileSystemFileHandle.prototype)) {
        throw new SandboxError("unsupported", "This browser cannot write files into a folder.", {
          hint: "Safari can from version 26. Before that, offer the bytes of box.export() as a download.",
        });
      }
      const stream = await (await folder.getFileHandle(name, { create: true })).createWritable();
      await stream.write(bytes);
      await stream.close();
    },
  };
}

export async function openFolder(place: unknown): Promise<HostFolder | undefined> {
  const handle = place as FileSystemDirectoryHandle | undefined;
  return handle?.kind === "directory" ? folderOf(handle) : undefined;
}
