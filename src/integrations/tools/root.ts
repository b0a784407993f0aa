import { type Sandbox, SandboxError } from "sandglass";

const WORKSPACE = "/workspace";

function resolved(base: string, path: string): string {
  const names: string[] = [];
  for (const name of (path.startsWith("/") ? path : `${base}/${path}`).split("/")) {
    if (name === "..") names.pop();
    else if (name !== "" && name !== ".") names.push(name);
  }
  return `/${names.join("/")}`;
}

const isWithin = (folder: string, path: string): boolean => `${path}/`.startsWith(folder === "/" ? "/" : `${folder}/`);

/** Where the tools' paths start, and, if it was asked for, what they may not leave. */
export class Root {
  readonly path: string;
  readonly #box: Sandbox;
  readonly #isClosed: boolean;

  constructor(box: Sandbox, root: string | undefined) {
    this.path = resolved(WORKSPACE, root ?? ".");
    this.#box = box;
    this.#isClosed = root !== undefined;
  }

  /** The absolute path. Throws if it is outside, by its name or through a link. */
  async resolve(given = "."): Promise<string> {
    const path = resolved(this.path, given);
    if (!this.#isClosed) return path;
    if (isWithin(this.path, path) && isWithin(await this.#real(this.path), await this.#real(path))) return path;
    throw new SandboxError("permission_denied", `${JSON.stringify(given)} is outside ${this.path}.`, {
      hint: "Use a path inside that folder.",
    });
  }

  relative(path: string): string {
    return path !== this.path && isWithin(this.path, path) ? path.slice(this.path.length).replace(/^\//, "") : path;
  }

  async #real(path: string): Promise<string> {
    let start = "";
    for (const name of path.split("/").slice(1)) {
      start += `/${name}`;
      if (!(await this.#box.files.exists(start))) break;
      if ((await this.#box.files.stat(start)).type !== "symlink") continue;
      const { ok, stdout } = await this.#box.run(["/usr/bin/realpath", "-m", "--", path], { cwd: "/" });
      // A path that cannot be followed is inside nothing.
      return ok ? stdout.slice(0, -1) : "";
    }
    return path;
  }
}
