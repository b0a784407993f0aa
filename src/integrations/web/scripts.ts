// The runtime's sides in the kernel's worker and in a side worker. A page fetches them when a guest first needs one.

export { default as side } from "../../runtimes/web/build/transform.ts?standalone";
export { default as script } from "../../runtimes/web/script.ts?script";
