import { Buffer } from "node:buffer";
import type { Base64 } from "../../../../protocol/data.ts";
import type { PageService } from "../../services/page.ts";
import type { ServiceClient } from "../../services/service.ts";
import { service } from "../core/host.ts";

export const page: ServiceClient<PageService> = service<PageService>("page");

export const base64: Base64 = {
  encode: (bytes) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64"),
  decode: (text) => new Uint8Array(Buffer.from(text, "base64")),
};
