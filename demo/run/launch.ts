import type { Language, Runtime, Sandbox } from "sandglass";
import { LANGUAGES } from "../../src/protocol/languages.ts";
import { isSite, languageOf, WORKSPACE } from "../code/paths.ts";
import { webTools } from "../projects/packages.ts";

/** How a file is run. */
export interface Launch {
  readonly command: string | readonly string[];
  /** As the console shows it. */
  readonly line: string;
  readonly cwd?: string;
  /** What is loaded first, behind a progress bar. */
  readonly needs?: { readonly title: string; readonly runtime: Language | Runtime };
}

async function siteLaunch(box: Sandbox, page: string): Promise<Launch> {
  const cwd = `${WORKSPACE}/${page}`.replace(/\/[^/]*$/, "");
  if (!(await box.files.exists(`${cwd}/package.json`))) return { command: ["devserver"], line: "devserver", cwd };
  // With nothing to fetch, the install is quick and needs no network.
  const line = "npm install && devserver";
  return { command: line, line, cwd, needs: { title: "the bundler", runtime: webTools } };
}

export async function launchOf(box: Sandbox, path: string): Promise<Launch> {
  if (isSite(path)) return siteLaunch(box, path);
  const language = languageOf(path);
  const flags = /\.test\.[cm]?[jt]s$/.test(path) ? ["--test", "--test-reporter=spec"] : [];
  const launcher = language ? [...LANGUAGES[language].command, ...flags] : [];
  return {
    command: [...launcher, `${WORKSPACE}/${path}`],
    line: [...launcher, path].join(" "),
    needs: language && { title: LANGUAGES[language].title, runtime: language },
  };
}
