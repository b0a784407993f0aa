// A page is not parsed, only searched: all that is wanted of it is where its scripts and style sheets are.

/** A comment is matched only to be passed over. */
const TAG = /<!--[\s\S]*?(?:-->|$)|<(script)\b([^<>]*)>([\s\S]*?)(?:<\/script\s*>|$)|<link\b([^<>]*)>/gi;
const PROLOGUE = /^(\s|<!--[\s\S]*?-->|<!doctype[^>]*>|<html\b[^>]*>|<head\b[^>]*>)*/i;

export interface Tag {
  readonly kind: "module" | "stylesheet";
  readonly start: number;
  readonly end: number;
  /** Unset for a script that is written in the page. */
  readonly address: string | undefined;
  readonly attributes: string;
  readonly text: string;
}

function attributeOf(attributes: string, name: string): string | undefined {
  const match = new RegExp(String.raw`\s${name}\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))`, "i").exec(attributes);
  return match?.[1] ?? match?.[2] ?? match?.[3];
}

/** The page's modules and style sheets. */
export function tagsOf(html: string): Tag[] {
  return [...html.matchAll(TAG)].flatMap((match): Tag[] => {
    const [all, isScript, ofScript, text = "", ofLink = ""] = match;
    const attributes = ofScript ?? ofLink;
    const kind = attributeOf(attributes, isScript ? "type" : "rel")?.toLowerCase();
    if (kind !== (isScript ? "module" : "stylesheet")) return [];
    const address = attributeOf(attributes, isScript ? "src" : "href");
    return [{ kind, start: match.index, end: match.index + all.length, address, attributes, text }];
  });
}

/** The code of the tag with this index, on the lines that it has in the page. */
export function inlineScriptOf(html: string, index: number): string {
  const tag = tagsOf(html)[index];
  return tag ? (html.slice(0, tag.start) + tag.attributes).replace(/[^\n]/g, "") + tag.text : "";
}

/** Puts markup before all else that the page loads, and after its doctype. */
export function withFirst(html: string, markup: string): string {
  return html.replace(PROLOGUE, (prologue) => prologue + markup);
}
