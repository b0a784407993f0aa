import { cpSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import ts from "typescript";
import { expect, onTestFinished, test } from "vitest";
import { createProject, execute } from "../../scripts/user-project.ts";

// Every name here is promised: one may be added, and none taken away.
const TOOLS = "codeExecuteTool sandboxTools";
const EXPORTS = {
  ".": {
    values:
      "SandboxError configure createSandbox listSandboxes localStore memoryStore packageHosts preload reapSandboxes run",
    types: `AuditEvent Capability CellResult CellRun Changes ChangesOptions Command FileEvent FileInfo FileMap Files Interpreter Language
      Limits Match OutputChunk Process ProcessInfo Run RunOptions RunResult Runtime Sandbox SandboxFilter SandboxInfo
      SandboxOptions SearchOptions SnapshotInfo StartOptions Store Terminal TerminalOptions Workspace
      Data Display DisplayEvent HostFunction Preview PreviewMessage PreviewOptions TraceFrame TraceObject TraceStep TraceValue`,
  },
  "./tools": {
    values: `${TOOLS} splitImages`,
    types: "Artifact CodeOutput CodeToolOptions Picture SandboxToolName SandboxToolOptions Tool ToolContext ToolError",
  },
  "./ai": { values: TOOLS, peer: "ai" },
  "./openai": { values: TOOLS, peer: "@openai/agents" },
  "./mastra": { values: TOOLS, peer: "@mastra/core/tools" },
  "./eval": {
    values: "evaluate readCases summarize toJUnit",
    types:
      "CaseFile CaseLimits CaseResult Comparison ContestTest EvalCase EvalOptions Expectation Progress Reference Report Score Source Summary Verdict",
  },
  "./element": { types: "SnippetAttributes SnippetElement SnippetEvents TestResult" },
  "./display": { values: "renderDisplay" },
  "./webcontainer": {
    values: "PreviewMessageType WebContainer auth configureAPIKey isPreviewMessage reloadPreview",
    types: `BootOptions BufferEncoding DirEnt DirectoryNode ErrorListener ExportOptions FSWatchCallback FSWatchOptions
      FileNode FileSystemAPI FileSystemTree IFSWatcher LoadFilesOptions PortListener ServerReadyListener SpawnOptions
      SymlinkNode Unsubscribe WebContainerProcess BasePreviewMessage ConsoleErrorMessage PreviewMessage
      PreviewMessageListener UncaughtExceptionMessage UnhandledRejectionMessage`,
  },
  "./web": { values: "web", types: "WebOptions" },
  "./agentuity": { values: "sandbox", types: "FileToWrite SandboxRunIO SandboxRunOptions SandboxRunResult" },
  "./python-packages": {
    values: "downloadPackages pythonPackages",
    types: "DownloadOptions PackageProgress PythonPackagesOptions",
  },
  "./clang": { values: "clang", types: "ClangOptions" },
  "./wasix": { values: "wasix", types: "WasixOptions" },
};

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const words = (text = "") => text.split(/\s+/).filter(Boolean);
const each = (pick) => Object.fromEntries(Object.entries(EXPORTS).map(([path, entry]) => [path, pick(entry, path)]));

test("the package has these entries", () => {
  expect(Object.keys(exports).sort()).toEqual([...Object.keys(EXPORTS), "./package.json"].sort());
});

test("each entry has these values, on Node and in a browser", async () => {
  const files = each((_, path) => [exports[path].node ?? exports[path].default, exports[path].default]);
  const code = `const found = ${JSON.stringify(files)};
    for (const [path, files] of Object.entries(found))
      found[path] = await Promise.all(files.map(async (file) => Object.keys(await import(file))));
    console.log(JSON.stringify(found));`;
  const { stdout } = await execute(process.execPath, ["--input-type=module", "-e", code], ".");
  expect(JSON.parse(stdout)).toEqual(each(({ values }) => [words(values), words(values)]));
});

test("the declarations have these names, hold no other value, and need no peer but their entry's own", () => {
  const project = createProject();
  onTestFinished(project.remove);
  const installed = join(project.folder, "node_modules/sandglass");
  for (const path of ["package.json", "dist/types"]) cpSync(path, join(installed, path), { recursive: true });
  const files = each((_, path) => resolve(installed, exports[path].types));
  const options = { strict: true, types: [], module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2022 };
  const program = ts.createProgram(Object.values(files), options);
  const checker = program.getTypeChecker();
  const exportsOf = (file) => checker.getExportsOfModule(checker.getSymbolAtLocation(file));

  expect(
    each((_, path) =>
      exportsOf(program.getSourceFile(files[path]))
        .map(({ name }) => name)
        .sort(),
    ),
  ).toEqual(each(({ values, types }) => [...words(values), ...words(types)].sort()));
  const own = program.getSourceFiles().filter(({ fileName }) => fileName.includes("/node_modules/sandglass/"));
  const declared = own.flatMap(exportsOf).filter(({ flags }) => flags & ts.SymbolFlags.Value);
  expect(declared.map(({ name }) => name).sort()).toEqual(
    Object.values(each(({ values }) => words(values)))
      .flat()
      .sort(),
  );
  // No peer is installed here, so each framework's entry misses its own, and nothing else is wrong.
  const faults = own
    .flatMap((file) => program.getSemanticDiagnostics(file))
    .map(({ file, messageText }) => [
      resolve(file.fileName),
      /^Cannot find module '(.+?)'/.exec(messageText)?.[1] ?? messageText,
    ]);
  expect(faults.sort()).toEqual(
    Object.values(each(({ peer }, path) => (peer ? [[files[path], peer]] : [])))
      .flat()
      .sort(),
  );
});
