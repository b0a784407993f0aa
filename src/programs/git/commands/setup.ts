import { childPath, resolvePath } from "../../../fs/paths.ts";
import type { Task } from "../../../worker/syscalls.ts";
import type { Options } from "../../kit/options.ts";
import { Regex } from "../../regex/regex.ts";
import { parseArguments } from "../arguments.ts";
import { GitFailure, refusal, unsupported, usage } from "../failures.ts";
import { createRepository, Repository } from "../repository.ts";
import { hideSecrets } from "../secrets.ts";
import type { Session } from "../session.ts";
import { Config, globalConfigPath, parseBoolean } from "../store/config.ts";

export function* gitInit(git: Session, args: readonly string[]): Task<void> {
  const { options, operands } = parseArguments(args, "q|quiet bare b|initial-branch=");
  if (operands.length > 1) throw usage("init [-q] [--bare] [-b <branch>] [<directory>]");
  if (git.place.folder) throw unsupported("git init with GIT_DIR");
  const path = resolvePath(git.files.cwd, operands[0] ?? ".");
  const old = git.inodeAt(childPath(path, options.has("bare") ? "HEAD" : ".git")) && Repository.at(git, path);
  const { folder } = old || (yield* createRepository(git, path, options.has("bare"), options.get("b")));
  if (!options.has("q"))
    yield* git.say(`${old ? "Reinitialized existing" : "Initialized empty"} Git repository in ${folder}/`);
}

function openConfig(git: Session, options: Options, writes: boolean): Config {
  const file = options.get("f") ?? (options.has("global") ? globalConfigPath(git) : undefined);
  if (file !== undefined) return new Config(git, [resolvePath(git.files.cwd, file)], []);
  if (writes || options.has("local")) return new Config(git, [`${Repository.demand(git).folder}/config`], []);
  return Repository.find(git)?.config ?? new Config(git, [globalConfigPath(git)]);
}

export function* gitConfig(git: Session, args: readonly string[]): Task<number> {
  const actions = ["get", "get-all", "get-regexp", "l", "add", "unset", "unset-all", "replace-all", "remove-section"];
  const modern = new Map([
    ["get", ["--get"]],
    ["set", []],
    ["unset", ["--unset"]],
    ["list", ["-l"]],
  ]).get(args[0] ?? "");
  const { options, operands } = parseArguments(
    modern ? [...modern, ...args.slice(1)] : args,
    `+ global local f|file= bool default= ${actions.join(" ")} l|list`,
  );
  const [key = "", value] = operands;
  const action = options.last(...actions) ?? (value === undefined ? "get" : "set");
  const sets = ["set", "add", "replace-all"].includes(action);
  if (operands.length !== (action === "l" ? 0 : sets ? 2 : 1)) throw refusal("wrong number of arguments", 129);
  const config = openConfig(git, options, !/^(get|l)/.test(action));
  const typed = (text: string): string => (options.has("bool") ? `${parseBoolean(key, text)}` : text);
  let lines: string[] = [];
  if (action === "l") lines = config.settings.map((setting) => setting.join("="));
  else if (action === "get-regexp") {
    const pattern = new Regex(key, { syntax: "extended" }, git.tool);
    for (const [name, text] of config.settings) if (yield* pattern.test(name)) lines.push(`${name} ${typed(text)}`);
  } else if (action.startsWith("get")) {
    const values = config.all(key).slice(action === "get" ? -1 : 0);
    lines = (values.length > 0 ? values : options.all("default")).map(typed);
  } else {
    const count = action === "remove-section" ? 1 : config.all(key).length;
    if (count > 1 && (action === "set" || action === "unset"))
      throw new GitFailure(`warning: ${key} has multiple values`, 5);
    if (count === 0 && !sets) return 5;
    yield* action === "remove-section"
      ? config.moveSection(key, undefined)
      : config.set(key, value && typed(value), action === "add");
    return 0;
  }
  for (const line of lines) yield* git.say(hideSecrets(git.tool.process, line));
  return Number(lines.length === 0 && action !== "l");
}
