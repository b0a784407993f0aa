import { basename } from "../../fs/paths.ts";
import { NPM_VERSION } from "../../node-version.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { describeOptions, parseOptions } from "../kit/options.ts";
import { type Main, type Tool, utility } from "../kit/tool.ts";
import { Draft } from "../packages/draft.ts";
import { cleanInstall, install, uninstall } from "./install.ts";
import { list } from "./list.ts";
import { Project } from "./project.ts";
import { execute, runScript } from "./scripts.ts";

type Command = (project: Project, words: readonly string[]) => ReturnType<Main>;

/** Audits, funding notes and a cache do not exist here, so the flags that turn them off have nothing to do. */
const OPTIONS = `save|S no-save save-dev|D save-prod|P save-optional|O save-peer save-exact|E save-prefix=
  omit= include= production=? only= registry= prefix|C= offline legacy-peer-deps=? force|f dry-run global|g
  no-package-lock package-lock=? package-lock-only ignore-scripts=? if-present all|a depth= json yes|y
  silent|s quiet|q loglevel= no-progress progress=? no-audit no-fund no-color prefer-offline no-install|no
  version|v help|h`;

function* init(project: Project, words: readonly string[]): Task<void> {
  if (words.length > 0 || !project.config.isOn("yes")) throw new Failure("only `npm init -y` is supported");
  const usual = {
    name: basename(project.root).toLowerCase().replaceAll(" ", "-"),
    version: "1.0.0",
    description: "",
    main: "index.js",
    scripts: { test: 'echo "Error: no test specified" && exit 1' },
    keywords: [],
    author: "",
    license: "ISC",
  };
  Object.assign(project.manifest, { ...usual, ...project.manifest });
  const draft = new Draft(project.tool);
  yield* project.save(draft);
  draft.commit();
  yield* project.say(`Wrote to ${project.pathOf("package.json")}:\n\n${project.format(project.manifest)}\n`);
}

const script =
  (name: string): Command =>
  (project, words) =>
    runScript(project, [name, ...words]);

const COMMANDS: readonly [names: string, command: Command][] = [
  ["install i add", install],
  ["ci clean-install", cleanInstall],
  ["uninstall remove rm un r", uninstall],
  ["init", init],
  ["ls list", list],
  ["run run-script", runScript],
  ["test t", script("test")],
  ["start", script("start")],
  ["stop", script("stop")],
  ["exec x", execute],
];

const COMMAND_NAMES = COMMANDS.map(([names]) => names.split(" ")[0]).join(", ");

function* main(tool: Tool): Task<number> {
  try {
    const isNpx = tool.name === "npx";
    const options = parseOptions(tool.args, isNpx ? `+ ${OPTIONS}` : OPTIONS);
    const [name, ...words] = isNpx ? ["exec", ...options.operands] : options.operands;
    if (options.has("version")) {
      yield* tool.print(`${NPM_VERSION}\n`);
      return 0;
    }
    if (name === undefined || name === "help" || options.has("help")) {
      yield* tool.print(`Usage: npm COMMAND [OPTION]...\nCommands: ${COMMAND_NAMES}\n${describeOptions(OPTIONS)}`);
      return tool.args.length > 0 ? 0 : 1;
    }
    const command = COMMANDS.find(([names]) => names.split(" ").includes(name))?.[1];
    if (!command) throw new Failure(`Unknown command: "${name}". This npm has: ${COMMAND_NAMES}`);
    return (yield* command(new Project(tool, options, command === init), words)) ?? 0;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    yield* tool.printError(`${error.message.replace(/^/gm, "npm error ")}\n`);
    return error.status ?? 1;
  }
}

export const npm = utility(main);
