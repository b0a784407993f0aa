import type { Task } from "../../worker/syscalls.ts";
import { Input } from "../archive/streams.ts";
import { contentOf, readZip } from "../archive/zip-format.ts";
import { Failure } from "../kit/messages.ts";
import type { Tool } from "../kit/tool.ts";
import { safeSegments } from "../packages/bytes.ts";

/** The files of a wheel, or those whose names match. Their memory stays claimed. */
export function* unzip(tool: Tool, bytes: Uint8Array, label: string, only?: RegExp): Task<Map<string, Uint8Array>> {
  const files = new Map<string, Uint8Array>();
  try {
    for (const entry of readZip(bytes, "it")) {
      const { name, size } = entry;
      if (tool.spend(1000)) yield* tool.pause();
      if (only && !only.test(name)) continue;
      tool.claim(2 * size + 200 + name.length);
      // Asking for a byte more reads it to its end, where its sum is checked.
      const data = yield* new Input(contentOf(tool, entry)).exactly(size + 1);
      if (!name.endsWith("/")) files.set(safeSegments(name, "it").join("/"), data);
    }
  } catch (error) {
    // The statuses of unzip are not pip's.
    throw error instanceof Failure ? new Failure(`Cannot unpack ${label}: ${error.message}`) : error;
  }
  return files;
}

/** The values of one field of a METADATA file. */
export function fieldsOf(metadata: string, name: string): string[] {
  const lines = (metadata.split(/\r?\n\r?\n/, 1)[0] as string).split(/\n(?![ \t])/);
  const prefix = `${name.toLowerCase()}:`;
  return lines.filter((line) => line.toLowerCase().startsWith(prefix)).map((line) => line.slice(prefix.length).trim());
}
