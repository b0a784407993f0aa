import type { Dependencies } from "./dependencies.ts";
import { addressOf, type Module } from "./module.ts";
import { CLIENT, DEPENDENCIES } from "./paths.ts";
import { BuildError } from "./problem.ts";
import type { ImportSite, Span } from "./transform.ts";

type Edit = readonly [Span, string];

const quote = JSON.stringify;

/**
 * A bundled CommonJS module has only a default export, since nothing can know its names before it has run. So the
 * importer reads each from that object, before any of its own code runs. Gives those lines.
 */
function commonJsBindings({ kind, names, specifier }: ImportSite, exports: string): string {
  return names
    .map(([theirs, ours], index) => {
      if (ours === "*")
        throw new BuildError(`${quote(specifier)} is CommonJS, so name what is to be exported from it.`);
      const value = theirs === "*" ? exports : `${exports}[${quote(theirs)}]`;
      if (kind === "import") return `const ${ours} = ${value};`;
      return `const ${exports}_${index} = ${value}; export { ${exports}_${index} as ${quote(ours)} };`;
    })
    .join("");
}

/** A module's script, with the server's address for each import. No line moves. */
export function link(root: string, module: Module, dependencies: Dependencies): string {
  const { code } = module;
  const edits: Edit[] = [];
  let header = module.header;
  for (const [index, { site, source, isPrebundled }] of module.imports.entries()) {
    const dependency = isPrebundled ? dependencies.get(source.file) : undefined;
    const address = quote(dependency ? DEPENDENCIES + dependency.script : addressOf(root, source));
    const whole = (text: string): Edit => [
      site.statement,
      text + code.slice(site.statement.start, site.statement.end).replace(/[^\n]/g, ""),
    ];
    if (dependency?.styles) header += `__devserver.linkStyles(${quote(DEPENDENCIES + dependency.styles)});`;
    if (!dependency?.isCommonJs) {
      // JSON and CSS arrive as scripts, so the import's attributes must go.
      const end = site.kind === "dynamic" ? site.statement.end - 1 : site.statement.end;
      const rest = code.slice(site.end, end).replace(/[^\n;]/g, "");
      edits.push([{ start: site.start, end }, address + rest]);
    } else if (site.kind === "dynamic") {
      edits.push(whole(`import(${address}).then((module) => __devserver.namespaceOf(module.default))`));
    } else {
      edits.push(whole(`import __exports${index} from ${address};`));
      header += `const __module${index} = __devserver.namespaceOf(__exports${index});`;
      header += commonJsBindings(site, `__module${index}`);
    }
  }
  if (header.includes("__devserver") || module.css !== undefined)
    header = `import * as __devserver from "${CLIENT}";${header}`;
  let linked = "";
  let done = 0;
  for (const [{ start, end }, text] of edits.sort(([one], [other]) => one.start - other.start)) {
    linked += code.slice(done, start) + text;
    done = end;
  }
  return header + (linked + code.slice(done)).replace(/^#!/, "//");
}
