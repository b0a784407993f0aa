import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { buildAssets } from "./build/assets.ts";
import { bundledFiles } from "./build/bundle.ts";
import { buildCli } from "./build/cli.ts";
import { buildDeclarations } from "./build/declarations.ts";
import { buildEntries } from "./build/entries.ts";
import { notices } from "./build/notices.ts";

const assets = await buildAssets();
const files: (readonly [string, string | Uint8Array])[] = [
  ...Object.values(assets).map(({ file, content }) => [`assets/${file}`, content] as const),
  ...(await buildEntries(assets)),
  ...(await buildCli()),
  ...buildDeclarations(),
  ["THIRD_PARTY_NOTICES.txt", notices(bundledFiles)],
];

rmSync("dist", { recursive: true, force: true });
for (const [path, content] of files) {
  mkdirSync(dirname(`dist/${path}`), { recursive: true });
  writeFileSync(`dist/${path}`, content, { mode: path === "cli.js" ? 0o755 : 0o644 });
}
