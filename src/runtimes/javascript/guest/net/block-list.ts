import { invalidArgValue } from "../core/errors.ts";
import { validateInteger, validateObject, validateString } from "../core/validate.ts";
import { codedError } from "../util/validate.ts";
import { checkPort, isIP } from "./addresses.ts";

const MAPPED = 0xffffn << 32n;

/** An IPv4 address counts as its IPv6 form. */
function numberOf({ address, family }: SocketAddress): bigint {
  if (family === "ipv4") return MAPPED | address.split(".").reduce((sum, part) => (sum << 8n) | BigInt(part), 0n);
  const short = new URL(`http://[${address.split("%")[0]}]`).hostname.slice(1, -1);
  const [head = [], tail = []] = short.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array(8 - head.length - tail.length).fill("0"), ...tail];
  return groups.reduce((sum, group) => (sum << 16n) | BigInt(`0x${group}`), 0n);
}

export class SocketAddress {
  readonly address: string;
  readonly port: number;
  readonly family: string;
  readonly flowlabel: number;

  constructor(options: Record<string, unknown> = {}) {
    validateObject(options, "options");
    const { family: given = "ipv4", port = 0, flowlabel = 0 } = options;
    const family = typeof given === "string" ? given.toLowerCase() : given;
    if (family !== "ipv4" && family !== "ipv6") throw invalidArgValue("options.family", given);
    const { address = family === "ipv4" ? "127.0.0.1" : "::" } = options;
    validateString(address, "options.address");
    validateInteger(flowlabel, "options.flowlabel", 0, 2 ** 32 - 1);
    this.port = checkPort(port, "options.port");
    if (`ipv${isIP(address)}` !== family) throw codedError(Error, "ERR_INVALID_ADDRESS", "Invalid socket address");
    this.address = address;
    this.family = family;
    this.flowlabel = flowlabel;
  }
}

function toAddress(address: unknown, family: unknown, name: string): SocketAddress {
  if (address instanceof SocketAddress) return address;
  validateString(address, name);
  validateString(family, "family");
  return new SocketAddress({ address, family });
}

const labelOf = ({ family, address }: SocketAddress): string => `IPv${family.at(-1)} ${address}`;

export class BlockList {
  readonly #rules: { text: string; first: bigint; last: bigint }[] = [];

  get rules(): string[] {
    return this.#rules.map(({ text }) => text);
  }

  addAddress(given: unknown, family: unknown = "ipv4"): void {
    const address = toAddress(given, family, "address");
    this.#rules.unshift({ text: `Address: ${labelOf(address)}`, first: numberOf(address), last: numberOf(address) });
  }

  addRange(from: unknown, to: unknown, family: unknown = "ipv4"): void {
    const [start, end] = [toAddress(from, family, "start"), toAddress(to, family, "end")];
    if (numberOf(start) > numberOf(end)) throw invalidArgValue("start", start, "must come before end");
    this.#rules.unshift({
      text: `Range: ${labelOf(start)}-${end.address}`,
      first: numberOf(start),
      last: numberOf(end),
    });
  }

  addSubnet(given: unknown, prefix: unknown, family: unknown = "ipv4"): void {
    const network = toAddress(given, family, "network");
    const bits = network.family === "ipv4" ? 32 : 128;
    validateInteger(prefix, "prefix", 0, bits);
    const hosts = (1n << BigInt(bits - prefix)) - 1n;
    this.#rules.unshift({
      text: `Subnet: ${labelOf(network)}/${prefix}`,
      first: numberOf(network) & ~hosts,
      last: numberOf(network) | hosts,
    });
  }

  check(given: unknown, family: unknown = "ipv4"): boolean {
    if (typeof given === "string" && typeof family === "string" && `ipv${isIP(given)}` !== family.toLowerCase())
      return false;
    const number = numberOf(toAddress(given, family, "address"));
    return this.#rules.some(({ first, last }) => number >= first && number <= last);
  }
}
