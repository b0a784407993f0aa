import type { PyodideInterface } from "pyodide";

// Stock Pyodide, as its package serves it: loaded once for each worker, with new globals for each run.
const indexURL = new URL("/node_modules/pyodide/", location.href).href;
/** The address of a folder of wheels, for programs that import them. */
const wheels = new URL(location.href).searchParams.get("wheels");

let output = "";
const loading: Promise<PyodideInterface> = import(/* @vite-ignore */ `${indexURL}pyodide.mjs`).then(
  ({ loadPyodide }: typeof import("pyodide")) =>
    loadPyodide({
      indexURL,
      ...(wheels && { lockFileURL: `${wheels}/pyodide-lock.json`, packageBaseUrl: `${wheels}/` }),
      stdout(line: string): void {
        output += `${line}\n`;
      },
    }),
);

self.onmessage = async ({ data: code }: MessageEvent<string>): Promise<void> => {
  const pyodide = await loading;
  if (wheels) await pyodide.loadPackagesFromImports(code, { messageCallback(): void {} });
  const globals = pyodide.toPy({ __name__: "__main__" });
  output = "";
  pyodide.runPython(code, { globals });
  globals.destroy();
  self.postMessage(output);
};
