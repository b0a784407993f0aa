import { getQuickJS } from "quickjs-emscripten";

// Bare quickjs-emscripten: a fresh context for each run, with `console.log` and nothing else.
const loading = getQuickJS();

self.onmessage = async ({ data: code }: MessageEvent<string>): Promise<void> => {
  const context = (await loading).newContext();
  let output = "";
  const log = context.newFunction("log", (...values) => {
    output += `${values.map((value) => context.getString(value)).join(" ")}\n`;
  });
  const console = context.newObject();
  context.setProp(console, "log", log);
  context.setProp(context.global, "console", console);
  for (const handle of [context.unwrapResult(context.evalCode(code)), log, console, context]) handle.dispose();
  self.postMessage(output);
};
