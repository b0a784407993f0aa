import { childPath } from "../../fs/paths.ts";
import { NPM_VERSION } from "../../node-version.ts";
import type { Environment, Task } from "../../worker/syscalls.ts";
import { Failure, orFail, quoteIfNeeded } from "../kit/messages.ts";
import { entryOf, type Table, tableOf, unscoped } from "./manifest.ts";
import { type Project, upwardFrom } from "./project.ts";
import { isInRange } from "./sources.ts";
import { splitArgument } from "./spec.ts";

const binFolders = (folder: string): string[] => upwardFrom(folder).map((at) => childPath(at, "node_modules/.bin"));

function environmentOf(project: Project, command: string, event: string, script: string): Environment {
  const { manifest, root, tool } = project;
  const { env, files } = tool.process;
  const fields = Object.entries(tableOf({ name: manifest.name, version: manifest.version }) ?? {});
  for (const group of ["config", "engines", "bin"])
    for (const [key, value] of Object.entries(Object(manifest[group]))) fields.push([`${group}_${key}`, String(value)]);
  return {
    ...env,
    ...Object.fromEntries(fields.map(([key, value]) => [`npm_package_${key}`, value])),
    PATH: [...binFolders(root), env.PATH ?? "/usr/bin"].join(":"),
    INIT_CWD: files.cwd,
    NODE: "/usr/bin/node",
    npm_command: command,
    npm_config_local_prefix: root,
    npm_config_user_agent: `npm/${NPM_VERSION} linux wasm32`,
    npm_execpath: "/usr/bin/npm",
    npm_lifecycle_event: event,
    npm_lifecycle_script: script,
    npm_node_execpath: "/usr/bin/node",
    npm_package_json: project.pathOf("package.json"),
  };
}

function* runOne(
  project: Project,
  event: string,
  script: string,
  args: readonly string[],
  isLast: boolean,
): Task<number> {
  const { tool, manifest, root } = project;
  const { process } = tool;
  const line = [script, ...args.map(quoteIfNeeded)].join(" ");
  const title = manifest.name && manifest.version ? `${manifest.name}@${manifest.version} ` : "";
  yield* project.say(`\n> ${title}${event}\n> ${line}\n\n`);
  yield* tool.flush();
  const argv = ["/bin/sh", "-c", line];
  const env = { ...environmentOf(project, "run-script", event, script), PWD: root };
  if (!isLast)
    return (yield* process.join(orFail(`cannot run ${event}`, () => process.spawn({ argv, env, cwd: root })))).code;
  // The last script takes npm's place, so signals reach it, and it needs no process of its own.
  return yield* orFail(`cannot run ${event}`, () => {
    process.files.chdir(root);
    return process.exec(argv, env);
  });
}

export function* runScript(project: Project, [name, ...args]: readonly string[]): Task<number> {
  project.demandManifest();
  const { config, tool } = project;
  const usual: Table = tool.process.files.kindOf(project.pathOf("server.js")) ? { start: "node server.js" } : {};
  const scripts = new Map(Object.entries({ ...usual, ...tableOf(project.manifest.scripts) }));
  if (name === undefined) {
    if (scripts.size > 0) yield* tool.print("Scripts available via `npm run`:\n");
    for (const [event, script] of scripts) yield* tool.print(`  ${event}\n    ${script}\n`);
    return 0;
  }
  if (!scripts.has(name)) {
    if (config.isOn("if-present")) return 0;
    throw new Failure(`Missing script: "${name}"\nTo see a list of scripts, run:\n  npm run`);
  }
  const all = config.isOn("ignore-scripts") ? [name] : [`pre${name}`, name, `post${name}`];
  const events = all.filter((event) => scripts.has(event));
  for (const event of events) {
    const script = scripts.get(event) as string;
    const code = yield* runOne(project, event, script, event === name ? args : [], event === events.at(-1));
    if (code !== 0) return code;
  }
  return 0;
}

/** The command that a word means: one of that name, or else the only one of the package of that name. */
function commandFor(project: Project, word: string): string | undefined {
  const { files } = project.tool.process;
  const [name = word, range] = splitArgument(word);
  for (const folder of binFolders(project.root)) {
    const json = project.readJson(`${folder}/../${name}/package.json`);
    const { bin = {}, version } = entryOf(json ?? {});
    if (range && range !== word && range !== "latest" && !isInRange(version, range)) continue;
    const commands = Object.keys(bin);
    const choices = [name, ...(commands.length === 1 ? commands : commands.filter((one) => one === unscoped(name)))];
    const path = choices.map((command) => `${folder}/${command}`).find((choice) => files.kindOf(choice) === "file");
    if (path) return path;
  }
  return project.tool.process.programs.locate(files, word, project.tool.process.env.PATH)[0];
}

/** `npx` and `npm exec`. */
export function* execute(project: Project, [word, ...args]: readonly string[]): Task<number> {
  if (word === undefined) throw new Failure("name a command to run");
  const path = commandFor(project, word);
  if (!path) throw new Failure(`${word} is not installed, and npx fetches nothing here. Run \`npm install ${word}\`.`);
  const env = environmentOf(project, "exec", "npx", word);
  return yield* orFail(`cannot run ${word}`, () => project.tool.process.exec([path, ...args], env));
}
