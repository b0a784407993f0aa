// Reads what setup.cfg and the call of `setup()` in setup.py declare, as far as it is written out plainly.
import { Failure } from "../kit/messages.ts";
import type { Tool } from "../kit/tool.ts";
import { type JsonObject, objectOf, readText } from "../packages/bytes.ts";

/** The arguments that decide what is installed. Any other, such as `long_description`, may be computed. */
const DECISIVE =
  /^(name|version|packages|package_dir|py_modules|install_requires|extras_require|entry_points|python_requires)$/;
const BUILDS = /^(ext_modules|cmdclass|libraries|rust_extensions|cffi_modules)$/;
const TOKEN = /#.*|"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\w.]+|\S/g;
const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };
const MAX_NESTING = 50;
const MAX_FILE_LENGTH = 200_000;

/** A value that only running the file would give. */
const COMPUTED = Symbol("computed");

/** Python's literals, and `find_packages(...)`, which becomes `{ find: { where } }`. */
class LiteralReader {
  readonly #tokens: readonly string[];
  readonly #constants = new Map<string, unknown>();
  #at = 0;

  constructor(source: string) {
    this.#tokens = (source.match(TOKEN) ?? []).filter((token) => !token.startsWith("#"));
  }

  /** The arguments of `setup(...)`. Names that were given a literal before it count as that literal. */
  setupArguments(): Map<unknown, unknown> | undefined {
    for (; this.#at < this.#tokens.length; this.#at++) {
      const [token = "", next, , after] = this.#tokens.slice(this.#at, this.#at + 4);
      if (/^(\w+\.)*setup$/.test(token) && next === "(") {
        this.#at += 2;
        return this.#items(")", 0);
      }
      // A name that is set twice may be set under a condition.
      if (next === "=" && /^["']/.test(this.#tokens[this.#at + 2] ?? "") && !/^[-+%.[]/.test(after ?? "")) {
        this.#constants.set(
          token,
          this.#constants.has(token) ? COMPUTED : unquoted(this.#tokens[this.#at + 2] as string),
        );
      }
    }
    return undefined;
  }

