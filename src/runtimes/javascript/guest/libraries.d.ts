declare module "readable-stream/lib/stream.js" {
  import Stream from "node:stream";

  export default Stream;
}

declare module "punycode/punycode.es6.js" {
  const punycode: typeof import("node:punycode");
  export default punycode;
}
