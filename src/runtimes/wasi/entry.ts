import { runWasi } from "./wasi.ts";

// The asset `wasi`. A worker has one, so that all programs share its cache and its bounds on compiling.

export default runWasi;
