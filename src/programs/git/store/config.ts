import { attempt } from "../../../fs/errno.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { fatal, unsupported } from "../failures.ts";
import { hideSecrets } from "../secrets.ts";
import type { Session } from "../session.ts";
import { normalKey, parseConfig, withSection, withSetting } from "./config-file.ts";

export type Setting = readonly [key: string, value: string];

export function parseBoolean(key: string, value: string): boolean {
  if (/^(true|yes|on|-?[1-9]\d*)$/i.test(value)) return true;
  if (/^(false|no|off|0|)$/i.test(value)) return false;
  throw fatal(`bad boolean config value '${value}' for '${key}'`);
}

export const globalConfigPath = ({ env }: Session): string => env.GIT_CONFIG_GLOBAL ?? `${env.HOME ?? ""}/.gitconfig`;

/** The settings of some files, the last of which is the one that changes. */
export class Config {
  readonly #git: Session;
  readonly #paths: readonly string[];
  readonly #overrides: readonly Setting[];
  #settings: Setting[] | undefined;

  constructor(git: Session, paths: readonly string[], overrides: readonly Setting[] = git.overrides) {
    this.#git = git;
    this.#paths = paths;
    this.#overrides = overrides;
  }

  get settings(): Setting[] {
    this.#settings ??= [...this.#paths.flatMap((path) => this.#read(path)), ...this.#overrides];
    this.#git.tool.spend(20 * this.#settings.length);
    return this.#settings;
  }

  all(key: string): string[] {
    const normal = normalKey(key);
    return this.settings.filter(([known]) => known === normal).map(([, value]) => value);
  }

  get(key: string): string | undefined {
    return this.all(key).at(-1);
  }

  isOn(key: string, otherwise = false): boolean {
    const value = this.get(key);
    return value === undefined ? otherwise : parseBoolean(key, value);
  }

  /** Each `NAME` and value of the keys `section.NAME.name`. */
  subsections(section: string, name: string): Setting[] {
    return this.settings
      .filter(([key]) => key.startsWith(`${section}.`) && key.slice(section.length + 1).endsWith(`.${name}`))
      .map(([key, value]) => [key.slice(section.length + 1, -name.length - 1), value]);
  }

  set(key: string, value: string | undefined, adds = false): Task<void> {
    const hide = (text: string): string => hideSecrets(this.#git.tool.process, text);
    return this.#edit((text) => withSetting(text, hide(key), value && hide(value), adds));
  }

  moveSection(section: string, name: string | undefined): Task<void> {
    return this.#edit((text) => withSection(text, section, name));
  }

  #read(path: string): Setting[] {
    return parseConfig(this.#git.readText(path) ?? "", path).flatMap(({ key, value }): Setting[] => {
      if (/^include(if\..*)?\.path$/.test(key)) throw unsupported(`${key} (in ${path})`);
      return value === undefined ? [] : [[key, value]];
    });
  }

  *#edit(change: (text: string) => string): Task<void> {
    const named = this.#paths.at(-1) as string;
    const path = attempt(() => this.#git.files.realpath(named)) ?? named;
    yield* this.#git.replace(path, change(this.#git.readText(path) ?? ""));
    this.#settings = undefined;
  }
}

/** "name=value", as `-c` takes it. */
export function parseSetting(text: string): Setting {
  const [key = "", value = "true"] = text.split(/=(.*)/s);
  return [key, value];
}
