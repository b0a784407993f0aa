// This runs in your browser, in a sandbox of its own.
// Change it and press Run, or pick another example above.
import { writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

const widths = [13, 11, 7, 3, 1, 3, 7, 11, 13];
const rows = [];

for (const width of widths) {
  const sand = "*".repeat(width);
  const row = " ".repeat(8 - width / 2) + sand;
  console.log(`\x1b[33m${row}\x1b[0m`);
  rows.push(row);
  await sleep(60);
}

// Files are real, and are still here after a reload.
await writeFile("sandglass.txt", rows.join("\n"));

const grains = widths.reduce((sum, width) => sum + width);
console.log({ grains, saved: "sandglass.txt" });
