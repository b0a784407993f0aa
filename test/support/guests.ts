import { createSandbox, run } from "sandglass";

export const js = (code) => ({ language: "javascript", code });
export const runJs = (code, options) => run(js(code), options);

export const { capabilities } = await createSandbox();
export const isBrowser = typeof document !== "undefined";

export const isWebKit = isBrowser && navigator.vendor.startsWith("Apple");

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Resolves once the run has printed `text`. */
export async function printed(running, text) {
  let seen = "";
  for await (const chunk of running) {
    seen += chunk.text;
    if (seen.includes(text)) return;
  }
  throw new Error(`The run ended without printing ${text}: ${seen}`);
}

/** Live input that a test types into. */
export function keyboard() {
  const { readable, writable } = new TransformStream();
  const writer = writable.getWriter();
  const ignore = () => {};
  return {
    stdin: readable,
    type: (text) => void writer.write(text).catch(ignore),
    end: () => void writer.close().catch(ignore),
  };
}
