import { readdirSync, readFileSync } from "node:fs";

function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying|thirdpartynotice)/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file to pass on.`);
  const texts = files.map((file) => readFileSync(`${folder}/${file}`, "utf8").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** For a binary whose package does not carry the licences of all that went into it. */
function noticesIn(owner: string, folder: string): string[] {
  const licences = readdirSync(`${folder}/licences`)
    .sort()
    .map((file) => `${owner}: ${file.replace(".txt", "")}\n\n${readFileSync(`${folder}/licences/${file}`, "utf8")}`);
  return [readFileSync(`${folder}/NOTICE.txt`, "utf8"), ...licences].map((text) => text.trim());
}

/** The licences of the packages that these files belong to, and of Python and jq. */
export function notices(files: Iterable<string>): string {
  const folders = [...files].flatMap((file) => /^(?!\0).*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  // Its package has no licence file. The notices of Python's assets have that.
  const packages = [...new Set(folders)].filter((folder) => !folder.endsWith("node_modules/pyodide"));
  const sections = new Set(packages.map(noticeOf).sort());
  const binaries = [
    ...noticesIn("Python's assets", "src/runtimes/python"),
    ...noticesIn("jq's asset", "src/programs/jq"),
  ];
  return `${["Sandglass includes the following software.", ...sections, ...binaries].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
