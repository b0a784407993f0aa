import { fatal, refusal } from "../failures.ts";

/** A setting, or a section's header if it has no value. `start` and `end` are its place in the text. */
export interface ConfigItem {
  readonly key: string;
  readonly value: string | undefined;
  readonly start: number;
  readonly end: number;
}

const VALUE_ESCAPES: Readonly<Record<string, string>> = { n: "\n", t: "\t", b: "\b", '"': '"', "\\": "\\", "\n": "" };

function readValue(text: string, from: number): [value: string, end: number] | undefined {
  let [value, blanks, isQuoted, isComment, at] = ["", "", false, false, from];
  for (; at < text.length && text[at] !== "\n"; at++) {
    const character = text[at] as string;
    isComment ||= !isQuoted && "#;".includes(character);
    if (isComment) continue;
    if (!isQuoted && " \t\r".includes(character)) {
      if (value) blanks += " ";
      continue;
    }
    const piece = character === "\\" ? VALUE_ESCAPES[text[++at] ?? "\n"] : character === '"' ? "" : character;
    if (piece === undefined) return undefined;
    if (character === '"') isQuoted = !isQuoted;
    value += blanks + piece;
    blanks = "";
  }
  return isQuoted ? undefined : [value, Math.min(at + 1, text.length)];
}

export function parseConfig(text: string, path: string): ConfigItem[] {
  const token = /\s+|[#;].*|\[([\w.-]+)(?:[ \t]+"((?:[^"\\\n]|\\.)*)")?\][ \t\r]*\n?|([a-z][a-z\d-]*)[ \t]*(=?)/iy;
  const items: ConfigItem[] = [];
  let section = "";
  for (let at = 0, lastEnd = 0; at < text.length; ) {
    token.lastIndex = at;
    const [whole, name, subsection, key, equals] = token.exec(text) ?? [];
    let [start, end] = [at, token.lastIndex];
    const read = key ? readValue(text, end) : undefined;
    if (!whole || (key && !(read && section && (equals || !read[0]))))
      throw fatal(`bad config line ${text.slice(0, at).split("\n").length} in file ${path}`);
    if (name) section = name.toLowerCase() + (subsection === undefined ? "" : `.${subsection.replace(/\\(.)/g, "$1")}`);
    if (read) end = read[1];
    at = end;
    if (!name && !key) continue;
    while (start > lastEnd && " \t".includes(text[start - 1] as string)) start--;
    lastEnd = end;
    items.push({
      key: key ? `${section}.${key.toLowerCase()}` : section,
      value: read && (equals ? read[0] : "true"),
      start,
      end,
    });
  }
  return items;
}

/** Only the middle of a key keeps its case. */
export function normalKey(key: string): string {
  const [first, last] = [key.indexOf("."), key.lastIndexOf(".")];
  if (first < 1) throw refusal(`key does not contain a section: ${key}`, 2);
  if (!/^[a-z\d-]+$/i.test(key.slice(0, first)) || !/^[a-z][a-z\d-]*$/i.test(key.slice(last + 1)) || key.includes("\n"))
    throw refusal(`invalid key: ${key}`);
  return key.slice(0, first).toLowerCase() + key.slice(first, last) + key.slice(last).toLowerCase();
}

const escapeQuotes = (text: string): string => text.replace(/["\\]/g, "\\$&");
const sectionOfKey = (key: string): string => key.slice(0, key.lastIndexOf("."));
const sectionOf = ({ key, value }: ConfigItem): string => (value === undefined ? key : sectionOfKey(key));

function headerOf(section: string): string {
  const dot = section.indexOf(".");
  return dot < 0 ? `[${section}]\n` : `[${section.slice(0, dot)} "${escapeQuotes(section.slice(dot + 1))}"]\n`;
}

function rewrite(text: string, items: readonly ConfigItem[], edit: (item: ConfigItem) => string | undefined): string {
  let [result, at] = ["", 0];
  for (const item of items) {
    result += text.slice(at, item.start) + (edit(item) ?? text.slice(item.start, item.end));
    at = item.end;
  }
  return result + text.slice(at);
}

/** Sets, adds or (with no value) removes a key, and leaves the rest of the text as it is. */
export function withSetting(old: string, key: string, value: string | undefined, adds = false): string {
  const text = old && !old.endsWith("\n") ? `${old}\n` : old;
  const [items, normal] = [parseConfig(text, "config"), normalKey(key)];
  const isSame = (item: ConfigItem): boolean => item.key === normal && item.value !== undefined;
  const siblings = items.filter((item) => sectionOf(item) === sectionOfKey(normal));
  if (value === undefined) {
    const empties = siblings.every((item) => isSame(item) || item.value === undefined);
    return rewrite(text, siblings, (item) => (empties || isSame(item) ? "" : undefined));
  }
  const body = escapeQuotes(value).replaceAll("\n", "\\n").replaceAll("\t", "\\t");
  const line = `\t${key.slice(key.lastIndexOf(".") + 1)} = ${/^ | $|[#;\r]/.test(value) ? `"${body}"` : body}\n`;
  const [same, last] = [adds ? undefined : items.findLast(isSame), siblings.at(-1)];
  if (same) return rewrite(text, items.filter(isSame), (item) => (item === same ? line : ""));
  return last ? text.slice(0, last.end) + line + text.slice(last.end) : text + headerOf(sectionOfKey(key)) + line;
}

/** Renames a section, or removes it. */
export function withSection(text: string, section: string, name: string | undefined): string {
  const items = parseConfig(text, "config").filter((item) => sectionOf(item) === section);
  return rewrite(text, items, ({ value }) =>
    name === undefined ? "" : value === undefined ? headerOf(name) : undefined,
  );
}
