// The sandbox resolves its own names, and no others: the host looks up those that a request is allowed to reach.

import { invalidArgType, invalidArgValue } from "../core/errors.ts";
import { queueIo } from "../core/event-loop.ts";
import { type AnyFunction, validateFunction, validateInteger, validateString } from "../core/validate.ts";
import { standIns } from "../missing/stand-ins.ts";
import { checkPort, isIP, isOwnAddress, isOwnName, notFound } from "../net/addresses.ts";
import { validateBoolean, validateOneOf } from "../util/validate.ts";

const QUERIES = `Resolver setServers resolve resolve4 resolve6 resolveAny resolveCaa resolveCname resolveMx resolveNaptr
  resolveNs resolvePtr resolveSoa resolveSrv resolveTxt reverse`;
const ERRORS = `NODATA FORMERR SERVFAIL NOTFOUND NOTIMP REFUSED BADQUERY BADNAME BADFAMILY BADRESP CONNREFUSED TIMEOUT
  EOF FILE NOMEM DESTRUCTION BADSTR BADFLAGS NONAME BADHINTS NOTINITIALIZED LOADIPHLPAPI ADDRGETNETWORKPARAMS CANCELLED`;
const ORDERS = ["verbatim", "ipv4first", "ipv6first"];
const SERVICES: Readonly<Record<number, string>> = { 21: "ftp", 22: "ssh", 25: "smtp", 80: "http", 443: "https" };

type Address = { address: string | null; family: number };
let defaultOrder: unknown = "verbatim";

/** Throws at once for a bad argument, and gives the function that answers. */
function lookUp(hostname: unknown, given: unknown): () => Address | Address[] {
  if (hostname) validateString(hostname, "hostname");
  if (given !== undefined && typeof given !== "number" && typeof given !== "object")
    throw invalidArgType("options", "of type object or integer", given);
  const options = (typeof given === "number" ? { family: given } : (given ?? {})) as Record<string, unknown>;
  const { all = false, hints = 0, order = defaultOrder } = options;
  const family = options.family === "IPv4" ? 4 : options.family === "IPv6" ? 6 : (options.family ?? 0);
  validateInteger(hints, "options.hints");
  validateOneOf(family, typeof given === "number" ? "family" : "options.family", [0, 4, 6]);
  validateBoolean(all, "options.all");
  const name = (hostname || "") as string;
  return (): Address | Address[] => {
    if (!name) return all ? [] : { address: null, family: family === 6 ? 6 : 4 };
    if (!isIP(name) && !isOwnName(name)) throw notFound(name);
    const own = ["127.0.0.1", "::1"].filter((address) => !family || isIP(address) === family);
    const found = (isIP(name) ? [name] : own).map((address) => ({ address, family: isIP(address) }));
    if (order === "ipv6first") found.reverse();
    return all ? found : (found[0] as Address);
  };
}

function lookUpService(address: unknown, port: unknown): () => { hostname: string; service: string } {
  if (!isIP(address)) throw invalidArgValue("address", address);
  const number = checkPort(port);
  return (): { hostname: string; service: string } => {
    if (!isOwnAddress(`${address}`)) throw notFound(`${address}`, "getnameinfo");
    return { hostname: "localhost", service: SERVICES[number] ?? `${number}` };
  };
}

const promised = <Result>(answer: () => Result): Promise<Result> => new Promise<void>(queueIo).then(answer);

function callBack(answer: () => object, callback: unknown): object {
  validateFunction(callback, "callback");
  queueIo(() => {
    let result: object;
    try {
      result = answer();
    } catch (error) {
      callback(error);
      return;
    }
    callback(null, ...(Array.isArray(result) ? [result] : Object.values(result)));
  });
  return {};
}

const shared = {
  ...Object.fromEntries(ERRORS.split(/\s+/).map((name) => [name, name === "EOF" ? name : `E${name}`])),
  getServers: (): string[] => [],
  getDefaultResultOrder: (): unknown => defaultOrder,
  setDefaultResultOrder(order: unknown): void {
    validateOneOf(order, "dnsOrder", ORDERS);
    defaultOrder = order;
  },
};

const promises = {
  ...shared,
  ...standIns("dns.promises", QUERIES),
  lookup: (hostname: unknown, options?: unknown): Promise<unknown> => promised(lookUp(hostname, options)),
  lookupService: (address: unknown, port: unknown): Promise<unknown> => promised(lookUpService(address, port)),
};

const dns = {
  ...shared,
  ...standIns("dns", QUERIES),
  lookup: (hostname: unknown, options: unknown, callback?: AnyFunction): object =>
    typeof options === "function"
      ? callBack(lookUp(hostname, undefined), options)
      : callBack(lookUp(hostname, options), callback),
  lookupService: (address: unknown, port: unknown, callback: unknown): object =>
    callBack(lookUpService(address, port), callback),
  ADDRCONFIG: 32,
  ALL: 16,
  V4MAPPED: 8,
  promises,
};

for (const name of ["lookup", "lookupService"] as const)
  Object.defineProperty(dns[name], Symbol.for("nodejs.util.promisify.custom"), { value: promises[name] });

export default dns;
