import type { Header } from "../../http/message.ts";
import { Failure } from "../kit/messages.ts";
import type { Options } from "../kit/options.ts";
import type { Tool } from "../kit/tool.ts";
import { readText } from "../packages/bytes.ts";
import { parseUrl } from "../packages/downloads.ts";

export const DEFAULT_REGISTRY = "https://registry.npmjs.org/";

/** The settings of an .npmrc, with `${NAME}` replaced from the environment. */
export function parseNpmrc(text: string, env: Readonly<Record<string, string>>): [string, string][] {
  const expand = (word: string): string =>
    word.replace(/\$\{(\w+)(\?)?\}/g, (all, name, mayLack) =>
      Object.hasOwn(env, name) ? (env[name] as string) : mayLack ? "" : all,
    );
  return text.split(/[\r\n]/).flatMap((line): [string, string][] => {
    const [first = "", ...rest] = line.split("=");
    const [key, value] = [first.trim(), rest.length > 0 ? rest.join("=").trim() : "true"];
    if (!key || /^[#;[]/.test(key)) return [];
    const bare = /^(["']).*\1$/.test(value) ? value.slice(1, -1) : (value.split(/[#;]/)[0] as string).trim();
    return [[expand(key.replace(/\[\]$/, "")), expand(bare)]];
  });
}

/** From the command line, then the environment, then the project's .npmrc, then the user's. */
export class Config {
  readonly #values = new Map<string, string>();

  constructor(tool: Tool, root: string, options: Options) {
    const { env } = tool.process;
    for (const folder of [env.HOME ?? root, root])
      for (const [key, value] of parseNpmrc(readText(tool, `${folder}/.npmrc`) ?? "", env))
        this.#values.set(key, value);
    for (const [variable, value] of Object.entries(env)) {
      const key = /^npm_config_(.+)/i.exec(variable)?.[1];
      if (key && value) this.#values.set(key.startsWith("//") ? key : key.toLowerCase().replaceAll("_", "-"), value);
    }
    for (const [key] of options.list) {
      if (key.startsWith("no-")) this.#values.set(key.slice("no-".length), "false");
      else this.#values.set(key, (/^(omit|include)$/.test(key) ? options.all(key).join() : options.get(key)) || "true");
    }
  }

  get(key: string): string | undefined {
    return this.#values.get(key);
  }

  isOn(key: string, usually = false): boolean {
    return (this.get(key) ?? String(usually)) !== "false";
  }

  /** Which of "dev", "optional" and "peer" to leave off the disk. */
  omitted(nodeEnv: string | undefined): string[] {
    const list = (key: string): string[] => this.get(key)?.match(/[^\s,]+/g) ?? [];
    const isProduction = this.isOn("production", nodeEnv === "production") || this.get("only")?.startsWith("prod");
    const omitted = [...list("omit"), ...(isProduction ? ["dev"] : [])];
    const unknown = omitted.find((kind) => !["dev", "optional", "peer"].includes(kind));
    if (unknown) throw new Failure(`--omit takes dev, optional or peer, not ${unknown}`);
    return omitted.filter((kind) => !list("include").includes(kind));
  }

  registryOf(name: string): URL {
    const text = this.get(`${name.split("/")[0]}:registry`) ?? this.get("registry") ?? DEFAULT_REGISTRY;
    return parseUrl(text.endsWith("/") ? text : `${text}/`);
  }

  /** Credentials go only to the host and path that they were given for. */
  authorization({ host, pathname }: URL): Header[] {
    for (let prefix = `//${host}${pathname}`; prefix.length > 2; prefix = prefix.replace(/([^/]+|\/)$/, "")) {
      const [token, basic] = [this.get(`${prefix}:_authToken`), this.get(`${prefix}:_auth`)];
      if (token || basic) return [["Authorization", token ? `Bearer ${token}` : `Basic ${basic}`]];
    }
    return [];
  }
}
