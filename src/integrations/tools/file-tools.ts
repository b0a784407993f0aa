import type { Match } from "sandglass";
import * as z from "zod/mini";
import { described, refusal, text } from "./define.ts";
import { type Kit, sandboxTool } from "./kit.ts";
import { fitting } from "./output.ts";
import { MAX_PICTURE_BYTES, pictureOf } from "./pictures.ts";
import { readLines } from "./read-lines.ts";
import { searchPattern } from "./search-pattern.ts";
import type { Tool } from "./types.ts";

const MAX_MATCHES = 1000;
const MAX_MATCH_CHARACTERS = 200;
/** Far more than is shown, so that a secret beside a match is whole when it is masked. */
const SEARCHED_LINE_CHARACTERS = 16_384;
/** An edit rewrites the whole file on the page's thread. */
const MAX_EDITED_BYTES = 8 * 2 ** 20;

const count = (description: string): z.ZodMiniOptional<z.ZodMiniNumber> =>
  z.optional(described(z.int().check(z.positive()), description));
const glob = z.optional(text('Only files that match, such as "*.py" or "src/**/*.ts".'));

function readFile(kit: Kit): Tool {
  const { box, root, cap } = kit;
  return sandboxTool(kit, {
    name: "read_file",
    description:
      "Reads a text file, or shows a picture. A long text comes in parts: pass next_line as start_line to go on.",
    input: {
      path: text("The file."),
      start_line: count("Counted from 1."),
      line_count: count("At most this many lines."),
    },
    async perform({ path, start_line = 1, line_count = Number.POSITIVE_INFINITY }) {
      const stream = await box.files.read(await root.resolve(path), { as: "stream" });
      const part = await readLines(stream, { first: start_line, count: line_count, cap, box });
      if ("size" in part) {
        const fits = kit.maxImages > 0 && part.size <= MAX_PICTURE_BYTES;
        const picture = fits && pictureOf(box, await box.files.read(await root.resolve(path), { as: "bytes" }));
        if (picture) return { size: part.size, images: [{ ...picture, path }] };
        return refusal(`${path} has ${part.size} bytes, and is not UTF-8 text. Inspect it with a program.`);
      }
      const { content, totalLines: total_lines, nextLine: next_line } = part;
      if (start_line > Math.max(1, total_lines))
        return refusal(`${path} has only ${total_lines} lines. Use a smaller start_line.`);
      return { content, total_lines, ...(next_line <= total_lines && { next_line }) };
    },
  });
}

function writeFile(kit: Kit): Tool {
  return sandboxTool(kit, {
    name: "write_file",
    description: "Makes or replaces a text file, and makes its folders.",
    input: { path: text("The file."), content: text("All of its text.") },
    async perform({ path, content }) {
      const bytes = new TextEncoder().encode(content);
      await kit.box.files.write(await kit.root.resolve(path), bytes);
      return { path, size: bytes.length };
    },
  });
}

/** By reading, since `stat` describes a link and not its file. */
async function isLarger(stream: ReadableStream<Uint8Array>, bytes: number): Promise<boolean> {
  const reader = stream.getReader();
  for (let size = 0; size <= bytes; ) {
    const { value } = await reader.read();
    if (!value) return false;
    size += value.length;
  }
  return true;
}

function editFile(kit: Kit): Tool {
  return sandboxTool(kit, {
    name: "edit_file",
    description: "Replaces one piece of text in a file.",
    input: {
      path: text("The file."),
      find: text("Exact text that occurs once in it."),
      replace: text("The new text."),
    },
    async perform({ path, find, replace }) {
      const file = await kit.root.resolve(path);
      if (await isLarger(await kit.box.files.read(file, { as: "stream" }), MAX_EDITED_BYTES))
        return refusal(`${path} has over ${MAX_EDITED_BYTES} bytes. Change it with a program, such as sed.`);
      await kit.box.files.edit(file, { find, replace });
      return { path, edited: true };
    },
  });
}

function listFiles(kit: Kit): Tool {
  const { box, root, cap } = kit;
  return sandboxTool(kit, {
    name: "list_files",
    description: "Lists a folder, with each file's size in bytes.",
    input: { path: z.optional(text(`The folder: ${root.path} by default.`)), recursive: z.optional(z.boolean()), glob },
    async perform({ path, ...options }) {
      const found = await box.files.list(await root.resolve(path), options);
      const files = fitting(found, cap, ({ path: each, type, size }) => ({ path: root.relative(each), type, size }));
      return { files, truncated: files.length < found.length };
    },
  });
}

function search(kit: Kit): Tool {
  const { box, root, cap } = kit;
  return sandboxTool(kit, {
    name: "search",
    description: "Finds the lines that contain some text or match a pattern, in a file or in all files below a folder.",
    input: {
      query: z.optional(text("Exact text. Give this or pattern.")),
      pattern: z.optional(text('A regular expression, such as "def \\w+_test" or "(?i)todo".')),
      path: z.optional(text(`${root.path} by default.`)),
      glob,
    },
    async perform({ query, pattern, path: given, glob }, { signal }) {
      if ((query === undefined) === (pattern === undefined)) return refusal("Give either query or pattern.");
      const path = await root.resolve(given);
      const scope = { path, glob, maxMatches: MAX_MATCHES };
      const outcome =
        pattern === undefined
          ? {
              found: await box.files.search(query as string, { ...scope, maxLineLength: SEARCHED_LINE_CHARACTERS }),
              isCut: false,
            }
          : await searchPattern(box, { ...scope, pattern, signal });
      if (typeof outcome === "string") return refusal(outcome);
      const found: (Match & { at?: number })[] = outcome.found;
      const matches = fitting(found, cap, ({ at, ...match }) => {
        const line = box.mask(match.text);
        const isLong = line.length > MAX_MATCH_CHARACTERS;
        const start = isLong ? Math.max(0, (at ?? line.indexOf(query as string)) - MAX_MATCH_CHARACTERS / 4) : 0;
        return { ...match, path: root.relative(match.path), text: line.slice(start, start + MAX_MATCH_CHARACTERS) };
      });
      return { matches, truncated: outcome.isCut || matches.length < found.length || found.length === MAX_MATCHES };
    },
  });
}

function changes(kit: Kit): Tool {
  const { box, root, cap } = kit;
  return sandboxTool(kit, {
    name: "changes",
    description: "Shows the files that were added, modified and removed since the sandbox was made, and a git patch.",
    input: { path: z.optional(text(`Only this file or folder: ${root.path} by default.`)) },
    async perform({ path }) {
      const maxPatchLength = Math.floor(Math.min(cap, Number.MAX_SAFE_INTEGER));
      const found = await box.files.changes({ path: await root.resolve(path), maxPatchLength });
      const kinds = ["added", "modified", "removed"] as const;
      const shown = kinds.map((kind) => [kind, fitting(found[kind], cap / 8, String)] as const);
      return {
        ...Object.fromEntries(shown),
        patch: box.mask(found.patch, { isCut: found.truncated }),
        truncated: found.truncated || shown.some(([kind, paths]) => paths.length < found[kind].length),
      };
    },
  });
}

export const fileTools = (kit: Kit): Tool[] =>
  [readFile, writeFile, editFile, listFiles, search, changes].map((make) => make(kit));
