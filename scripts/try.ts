// Runs a command in a sandbox that holds a copy of each argument that is a file: npm run try -- node main.js
import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { run } from "./built-package.ts";

const isFile = (word: string): boolean => statSync(word.slice(0, 200), { throwIfNoEntry: false })?.isFile() ?? false;
const words = process.argv.slice(2);
const files = Object.fromEntries(words.filter(isFile).map((path) => [basename(path), readFileSync(path)]));
const running = run(
  words.map((word) => (isFile(word) ? basename(word) : word)),
  {
    files,
    stdin: process.stdin,
  },
);
for await (const { stream, bytes } of running) process[stream].write(bytes);
const { exitCode, stoppedBy, durationMs, fuelUsed, peakMemoryBytes } = await running;
console.error({ exitCode, stoppedBy, durationMs, fuelUsed, peakMemoryBytes });
process.exit(exitCode ?? 1);
