import { createSandbox, type Sandbox, SandboxError, type SandboxOptions } from "sandglass";
import type { Call } from "./command.ts";
import { limitsOf, workspaceOf } from "./options.ts";

export function noSuchSandbox(key: string): SandboxError {
  return new SandboxError("not_found", `There is no sandbox ${JSON.stringify(key)}.`, {
    hint: "sandglass ls lists them, and sandglass create makes one.",
  });
}

/** Opens the stored sandbox with that key, or a new one that is not stored, under the call's flags. */
export async function withSandbox<Result>(
  call: Call,
  { needsClang, ...options }: SandboxOptions & { needsClang?: boolean },
  use: (box: Sandbox) => Promise<Result>,
): Promise<Result> {
  const { key } = options;
  const refuse = key === undefined ? undefined : (): Promise<never> => Promise.reject(noSuchSandbox(key));
  const box = await createSandbox({
    ...(await workspaceOf(call, needsClang)),
    limits: limitsOf(call),
    setup: refuse,
    ...options,
  });
  try {
    return await use(box);
  } finally {
    await box.close();
  }
}
