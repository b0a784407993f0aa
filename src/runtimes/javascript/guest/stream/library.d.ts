declare module "readable-stream/lib/stream.js" {
  import Stream from "node:stream";

  export default Stream;
}
