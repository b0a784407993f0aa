import { SandboxError } from "../../errors.ts";

/** For each `import()` of a part of the package, which can fail as any download can. */
export function loadPart<Part>(loading: Promise<Part>): Promise<Part> {
  return loading.catch((cause: Error) => {
    throw new SandboxError("unavailable", `Could not load a part of the package: ${cause.message}`, {
      hint: "Serve all of the package's dist folder, and check the connection.",
      cause,
    });
  });
}
