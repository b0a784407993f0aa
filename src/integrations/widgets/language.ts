import { LANGUAGE_NAMES, LANGUAGES, type Language, languageNamed } from "../../protocol/languages.ts";

/** Those that need no other package, which are all that the element and the playground offer. */
export const BUILT_IN_LANGUAGES: readonly Language[] = LANGUAGE_NAMES.filter((name) => !LANGUAGES[name].runtime);

export function builtInLanguageNamed(name: string): Language | undefined {
  return BUILT_IN_LANGUAGES.find((language) => language === languageNamed(name));
}
