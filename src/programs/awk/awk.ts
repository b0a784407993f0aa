import type { Task } from "../../worker/syscalls.ts";
import { Failure, UsageFailure } from "../kit/messages.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { Compiler } from "./compiler.ts";
import { expandEscapes } from "./lexer.ts";
import { Machine } from "./machine.ts";
import { assignFromWord } from "./main-input.ts";
import { ScriptParser } from "./parser.ts";
import { fromInput } from "./value.ts";

const FATAL = 2;

export const awk = utility(function* (tool: Tool): Task<void> {
  tool.followLocale();
  const options = tool.options("+ F|field-separator= v|assign= f|file= e|source= re-interval");
  const sources = options.has("f", "e") ? [] : options.operands.splice(0, 1);
  const machine = new Machine(tool);
  const { variables } = machine;
  for (const [key, value] of options.list) {
    if (key === "F") variables.assign("FS", value === "\\" ? value : tool.characters(expandEscapes(value)));
    if (key === "v" && !assignFromWord(tool, variables, value))
      throw new Failure(`\`${value}' argument to \`-v' not in \`var=value' form`);
    if (key === "f" || key === "e") sources.push(key === "e" ? value : yield* tool.mustOpen(value).allText());
  }
  if (sources.length === 0) throw new UsageFailure("no program was given", 1);
  for (const [name, value] of Object.entries(tool.process.env))
    variables.table("ENVIRON").set(name, fromInput(tool.characters(value)));
  for (const [index, word] of [tool.name, ...options.operands].entries())
    variables.table("ARGV").set(index, fromInput(tool.characters(word)));
  variables.assign("ARGC", options.operands.length + 1);
  variables.table("PROCINFO").set("pid", tool.process.pid);
  yield* machine.run(new Compiler(machine).compile(new ScriptParser(tool, sources.join("\n")).parse()));
  yield* machine.streams.closeAll();
}, FATAL);
