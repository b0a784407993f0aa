import type { Bytes } from "./backends/backend.ts";
import { hashNow } from "./hash.ts";

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

export const toJson = (value: unknown): Bytes => encoder.encode(JSON.stringify(value));
export const fromJson = <Value>(bytes: Uint8Array): Value => JSON.parse(decoder.decode(bytes));

/** A record whose name is not its hash: one line of JSON, and one with the hash of that. */
export function seal(value: unknown): Bytes {
  const json = JSON.stringify(value);
  return encoder.encode(`${json}\n${hashNow(encoder.encode(json))}\n`);
}

/** Undefined for a record that is missing or damaged. */
export function unseal<Value>(bytes: Uint8Array | undefined): Value | undefined {
  const [json = "", hash] = decoder.decode(bytes).split("\n");
  return hash === hashNow(encoder.encode(json)) ? JSON.parse(json) : undefined;
}

export const hashIn = (name: string): string => name.slice(name.indexOf("/") + 1);
