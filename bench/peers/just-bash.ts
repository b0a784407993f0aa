import { Bash } from "just-bash/browser";

// just-bash, with its limits lifted. A message is a script and the files that it starts with.
const LIMITS = [
  "maxCommandCount",
  "maxLoopIterations",
  "maxAwkIterations",
  "maxSedIterations",
  "maxJqIterations",
  "maxArrayElements",
  "maxStringLength",
  "maxOutputSize",
  "maxWorkUnits",
  "maxQueryElements",
];

let bash = new Bash();

self.onmessage = async ({ data }: MessageEvent<string | Record<string, string>>): Promise<void> => {
  if (typeof data === "string") {
    const { stdout, stderr } = await bash.exec(data);
    self.postMessage(stdout + stderr);
    return;
  }
  bash = new Bash({
    files: data,
    cwd: "/workspace",
    executionLimits: Object.fromEntries(LIMITS.map((name) => [name, 1e9])),
  });
  self.postMessage("");
};
