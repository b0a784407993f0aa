import type { Language as AnyLanguage } from "sandglass";

/** Those that need no other package. */
export type Language = Exclude<AnyLanguage, "c" | "cpp">;

export const LANGUAGES: Readonly<Record<Language, { title: string; names: RegExp; file: string }>> = {
  python: { title: "Python", names: /^(python3?|py)$/i, file: "main.py" },
  javascript: { title: "JavaScript", names: /^(javascript|js|node|nodejs)$/i, file: "main.js" },
  typescript: { title: "TypeScript", names: /^(typescript|ts)$/i, file: "main.ts" },
  bash: { title: "Bash", names: /^(bash|sh|shell)$/i, file: "main.sh" },
};

export function languageNamed(name: string): Language | undefined {
  return (Object.keys(LANGUAGES) as Language[]).find((language) => LANGUAGES[language].names.test(name.trim()));
}
