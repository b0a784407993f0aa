import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

// Without npm's own variables, which would carry this project's settings into another.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_prefix|include))/i.test(name)),
);

export const execute = (command: string, args: string[], cwd: string, timeout = 50_000): Promise<{ stdout: string }> =>
  promisify(execFile)(command, args, { cwd, env, timeout });

export interface UserProject {
  readonly folder: string;
  write(files: Record<string, string>): void;
  install(source: string, timeout?: number): Promise<unknown>;
  /** Gives what it prints. */
  node(...args: string[]): Promise<string>;
  remove(): void;
}

/** An empty project in a temporary folder. */
export function createProject(): UserProject {
  const folder = mkdtempSync(join(tmpdir(), "sandglass-user-"));
  const write = (files: Record<string, string>): void => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
  };
  write({ "package.json": '{ "type": "module", "private": true }' });
  return {
    folder,
    write,
    install: (source, timeout) =>
      execute("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", source], folder, timeout),
    node: async (...args) => (await execute(process.execPath, args, folder)).stdout,
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
