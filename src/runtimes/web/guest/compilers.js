// Runs in the sandbox's `node`, in the project's folder. Each line in is a file, and each line out its result.
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";

const require = createRequire(`${process.cwd()}/`);
const answer = process.stdout.write.bind(process.stdout);
// What a compiler prints must not pass for an answer.
process.stdout.write = process.stderr.write.bind(process.stderr);

function load(name) {
  try {
    require.resolve(name);
  } catch {
    throw new Error(`This file needs the package ${name.split("/")[0]}, which the project has not installed.`);
  }
  return require(name);
}

/** Gives an error from one block of a file its line in the whole file. */
function within(block, error) {
  const { line, column } = error.loc?.start ?? error.loc ?? error;
  return line ? Object.assign(error, { start: { line: line + block.loc.start.line - 1, column } }) : error;
}

function vueScript(compiler, descriptor, id) {
  const block = descriptor.scriptSetup ?? descriptor.script;
  if (!block) return { content: "const __component = {};" };
  try {
    return compiler.compileScript(descriptor, { id, genDefaultAs: "__component" });
  } catch (error) {
    throw within(block, error);
  }
}

function vue({ file, text, scope }) {
  const compiler = load("vue/compiler-sfc");
  const { descriptor, errors } = compiler.parse(text, { filename: file, sourceMap: false });
  if (errors[0]) throw errors[0];
  const { template, styles } = descriptor;
  for (const block of [template, descriptor.script, ...styles]) {
    if (block?.src) throw within(block, { message: "A block's src attribute is not supported.", line: 1 });
    if (block?.module) throw within(block, { message: "<style module> is not supported.", line: 1 });
  }
  const id = `data-v-${scope}`;
  const scoped = styles.some((style) => style.scoped);
  const script = vueScript(compiler, descriptor, id);
  // So that a plain script's lines, and roughly those of a setup script, are the file's.
  const lines = ["\n".repeat(Math.max(0, (script.loc?.start.line ?? 1) - 1)) + script.content];
  if (template) {
    const result = compiler.compileTemplate({
      id,
      scoped,
      filename: file,
      source: template.content,
      ast: template.lang ? undefined : template.ast,
      slotted: descriptor.slotted,
      preprocessLang: template.lang,
      preprocessCustomRequire: load,
      compilerOptions: {
        bindingMetadata: script.bindings,
        expressionPlugins: /^ts/.test(script.lang) ? ["typescript"] : [],
      },
    });
    if (result.errors[0]) throw result.errors[0];
    lines.push(result.code.replace("export function render", "function __render"), "__component.render = __render;");
  }
  if (scoped) lines.push(`__component.__scopeId = "${id}";`);
  lines.push(`__component.__file = ${JSON.stringify(file)};`, "export default __component;");
  const sheets = styles.map((style) => {
    const options = { preprocessLang: style.lang, preprocessCustomRequire: load };
    const result = compiler.compileStyle({
      id,
      filename: file,
      source: style.content,
      scoped: style.scoped,
      ...options,
    });
    if (result.errors[0]) throw within(style, result.errors[0]);
    return result;
  });
  const inputs = [...(script.deps ?? []), ...sheets.flatMap(({ dependencies }) => [...dependencies])];
  for (const input of script.deps ?? []) compiler.invalidateTypeCache(input);
  return { code: lines.join("\n"), css: sheets.map(({ code }) => code).join("\n"), inputs };
}

async function sheet(file, text, language) {
  if (language === "less") {
    const { css, imports } = await load("less").render(text, { filename: file });
    return { css, inputs: imports };
  }
  const options = { url: pathToFileURL(file), loadPaths: [dirname(file), "node_modules"] };
  const result = load("sass").compileString(text, { ...options, syntax: language === "sass" ? "indented" : "scss" });
  return { css: result.css, inputs: result.loadedUrls.map((url) => fileURLToPath(url)) };
}

async function svelte({ file, text, scope }) {
  const compiler = load("svelte/compiler");
  if (!file.endsWith(".svelte")) return { code: compiler.compileModule(text, { filename: file, dev: true }).js.code };
  const inputs = [];
  const style = async ({ content, attributes: { lang } }) => {
    if (!/^(s[ac]ss|less)$/.test(lang)) return undefined;
    const result = await sheet(file, content, lang);
    inputs.push(...result.inputs);
    return { code: result.css };
  };
  const { code } = await compiler.preprocess(text, { style }, { filename: file });
  // With a name that does not follow the styles, an edit to them alone leaves the script as it was.
  const { js, css } = compiler.compile(code, {
    filename: file,
    dev: true,
    css: "external",
    cssHash: () => `svelte-${scope}`,
  });
  return { code: js.code, css: css?.code ?? "", inputs };
}

function describe(error) {
  const span = error.span && { line: error.span.start.line + 1, column: error.span.start.column };
  // Vue's templates count columns from 1, and all the others from 0.
  const template = error.loc?.start && { line: error.loc.start.line, column: error.loc.start.column - 1 };
  const { line, column } = error.start ?? span ?? template ?? error;
  const message = String(error.sassMessage ?? error.message ?? error).split("\n")[0];
  const file = error.span?.url ? fileURLToPath(error.span.url) : undefined;
  return {
    message: message.replace(/ \(\d+:\d+\)$/, ""),
    file,
    line,
    column: column === undefined ? undefined : column + 1,
  };
}

async function compile(request) {
  const { file, text } = request;
  if (file.endsWith(".vue")) return vue(request);
  return /\.svelte(\.[jt]s)?$/.test(file) ? svelte(request) : sheet(file, text, file.split(".").pop());
}

for await (const line of createInterface({ input: process.stdin })) {
  const result = await compile(JSON.parse(line)).catch((error) => ({ error: describe(error) }));
  answer(`${JSON.stringify(result)}\n`);
}
