import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Plugin } from "vite";

const LOCK_FILE = "pyodide-lock.json";

/** Where the site's packages come from. What is left out comes from the public hosts. */
export interface PackageSources {
  /** A folder of the site. */
  wheels?: string;
  npmRegistry?: string;
  pipIndex?: string;
}

function addressIn(env: NodeJS.ProcessEnv, name: string): string | undefined {
  const address = env[name] || undefined;
  if (address === undefined || (/^https?:\/\/[^@]*$/.test(address) && URL.canParse(address))) return address;
  throw new Error(`${name} must be an http or https address, with no password: every visitor can read it.`);
}

/** Only the wheels and the lock file are published, whatever else the folder holds. */
function wheelsIn(folder: string): Map<string, Buffer> {
  if (!existsSync(join(folder, LOCK_FILE))) {
    throw new Error(
      `PLAYGROUND_WHEELS is ${folder}, which has no ${LOCK_FILE}. "sandglass packages download" makes one.`,
    );
  }
  const names = readdirSync(folder).filter((name) => name === LOCK_FILE || /\.(whl|zip)$/.test(name));
  return new Map(names.map((name) => [name, readFileSync(join(folder, name))]));
}

/** Puts a folder of Python packages into the site, and tells the pages where their packages are. */
export function packageSources(env: NodeJS.ProcessEnv): Plugin {
  const wheels = env.PLAYGROUND_WHEELS ? wheelsIn(resolve(env.PLAYGROUND_WHEELS)) : new Map<string, Buffer>();
  const lock = wheels.get(LOCK_FILE);
  // The lock file has each wheel's hash, so under its own hash the whole folder can be cached for ever.
  const folder = lock && `assets/wheels-${createHash("sha256").update(lock).digest("hex").slice(0, 8)}/`;
  const sources: PackageSources = {
    wheels: folder,
    npmRegistry: addressIn(env, "PLAYGROUND_NPM_REGISTRY"),
    pipIndex: addressIn(env, "PLAYGROUND_PIP_INDEX"),
  };
  return {
    name: "package-sources",
    config: () => ({ define: { PACKAGE_SOURCES: JSON.stringify(sources) } }),
    transformIndexHtml: (html) =>
      folder ? html.replace(/(<sandglass-snippet [^>]*packages)>/g, `$1="${folder}">`) : html,
    configureServer({ middlewares }): void {
      if (!folder) return;
      middlewares.use(`/${folder}`, ({ url = "" }, response, next) => {
        const file = wheels.get(url.slice(1));
        if (file) response.end(file);
        else next();
      });
    },
    generateBundle(): void {
      for (const [name, source] of wheels) this.emitFile({ type: "asset", fileName: folder + name, source });
    },
  };
}
