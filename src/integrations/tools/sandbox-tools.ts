import type { Sandbox } from "sandglass";
import { invalid } from "../option-checks.ts";
import { capOf, maxImagesOf } from "./define.ts";
import { fileTools } from "./file-tools.ts";
import { processTools, runTool } from "./process-tools.ts";
import { Root } from "./root.ts";
import type { SandboxToolName, SandboxToolOptions, Tool } from "./types.ts";

/** Tools that work on one sandbox, whose files last from call to call. */
export function sandboxTools(box: Sandbox, options: SandboxToolOptions = {}): Tool[] {
  if (typeof box?.run !== "function") throw invalid("box", "a sandbox, as `await createSandbox()` gives");
  const { allow, root, approve: _approve, maxOutputCharacters: _cap, maxImages: _images, ...rest } = options;
  const [unknown] = Object.keys(rest);
  if (unknown !== undefined)
    throw invalid(`The option ${unknown}`, "allow, root, approve, maxOutputCharacters or maxImages");
  if (root !== undefined && typeof root !== "string") throw invalid("root", "a path");
  const kit = { box, root: new Root(box, root), cap: capOf(options), maxImages: maxImagesOf(options), options };
  const tools = [runTool(kit), ...fileTools(kit), ...processTools(kit)];
  if (allow === undefined) return tools;
  const names = tools.map(({ name }) => name);
  if (!Array.isArray(allow) || !allow.every((name) => names.includes(name)))
    throw invalid("allow", `a list from ${names.join(", ")}`);
  return tools.filter(({ name }) => allow.includes(name as SandboxToolName));
}
