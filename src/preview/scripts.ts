import { parse } from "acorn";
import { ancestor } from "acorn-walk";
import { get, page, serverUrl, tellShell, visit } from "./link.ts";
import { type Edit, locationVisitors } from "./location-uses.ts";

// Modules are fetched ahead, given blob addresses, and found through import maps, which allows cycles.

/** The page's own import map. */
export const bareSpecifiers: Record<string, string> = {};
const modules = new Map<string, Promise<string[]>>();
/** What `prefetchModules` has learnt. */
const unchanged = new Map<string, Promise<boolean>>();
let unmapped: Record<string, string> = {};

export const blobUrl = (content: BlobPart, type: string): string => URL.createObjectURL(new Blob([content], { type }));

/** Traces and the browser's tools then show the server's address, and not a blob's. */
export const named = (code: string, url: string): string => `${code}\n//# sourceURL=${url}`;

function resolve(specifier: string, base: URL): URL | undefined {
  const prefix = Object.keys(bareSpecifiers)
    .filter((key) => key === specifier || (key.endsWith("/") && specifier.startsWith(key)))
    .sort()
    .at(-1);
  if (prefix !== undefined) return serverUrl(bareSpecifiers[prefix] + specifier.slice(prefix.length), page.url);
  return /^(\.{0,2}\/|http:)/.test(specifier) ? serverUrl(specifier, base) : undefined;
}

/** Points a script's imports and its `location` at the server. Gives the code, and the modules that it needs first. */
export function rewrite(code: string, url: URL, isModule: boolean): [code: string, imports: string[]] {
  const edits: Edit[] = [];
  const imports: string[] = [];
  const href = JSON.stringify(url.href);
  const onImport = ({ source }: { source?: { start: number; end: number; value?: unknown } | null }): void => {
    const target = source && resolve(String(source.value), url);
    if (!target) return;
    imports.push(target.href);
    edits.push([source.start, source.end, JSON.stringify(target.href)]);
  };
  try {
    if (!/import|export|location/.test(code)) return [code, []];
    ancestor(
      parse(code, {
        ecmaVersion: "latest",
        sourceType: isModule ? "module" : "script",
        allowReturnOutsideFunction: true,
      }),
      {
        ImportDeclaration: onImport,
        ExportAllDeclaration: onImport,
        ExportNamedDeclaration: onImport,
        ImportExpression: ({ start }) =>
          void edits.push([start, start + "import".length, `__preview.importer(${href})`]),
        MetaProperty: ({ start, end, meta }) =>
          void (meta.name === "import" && edits.push([start, end, `__preview.meta(${href})`])),
        ...locationVisitors(edits),
      },
    );
  } catch {
    // The browser reports the syntax error itself.
  }
  let [result, done] = ["", 0];
  for (const [start, end, text] of edits.sort((one, other) => one[0] - other[0] || one[1] - other[1]))
    [result, done] = [result + code.slice(done, start) + text, end];
  return [result + code.slice(done), imports];
}

/**
 * A page that is loaded again will most likely want the modules that it had. Asking for all at once saves a round trip
 * for each level of imports.
 */
export function prefetchModules(): void {
  for (const [href, kept] of visit.modules) {
    if (kept.page !== page.url.href) continue;
    const asked = get(new URL(href), ["if-none-match", kept.etag], ["sec-purpose", "prefetch"]);
    unchanged.set(
      href,
      asked.then(({ status, body }) => body?.cancel().then(() => false) ?? status === 304).catch(() => false),
    );
  }
}

async function fetchModule(href: string): Promise<string[]> {
  const importMap = JSON.stringify(bareSpecifiers);
  const kept = visit.modules.get(href);
  const isKept = kept?.importMap === importMap;
  const ask = (): Promise<Response> => (isKept ? get(new URL(href), ["if-none-match", kept.etag]) : get(new URL(href)));
  const response = isKept && (await unchanged.get(href)) ? new Response(null, { status: 304 }) : await ask();
  if (isKept && response.status === 304) {
    unmapped[href] = URL.createObjectURL(kept.code);
    return kept.imports;
  }
  // Left unmapped, it fails to load, as it would have.
  if (!response.ok) return [];
  const [text, type] = [await response.text(), response.headers.get("content-type") ?? ""];
  if (!/script/i.test(type)) {
    unmapped[href] = blobUrl(text, type);
    return [];
  }
  const [rewritten, imports] = rewrite(text, new URL(response.url), true);
  const code = new Blob([named(rewritten, href)], { type });
  const etag = response.headers.get("etag");
  if (etag) tellShell({ keep: href, module: { etag, importMap, code, imports, page: page.url.href } });
  unmapped[href] = URL.createObjectURL(code);
  return imports;
}

/** Fetches these modules and all that they import. */
export async function gather(entries: readonly string[]): Promise<void> {
  const seen = new Set<string>();
  const reach = async (href: string): Promise<void> => {
    if (seen.has(href)) return;
    seen.add(href);
    if (!modules.has(href))
      modules.set(
        href,
        fetchModule(href).catch(() => []),
      );
    await Promise.all((await modules.get(href))?.map(reach) ?? []);
  };
  await Promise.all(entries.map(reach));
}

/** An import map of the modules that have been gathered since the last one. */
export function takeImportMap(owner: Document): HTMLScriptElement[] {
  const imports = unmapped;
  unmapped = {};
  if (Object.keys(imports).length === 0) return [];
  return [
    Object.assign(owner.createElement("script"), { type: "importmap", textContent: JSON.stringify({ imports }) }),
  ];
}

export const importer =
  (base: string) =>
  async (specifier: unknown, options?: ImportCallOptions): Promise<unknown> => {
    const href = resolve(String(specifier), new URL(base))?.href;
    if (href) await gather([href]);
    document.head.append(...takeImportMap(document));
    return import(/* @vite-ignore */ href ?? String(specifier), options);
  };

export const meta = (url: string): object => ({
  url,
  resolve: (specifier: string) => resolve(specifier, new URL(url))?.href,
});