  /** Up to the closing bracket. An item without a name or a key has its position for one. */
  #items(closer: string, depth: number): Map<unknown, unknown> {
    const items = new Map<unknown, unknown>();
    while (this.#at < this.#tokens.length && this.#tokens[this.#at] !== closer) {
      const isNamed = this.#tokens[this.#at + 1] === "=";
      const first = isNamed ? this.#tokens[this.#at++] : this.#value(closer, depth);
      const hasKey = isNamed || this.#tokens[this.#at] === ":";
      if (hasKey) this.#at++;
      items.set(hasKey ? first : items.size, hasKey ? this.#value(closer, depth) : first);
      if (this.#tokens[this.#at] === ",") this.#at++;
    }
    this.#at++;
    return items;
  }

  #value(closer: string, depth: number): unknown {
    const parts: unknown[] = [];
    while (this.#at < this.#tokens.length && ![",", ":", closer].includes(this.#tokens[this.#at] as string))
      parts.push(this.#part(depth));
    return parts.length === 1 ? parts[0] : COMPUTED;
  }

  #part(depth: number): unknown {
    const token = this.#tokens[this.#at++] as string;
    if (depth > MAX_NESTING) throw new Failure("setup.py is nested too deeply");
    if (/^["']./s.test(token)) return unquoted(token);
    if (/^(\w+\.)?find_(namespace_)?packages$/.test(token) && this.#tokens[this.#at++] === "(") {
      const given = this.#items(")", depth + 1);
      return { find: { where: [given.get("where") ?? given.get(0) ?? "."] } };
    }
    if (!Object.hasOwn(CLOSERS, token)) return this.#constants.get(token) ?? COMPUTED;
    const items = this.#items(CLOSERS[token] as string, depth + 1);
    if ([...items].flat().includes(COMPUTED)) return COMPUTED;
    return token === "{" ? Object.fromEntries(items) : [...items.values()];
  }
}

const unquoted = (token: string): string => token.replace(/^("""|'''|["'])(.*)\1$/s, "$2").replace(/\\(["'\\])/g, "$1");

const linesOf = (value: unknown): string[] =>
  (Array.isArray(value) ? value.map(String) : String(value ?? "").split("\n"))
    .map((line) => line.trim())
    .filter(Boolean);

const pairsIn = (value: unknown): JsonObject =>
  Object.fromEntries(
    linesOf(value).map((line) => [line.split("=")[0]?.trim(), line.slice(line.indexOf("=") + 1).trim()]),
  );

/** By the names of `setup()`'s arguments. */
function readConfiguration(text: string): JsonObject {
  const sections = new Map<string, JsonObject>();
  for (const section of text
    .replace(/^\s*[#;].*$/gm, "")
    .split(/^\[/m)
    .slice(1)) {
    const entries = Array.from(section.matchAll(/^([\w.-]+)[ \t]*[=:](.*(?:\n[ \t].*)*)/gm), ([, key, value]) => [
      key,
      value?.trim(),
    ]);
    sections.set(section.slice(0, section.indexOf("]")), Object.fromEntries(entries));
  }
  const options = { ...sections.get("metadata"), ...sections.get("options") };
  const namesIn = (value: unknown): string[] | undefined => String(value ?? "").match(/[\w.]+/g) ?? undefined;
  const finds = String(options.packages).startsWith("find");
  return {
    ...options,
    packages: finds
      ? { find: { where: [sections.get("options.packages.find")?.where ?? "."] } }
      : namesIn(options.packages),
    py_modules: namesIn(options.py_modules),
    package_dir: pairsIn(options.package_dir),
    extras_require: sections.get("options.extras_require"),
    entry_points: sections.get("options.entry_points"),
  };
}

/** In the form of pyproject.toml, or undefined if the folder has neither file. */
export function readSetupFiles(tool: Tool, folder: string): JsonObject | undefined {
  const [script, configuration] = ["py", "cfg"].map((kind) =>
    readText(tool, `${folder}/setup.${kind}`)?.replaceAll("\r\n", "\n"),
  );
  if (script === undefined && configuration === undefined) return undefined;
  const refusal = (reason: string): Failure =>
    new Failure(
      `Cannot install ${folder}: its setup.py ${reason}, and running it is not supported in this sandbox. Declare the project in pyproject.toml`,
    );
  const length = (script?.length ?? 0) + (configuration?.length ?? 0);
  if (length > MAX_FILE_LENGTH) throw refusal("is too long to read");
  const [declared, given] = tool.process.work(
    500 * length,
    0,
    () => [readConfiguration(configuration ?? ""), new LiteralReader(script ?? "setup()").setupArguments()] as const,
  );
  if (!given) throw refusal("has no plain call of setup()");
  for (const [name, value] of given) {
    if (typeof name !== "string" || BUILDS.test(name))
      throw refusal(typeof name === "string" ? `has ${name}` : "computes its arguments");
    if (value === COMPUTED && DECISIVE.test(name)) throw refusal(`computes its ${name}`);
    if (value !== COMPUTED) declared[name] = value;
  }
  const mapped = (table: unknown, change: (value: unknown) => unknown): JsonObject =>
    Object.fromEntries(Object.entries(objectOf(table)).map(([key, value]) => [key, change(value)]));
  const attribute = /^attr: *(\S+)/.exec(String(declared.version))?.[1];
  return {
    project: {
      name: declared.name,
      ...(attribute ? { dynamic: ["version"] } : { version: declared.version ?? "0.0.0" }),
      description: declared.description,
      "requires-python": declared.python_requires,
      dependencies: linesOf(declared.install_requires),
      "optional-dependencies": mapped(declared.extras_require, linesOf),
      "entry-points": mapped(declared.entry_points, pairsIn),
    },
    tool: {
      setuptools: {
        packages: declared.packages,
        "py-modules": declared.py_modules,
        "package-dir": declared.package_dir,
        dynamic: { version: { attr: attribute } },
      },
    },
  };
}
