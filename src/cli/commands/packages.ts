import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { LOCK_FILE } from "../../integrations/python-packages/lock.ts";
import { badUsage, type Command } from "../command.ts";
import { readHostFile, writeHostFile } from "../host-files.ts";
import { JSON_FLAG } from "../options.ts";
import { print, toJson } from "../print.ts";
import { showProgress } from "../python-packages.ts";

export const packagesCommand: Command = {
  name: "packages download",
  operands: "NAME...",
  counts: [1, Number.POSITIVE_INFINITY],
  summary: "Copy Python packages, with all that they need, to a folder for use offline",
  flags: {
    out: { value: "FOLDER", short: "o", help: "Where they go. Packages that are there already stay" },
    "python-packages": { value: "URL|FOLDER", help: "Where they come from (Pyodide's own)" },
    ...JSON_FLAG,
  },
  examples: ["packages download pandas matplotlib --out wheels"],
  async run(call) {
    const out = call.text("out");
    if (out === undefined) throw badUsage("packages download needs --out, the folder to fill.");
    const lockPath = join(out, LOCK_FILE);
    const { downloadPackages } = await import("sandglass/python-packages");
    const { [LOCK_FILE]: lock, ...archives } = await downloadPackages(call.operands, {
      url: call.text("python-packages"),
      onProgress: showProgress,
      addTo: existsSync(lockPath) ? new TextDecoder().decode(readHostFile(lockPath)) : undefined,
    });
    for (const [name, bytes] of Object.entries(archives)) writeHostFile(join(out, name), bytes);
    // Last and in one step, so that the list never names a file that is not there.
    writeHostFile(`${lockPath}.new`, lock as Uint8Array);
    renameSync(`${lockPath}.new`, lockPath);
    const files = Object.keys(archives).sort();
    print(call.has("json") ? toJson({ out, files }) : [...files, `Use them with --python-packages ${out}`].join("\n"));
    return 0;
  },
};
