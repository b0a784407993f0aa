import { SandboxError } from "../../errors.ts";
import { type PackageIndex, PYTHON_PACKAGES } from "../../protocol/python-packages.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { decode } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { type Distribution, describe } from "./site.ts";

/** What needs no install: the packages of `pythonPackages()`, each of which brings all that it needs. */
export function* readProvided({ process }: Tool): Task<Map<string, Distribution>> {
  const runtime = process.programs.runtimes.find(({ name }) => name === PYTHON_PACKAGES);
  if (!runtime) return new Map();
  try {
    const index: PackageIndex = JSON.parse(
      decode(yield* process.load(process.loader.assets.load(`${runtime.id}#index`))),
    );
    const packages = Object.entries(index).filter(([, { isSharedLibrary }]) => !isSharedLibrary);
    return new Map(packages.map(([name, { version }]) => [name, describe("", `Name: ${name}\nVersion: ${version}`)]));
  } catch (error) {
    throw error instanceof SandboxError ? new Failure(error.message) : error;
  }
}
