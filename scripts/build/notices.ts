import { readdirSync, readFileSync } from "node:fs";

function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying|thirdpartynotice)/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file to pass on.`);
  const texts = files.map((file) => readFileSync(`${folder}/${file}`, "utf8").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** The licences of the packages that these files belong to. */
export function notices(files: Iterable<string>): string {
  const folders = [...files].flatMap((file) => /^(?!\0).*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  const sections = new Set([...new Set(folders)].map(noticeOf).sort());
  return `${["Sandglass includes the following software.", ...sections].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
