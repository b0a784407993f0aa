import { attempt } from "../../fs/errno.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure, orFail, UsageFailure } from "../kit/messages.ts";
import { type Options, parseCount } from "../kit/options.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { Editor } from "./editor.ts";
import { ScriptParser } from "./parser.ts";
import { Input, Output } from "./streams.ts";

const SPEC = `n|quiet|silent e|expression= f|file= E|r|regexp-extended i|in-place=? s|separate z|null-data u|unbuffered
  l|line-length= follow-symlinks`;

const IO_FAILURE = 4;

function* readScript(tool: Tool, options: Options): Task<string> {
  const parts = options.has("e", "f") ? [] : options.operands.splice(0, 1);
  for (const [key, value] of options.list) {
    if (key === "e") parts.push(value);
    if (key === "f") parts.push((yield* tool.mustOpen(value).allText()).replace(/\n$/, ""));
  }
  if (parts.length === 0) throw new UsageFailure("no script was given");
  return parts.join("\n");
}

/** Writes a new file beside the old one and renames it, so that a failure leaves the old one whole. */
function* editInPlace(tool: Tool, options: Options, name: string, edit: (output: Output) => Task<void>): Task<void> {
  const { files, pid } = tool.process;
  const path = options.has("follow-symlinks") ? files.realpath(name) : name;
  const { kind, mode } = files.stat(path);
  if (kind !== "file") throw new Failure(`couldn't edit ${name}: not a regular file`, IO_FAILURE);
  const [folder, base] = [path.slice(0, path.lastIndexOf("/") + 1), path.slice(path.lastIndexOf("/") + 1)];
  let draft = `${folder}sed${pid}`;
  while (attempt(() => files.stat(draft, false))) draft += "_";
  const writer = orFail(`couldn't open temporary file ${draft}`, () => tool.create(draft), IO_FAILURE);
  try {
    yield* edit(new Output(writer, options.has("z") ? "\0" : "\n"));
    yield* tool.close(writer);
    const suffix = options.get("i");
    files.setAttributes(draft, { mode });
    if (suffix) {
      const backup = suffix.includes("*") ? suffix.replaceAll("*", () => base) : base + suffix;
      orFail(
        `cannot rename ${path}`,
        () => files.rename(path, backup.startsWith("/") ? backup : folder + backup),
        IO_FAILURE,
      );
    }
    files.rename(draft, path);
  } finally {
    attempt(() => files.unlink(draft));
  }
}

export const sed = utility(function* (tool: Tool): Task<number> {
  tool.followLocale();
  const options = tool.options(SPEC);
  const source = yield* readScript(tool, options);
  const commands = yield* new ScriptParser(tool, source, options.has("E") ? "extended" : "basic").parse();
  const delimiter = options.has("z") ? "\0" : "\n";
  const isQuiet = options.has("n") || /^#n(\n|$)/.test(source);
  const lineWidth = parseCount(options.get("l") ?? "70", "invalid line length");
  const stdout = new Output(tool.out, delimiter);
  const editor = new Editor(tool, commands, { isQuiet, delimiter, lineWidth }, stdout);
  if (options.has("i") && options.operands.length === 0) throw new Failure("no input files");
  const names = options.operands.length > 0 ? options.operands : ["-"];
  for (const group of options.has("i", "s") ? names.map((name) => [name]) : [names]) {
    const input = new Input(tool, group, delimiter);
    const name = group[0] as string;
    if (options.has("i") && attempt(() => tool.process.files.stat(name)))
      yield* editInPlace(tool, options, name, (output) => editor.run(input, output));
    else yield* editor.run(input, stdout);
    if (editor.exitCode !== undefined) break;
  }
  return editor.exitCode || tool.status;
});
