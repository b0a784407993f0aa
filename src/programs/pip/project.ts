// Installs a folder of pure Python as its build backend would, from what pyproject.toml declares. No backend is run, so
// a project that computes anything in setup.py or in a build hook is refused.
import { parse, TomlError } from "smol-toml";
import { basename, resolvePath } from "../../fs/paths.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { encode } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { type JsonObject, namesIn, objectOf, readBytes, readText } from "../packages/bytes.ts";
import { readSetupFiles } from "./setup-files.ts";
import { type Distribution, describe } from "./site.ts";
import { parseVersion } from "./version.ts";

/** Backends that only copy files, unless they are told to do more. */
const PLAIN_BACKEND =
  /^(setuptools\.build_meta|hatchling\.build|flit_core\.buildapi|pdm\.backend|poetry\.core\.masonry\.api|uv_build)\b/;
/** What setuptools takes for no part of a project that lies flat in its folder. */
const NOT_SHIPPED =
  /^(_.*|tests?|unit_?tests?|docs?|examples?|scripts|tools|bin|build|dist|venv|env|benchmarks?|setup|conftest|noxfile|tasks|manage)$/;
const NEVER_SHIPPED = /^\.|^__pycache__$|\.(pyc|egg-info)$/;
const MAX_DEPTH = 64;

const textsOf = (value: unknown): string[] => (Array.isArray(value) ? value.map(String) : []);
const oneLine = (value: unknown): string => String(value).replace(/\s+/g, " ");
const at = (table: unknown, path: string): unknown =>
  path.split(".").reduce((found, key) => objectOf(found)[key], table);

/** A project's folder, and what its files declare in the form of pyproject.toml. */
class Project {
  readonly #tool: Tool;
  readonly #folder: string;
  readonly #settings: JsonObject;
  readonly #fields: JsonObject;
  readonly #name: string;

