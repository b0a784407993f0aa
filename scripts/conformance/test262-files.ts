import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parse } from "yaml";

/** A file of tc39/test262, with what its front matter says. The suite's INTERPRETING.md defines these. */
export interface TestFile {
  /** Its path below `test/`. */
  readonly id: string;
  readonly source: string;
  readonly flags: readonly string[];
  readonly features: readonly string[];
  /** The harness files to run first. */
  readonly includes: readonly string[];
  /** The error that it must end with. */
  readonly negative?: { readonly phase: "parse" | "resolution" | "runtime"; readonly type: string };
}

export function listTests(folder: string): string[] {
  return readdirSync(join(folder, "test"), { recursive: true, encoding: "utf8" })
    .map((path) => path.replaceAll("\\", "/"))
    .filter((path) => path.endsWith(".js") && !path.includes("_FIXTURE"))
    .sort();
}

export function readTest(folder: string, id: string): TestFile {
  const source = readFileSync(join(folder, "test", id), "utf8");
  const [, frontMatter] = /\/\*---(.*?)---\*\//s.exec(source) ?? [];
  if (frontMatter === undefined) throw new Error(`${id} has no front matter. Is ${folder} a checkout of test262?`);
  const { flags = [], features = [], includes = [], negative } = parse(frontMatter.replace(/\r\n?/g, "\n"));
  const usual = flags.includes("raw") ? [] : ["assert.js", "sta.js"];
  const forAsync = flags.includes("async") ? ["doneprintHandle.js"] : [];
  return { id, source, flags, features, includes: [...usual, ...forAsync, ...includes], negative };
}

/** The test and every file beside it that it names, or that those name in turn, by file name. */
export function filesOf(folder: string, { id, source }: TestFile): Record<string, string> {
  const files = new Map([[basename(id), source]]);
  for (const text of files.values()) {
    for (const [, name = ""] of text.matchAll(/["']\.\/([^"'\n]+)["']/g)) {
      if (files.has(name)) continue;
      try {
        files.set(name, readFileSync(join(folder, "test", dirname(id), name), "utf8"));
      } catch (error) {
        // A few tests import a file that is not there, to see the error.
        if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
      }
    }
  }
  return Object.fromEntries(files);
}
