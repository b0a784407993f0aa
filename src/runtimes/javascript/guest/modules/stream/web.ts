import * as streams from "web-streams-polyfill";
import { defineLazyExports } from "../../core/lazy.ts";
import { exposeState } from "../../stream/web-states.ts";
import { printAs } from "../../web/interface.ts";
import { TextDecoderStream, TextEncoderStream } from "../../web/text-streams.ts";

const web = { ...streams, TextEncoderStream, TextDecoderStream };
for (const [name, Class] of Object.entries(web)) Object.defineProperty(Class, "name", { value: name });

printAs(streams.ReadableStream, (stream: streams.ReadableStream): object => ({
  locked: stream.locked,
  state: Reflect.get(stream, "_state"),
  supportsBYOB: Reflect.get(stream, "_readableStreamController") instanceof streams.ReadableByteStreamController,
}));
printAs(streams.WritableStream, (stream: streams.WritableStream): object => ({
  locked: stream.locked,
  state: Reflect.get(stream, "_state"),
}));
printAs(streams.TransformStream, (stream: streams.TransformStream): object => ({
  readable: stream.readable,
  writable: stream.writable,
  backpressure: Reflect.get(stream, "_backpressure"),
}));

for (const { prototype } of [streams.ReadableStream, streams.WritableStream]) exposeState(prototype);

defineLazyExports(web, "zlib/compression-streams", ["CompressionStream", "DecompressionStream"]);

export default web;
