// What the kernel's script lends to script assets, through the global `sandglassKernel`. Copies would have their own
// state and fail `instanceof`. The build reads this list, and leaves these modules out of each such asset.

export * from "../errors.ts";
export * from "../fs/errno.ts";
export * from "../limits/wasm/reader.ts";
export * from "../worker/syscalls.ts";