  constructor(tool: Tool, folder: string, settings: JsonObject) {
    this.#tool = tool;
    this.#folder = folder;
    this.#settings = settings;
    this.#fields = objectOf(settings.project);
    this.#name = String(this.#fields.name ?? "");
    if (!/^[a-z\d][\w.-]*$/i.test(this.#name)) throw this.#refusal("it gives no valid name in [project]");
  }

  *toDistribution(isEditable: boolean): Task<Distribution> {
    const sources = this.#sources();
    const version = this.#version(sources);
    const stem = `${this.#name.replace(/[-_.]+/g, "_").toLowerCase()}-${version}`;
    const info = `${stem}.dist-info`;
    const metadata = this.#metadata(version);
    const files = new Map([
      [`${info}/METADATA`, encode(metadata)],
      [`${info}/entry_points.txt`, encode(this.#entryPoints())],
    ]);
    const roots = new Set(sources.map((path) => resolvePath(path, "..")));
    if (isEditable) files.set(`__editable__.${stem}.pth`, encode(`${[...roots].join("\n")}\n`));
    else for (const path of sources) yield* this.#copy(path, basename(path), files);
    return { ...describe(info, metadata), files };
  }

  #refusal(reason: string): Failure {
    return new Failure(`Cannot install ${this.#folder}: ${reason}`);
  }

  #isA(kind: "file" | "directory", path: string): boolean {
    return this.#tool.process.files.kindOf(path) === kind;
  }

  /** The paths of its top-level packages and modules. */
  #sources(): string[] {
    const tool = objectOf(this.#settings.tool);
    const inFolder = (path: unknown): string => resolvePath(this.#folder, String(path));
    const statedRoot = at(tool, "setuptools.package-dir.") ?? textsOf(at(tool, "setuptools.packages.find.where"))[0];
    const root = inFolder(statedRoot ?? (this.#isA("directory", inFolder("src")) ? "src" : "."));
    const stated = [
      ...textsOf(at(tool, "hatch.build.targets.wheel.packages")).map(inFolder),
      ...textsOf(at(tool, "setuptools.packages")).map((name) => `${root}/${name.split(".")[0]}`),
      ...textsOf(at(tool, "setuptools.py-modules")).map((name) => `${root}/${name}.py`),
    ];
    const absent = stated.find((path) => !this.#tool.process.files.kindOf(path));
    if (absent) throw this.#refusal(`${absent} does not exist`);
    if (stated.length > 0) return [...new Set(stated)];

    const isCode = (name: string): boolean =>
      /^\w+\.py$/.test(name) ||
      (/^\w+$/.test(name) && namesIn(this.#tool, `${root}/${name}`).some((file) => file.endsWith(".py")));
    const isFlat = root === this.#folder;
    const found = namesIn(this.#tool, root).filter(
      (name) => isCode(name) && !NEVER_SHIPPED.test(name) && !(isFlat && NOT_SHIPPED.test(name.replace(/\.py$/, ""))),
    );
    const packages = found.filter((name) => !name.endsWith(".py"));
    const own = String(at(tool, "flit.module.name") ?? this.#name.replace(/[-.]/g, "_")).toLowerCase();
    const named = found.filter((name) => name.toLowerCase().replace(/\.py$/, "") === own);
    const findsPackages = at(tool, "setuptools.packages.find") !== undefined;
    const chosen = !isFlat
      ? found
      : findsPackages
        ? packages
        : named.length > 0
          ? named
          : packages.length > 0
            ? packages
            : found;
    if (isFlat && !findsPackages && chosen.length > 1) {
      throw this.#refusal(
        `it has several top-level packages or modules (${chosen.join(", ")}). List them under [tool.setuptools]`,
      );
    }
    return chosen.map((name) => `${root}/${name}`);
  }

  /** A version that is left to the backend is nearly always a `__version__` in the code. */
  #version(sources: readonly string[]): string {
    const tool = objectOf(this.#settings.tool);
    const attribute = String(at(tool, "setuptools.dynamic.version.attr") ?? "")
      .split(".")
      .slice(0, -1)
      .join("/");
    const stems = [...sources.flatMap((path) => (attribute ? resolvePath(path, `../${attribute}`) : [])), ...sources];
    const paths = [
      resolvePath(this.#folder, String(at(tool, "hatch.version.path") ?? ".")),
      ...stems.flatMap((stem) => [stem, `${stem}.py`, `${stem}/__init__.py`]),
    ];
    const inCode = (): string | undefined =>
      paths.flatMap(
        (path) =>
          /^(?:__version__|VERSION)\b[^=\n]*= *["']([^"'\n]+)["']/m.exec(readText(this.#tool, path) ?? "")?.[1] ?? [],
      )[0];
    const version = String(
      this.#fields.version ?? (textsOf(this.#fields.dynamic).includes("version") ? inCode() : undefined) ?? "",
    );
    if (!parseVersion(version)) throw this.#refusal("it gives no valid version, in [project] or as __version__");
    return version.trim();
  }

  #metadata(version: string): string {
    const fields = this.#fields;
    const computed = textsOf(fields.dynamic).find((name) => /dependencies|scripts|entry-points/.test(name));
    if (computed)
      throw this.#refusal(`its ${computed} are left to a build backend, which is not available in this sandbox`);
    const withExtra = (extra: string, text: string): string => {
      const [head, marker] = text.split(";");
      return `${head}; ${marker ? `(${marker}) and ` : ""}extra == "${extra}"`;
    };
    const extras = Object.entries(objectOf(fields["optional-dependencies"]));
    const rows = [
      ["Metadata-Version", "2.1"],
      ["Name", this.#name],
      ["Version", version],
      ["Summary", fields.description],
      ["Requires-Python", fields["requires-python"]],
      ...textsOf(fields.dependencies).map((text) => ["Requires-Dist", text]),
      ...extras.flatMap(([extra, texts]) => [
        ["Provides-Extra", extra],
        ...textsOf(texts).map((text) => ["Requires-Dist", withExtra(extra, text)]),
      ]),
    ];
    return rows.map(([name, value]) => (value === undefined ? "" : `${name}: ${oneLine(value)}\n`)).join("");
  }

  #entryPoints(): string {
    const fields = this.#fields;
    const groups = {
      console_scripts: fields.scripts,
      gui_scripts: fields["gui-scripts"],
      ...objectOf(fields["entry-points"]),
    };
    return Object.entries(groups)
      .flatMap(([group, entries]) => [
        `[${oneLine(group)}]`,
        ...Object.entries(objectOf(entries)).map((pair) => oneLine(pair.join(" = "))),
      ])
      .join("\n");
  }

  *#copy(path: string, name: string, files: Map<string, Uint8Array>): Task<void> {
    const tool = this.#tool;
    if (tool.spend(10_000)) yield* tool.pause();
    if (name.split("/").length > MAX_DEPTH) throw this.#refusal(`${name} nests without end`);
    if (this.#isA("file", path)) files.set(name, readBytes(tool, path));
    for (const child of namesIn(tool, path))
      if (!NEVER_SHIPPED.test(child)) yield* this.#copy(`${path}/${child}`, `${name}/${child}`, files);
  }
}

function readSettings(tool: Tool, folder: string): JsonObject {
  const text = readText(tool, `${folder}/pyproject.toml`) ?? "";
  try {
    return tool.process.work(200 * text.length, 8 * text.length, () => parse(text));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new Failure(`${folder}/pyproject.toml:${error.line}: ${error.message.split("\n")[0]}`);
  }
}

export function* readProject(tool: Tool, folder: string, isEditable: boolean): Task<Distribution> {
  const settings = readSettings(tool, folder);
  const backend = String(at(settings, "build-system.build-backend") ?? "setuptools.build_meta");
  const builds = at(settings, "tool.setuptools.ext-modules") ?? at(settings, "tool.hatch.build.hooks");
  if (!PLAIN_BACKEND.test(backend) || builds) {
    throw new Failure(
      `Cannot install ${folder}: it has to be built by ${backend}, which is not available in this sandbox`,
    );
  }
  const fromSetup = backend.startsWith("setuptools") ? readSetupFiles(tool, folder) : undefined;
  if (!settings.project && !fromSetup) {
    throw new Failure(
      `Directory '${folder}' is not installable. It has neither a [project] in pyproject.toml nor a setup.py or setup.cfg.`,
    );
  }
  return yield* new Project(tool, folder, settings.project ? settings : (fromSetup as JsonObject)).toDistribution(
    isEditable,
  );
}
