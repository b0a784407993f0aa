import { invalidArgValue, notProvided } from "../core/errors.ts";
import { builtinModules, builtinName } from "../loader/builtins.ts";
import { Module, makeRequire, type Require } from "../loader/commonjs.ts";
import { COMMONJS_PARAMETERS, modules } from "../loader/compile.ts";

function createRequire(location: unknown): Require {
  const text = String(location);
  if (!text.startsWith("file:") && !text.startsWith("/")) {
    throw invalidArgValue("filename", location, "must be a file URL object, file URL string, or absolute path string");
  }
  const path = modules.pathOf(text);
  return makeRequire(Module.at(text.endsWith("/") ? `${path}/noop.js` : path));
}

export default Object.assign(Module, {
  Module,
  createRequire,
  builtinModules,
  isBuiltin: (specifier: string): boolean => builtinName(specifier) !== undefined,
  wrap: (source: string): string => `(function (${COMMONJS_PARAMETERS.join(", ")}) { ${source}\n});`,
  register(): never {
    throw notProvided("module.register");
  },
  syncBuiltinESMExports(): never {
    throw notProvided("module.syncBuiltinESMExports");
  },
});
