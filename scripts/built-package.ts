/** The package as users get it, which `npm run build` makes. */
export const { run, createSandbox, configure, preload, localStore, memoryStore }: typeof import("sandglass") =
  await import(new URL("../dist/node.js", import.meta.url).href);
