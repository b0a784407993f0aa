import * as z from "zod/mini";
import { clip } from "../clip.ts";
import { described, refusal, text } from "./define.ts";
import { type Kit, sandboxTool } from "./kit.ts";
import { asText, fitting } from "./output.ts";
import type { Tool } from "./types.ts";

const MOST_MATCHES = 1000;
const MOST_MATCH_CHARACTERS = 200;

const count = (description: string): z.ZodMiniOptional<z.ZodMiniNumber> =>
  z.optional(described(z.int().check(z.positive()), description));
const glob = z.optional(text('Only files that match, such as "*.py" or "src/**/*.ts".'));

function readFile(kit: Kit): Tool {
  const { box, root, cap } = kit;
  return sandboxTool(kit, {
    name: "read_file",
    description: "Reads a text file. A long one comes in parts: pass next_line as start_line to go on.",
    input: {
      path: text("The file."),
      start_line: count("Counted from 1."),
      line_count: count("At most this many lines."),
    },
    async perform({ path, start_line = 1, line_count = Number.POSITIVE_INFINITY }) {
      const bytes = await box.files.read(await root.resolve(path), { as: "bytes" });
      const lines = asText(bytes)?.match(/[^\n]*\n|[^\n]+|^$/g);
      if (!lines)
        return refusal(`${path} has ${bytes.length} bytes, and is not UTF-8 text. Inspect it with a program.`);
      const total_lines = bytes.length > 0 ? lines.length : 0;
      if (start_line > lines.length) return refusal(`${path} has only ${total_lines} lines. Use a smaller start_line.`);
      const wanted = lines.slice(start_line - 1, start_line - 1 + line_count);
      const shown = wanted.slice(0, Math.max(1, fitting(wanted, cap).length));
      const next_line = start_line + shown.length;
      return { content: clip(shown.join(""), cap), total_lines, ...(next_line <= total_lines && { next_line }) };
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
      await kit.box.files.edit(await kit.root.resolve(path), { find, replace });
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
      const entries = found.map(({ path: each, type, size }) => ({ path: root.relative(each), type, size }));
      const files = fitting(entries, cap);
      return { files, truncated: files.length < found.length };
    },
  });
}

function search(kit: Kit): Tool {
  const { box, root, cap } = kit;
  return sandboxTool(kit, {
    name: "search",
    description: "Finds the lines that contain some text, in a file or in all files below a folder.",
    input: { query: text("Exact text, not a pattern."), path: z.optional(text(`${root.path} by default.`)), glob },
    async perform({ query, path, glob }) {
      const found = await box.files.search(query, { path: await root.resolve(path), glob, maxMatches: MOST_MATCHES });
      const shortened = found.map((match) => {
        const isLong = match.text.length > MOST_MATCH_CHARACTERS;
        const start = isLong ? Math.max(0, match.text.indexOf(query) - MOST_MATCH_CHARACTERS / 4) : 0;
        return {
          ...match,
          path: root.relative(match.path),
          text: match.text.slice(start, start + MOST_MATCH_CHARACTERS),
        };
      });
      const matches = fitting(shortened, cap);
      return { matches, truncated: matches.length < found.length || found.length === MOST_MATCHES };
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
      const { patch, ...lists } = await box.files.changes({ path: await root.resolve(path) });
      const shown = Object.entries(lists).map(([name, paths]) => [name, fitting(paths, cap / 8)] as const);
      const truncated =
        patch.length > cap || shown.some(([name, paths]) => paths.length < lists[name as "added"].length);
      return { ...Object.fromEntries(shown), patch: clip(patch, cap), truncated };
    },
  });
}

export const fileTools = (kit: Kit): Tool[] =>
  [readFile, writeFile, editFile, listFiles, search, changes].map((make) => make(kit));
