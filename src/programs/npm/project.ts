import { childPath, dirname, resolvePath } from "../../fs/paths.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import type { Options } from "../kit/options.ts";
import type { Tool } from "../kit/tool.ts";
import { type JsonObject, parseJson, readText } from "../packages/bytes.ts";
import type { Draft } from "../packages/draft.ts";
import { Config } from "./config.ts";

/** The folder, and each one above it. */
export const upwardFrom = (folder: string): string[] =>
  folder === "/" ? [folder] : [folder, ...upwardFrom(dirname(folder))];

/** The folder that npm works on, with its package.json and settings. */
export class Project {
  readonly tool: Tool;
  readonly root: string;
  readonly config: Config;
  /** Empty if there is none yet. */
  readonly manifest: JsonObject;
  readonly #text: string | undefined;

  constructor(tool: Tool, options: Options, staysHere: boolean) {
    const { files } = tool.process;
    const prefix = options.get("prefix") ?? (staysHere ? "." : undefined);
    const isRoot = (folder: string): boolean =>
      ["package.json", "node_modules"].some((name) => files.kindOf(childPath(folder, name)));
    this.tool = tool;
    this.root = prefix ? resolvePath(files.cwd, prefix) : (upwardFrom(files.cwd).find(isRoot) ?? files.cwd);
    this.config = new Config(tool, this.root, options);
    this.#text = readText(tool, this.pathOf("package.json"));
    this.manifest = parseJson(tool, this.#text ?? "{}", this.pathOf("package.json"));
  }

  pathOf(location: string): string {
    return resolvePath(this.root, location);
  }

  demandManifest(): void {
    if (this.#text === undefined) throw new Failure(`ENOENT: there is no ${this.pathOf("package.json")}`, 254);
  }

  readJson(location: string): JsonObject | undefined {
    const text = readText(this.tool, this.pathOf(location));
    return text === undefined ? undefined : parseJson(this.tool, text, this.pathOf(location));
  }

  /** With the indentation and line ends of package.json. */
  format(json: object): string {
    const text = `${JSON.stringify(json, null, /^[ \t]+(?=")/m.exec(this.#text?.slice(0, 200) ?? "")?.[0] ?? 2)}\n`;
    return this.#text?.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
  }

  save(draft: Draft): Task<void> {
    return draft.rewrite(this.pathOf("package.json"), this.format(this.manifest));
  }

  *say(text: string): Task<void> {
    if (!this.#isSilent) yield* this.tool.print(text);
  }

  *warn(text: string): Task<void> {
    if (!this.#isSilent) yield* this.tool.printError(`npm warn ${text}\n`);
  }

  *progress(text: string): Task<void> {
    const isOn = this.config.isOn("progress", true) && !this.config.isOn("quiet") && !this.#isSilent;
    if (isOn) yield* this.tool.printError(`${text}\n`);
  }

  get #isSilent(): boolean {
    return this.config.isOn("silent") || this.config.get("loglevel") === "silent";
  }
}
