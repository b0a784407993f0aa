import { resolvePath } from "../../fs/paths.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { Draft } from "../packages/draft.ts";
import { FILE_OPTIONS, install } from "./install.ts";
import { readProvided } from "./provided.ts";
import { normalize } from "./requirement.ts";
import { needsOf } from "./resolver.ts";
import { type Distribution, readSite, removeDistribution, type Target, targetAt } from "./site.ts";
import { fieldsOf } from "./wheel.ts";

/** The last four turn off what this pip never does. */
const COMMON = "q|quiet no-cache-dir no-input disable-pip-version-check break-system-packages";

function* named(tool: Tool, target: Target, names: readonly string[]): Task<Distribution[]> {
  if (names.length === 0) throw new Failure("Please provide a package name or names.");
  const site = readSite(tool, target);
  for (const name of names)
    if (!site.has(normalize(name))) yield* tool.printError(`WARNING: ${name} is not installed\n`);
  return names.flatMap((name) => site.get(normalize(name)) ?? []);
}

function details(one: Distribution, { site }: Target): string {
  const fields = ["Name", "Version", "Summary"].map((name) => `${name}: ${fieldsOf(one.metadata, name)[0] ?? ""}\n`);
  const requires = needsOf(one, []).map(({ name }) => name);
  return `${fields.join("")}Location: ${site}\nRequires: ${requires.sort().join(", ")}\n`;
}

function table(all: readonly Distribution[]): string {
  const width = Math.max(7, ...all.map(({ name }) => name.length));
  const rows = [{ name: "Package", version: "Version" }, { name: "-".repeat(width), version: "-------" }, ...all];
  return rows.map(({ name, version }) => `${name.padEnd(width)} ${version}\n`).join("");
}

function* main(tool: Tool): Task<void> {
  // The `pip` of a virtual environment is a script in its bin folder, which passes on its own path.
  const script = tool.args[0] === "--venv" ? tool.args[1] : undefined;
  const target = targetAt(script && resolvePath(tool.process.files.cwd, `${script}/../..`));
  const [command = "--help", ...args] = tool.args.slice(script ? 2 : 0);
  if (command === "install")
    return yield* install(
      tool,
      tool.options(`${COMMON} ${FILE_OPTIONS} U|upgrade force-reinstall no-deps no-build-isolation`, args),
      target,
    );
  if (command === "uninstall") {
    const options = tool.options(`${COMMON} y|yes`, args);
    const [draft, all] = [new Draft(tool), yield* named(tool, target, options.operands)];
    if (!options.has("y")) throw new Failure("uninstall asks no questions here: confirm with -y");
    for (const one of all) yield* removeDistribution(tool, draft, target, one);
    draft.commit();
    for (const { name, version } of options.has("q") ? [] : all)
      yield* tool.print(`Successfully uninstalled ${name}-${version}\n`);
  } else if (command === "show") {
    const all = yield* named(tool, target, tool.options(COMMON, args).operands);
    if (all.length === 0) tool.status = 1;
    yield* tool.print(all.map((one) => details(one, target)).join("---\n"));
  } else if (command === "list" || command === "freeze") {
    tool.options(COMMON, args).expectOperands(0, 0);
    // What `freeze` prints is for installing elsewhere, and has only what was installed here.
    const provided = command === "list" ? yield* readProvided(tool) : [];
    const all = [...new Map([...provided, ...readSite(tool, target)]).values()].sort((a, b) =>
      a.name.localeCompare(b.name, "en"),
    );
    yield* tool.print(
      command === "list" ? table(all) : all.map(({ name, version }) => `${name}==${version}\n`).join(""),
    );
  } else {
    tool.options(COMMON, [command]);
    throw new Failure(`unknown command "${command}". This pip has: install, uninstall, list, freeze, show`);
  }
}

export const pip = utility(main);
