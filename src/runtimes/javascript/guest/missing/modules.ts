// Node's modules that this sandbox lacks. Each has the exports that it has in Node 20 and no others, so that a test for
// a feature takes the right branch. Constants have their values. Functions can be extended and passed on, but not called.

import { EventEmitter } from "node:events";
import { notProvided } from "../core/errors.ts";
import { builtinModules } from "../loader/builtins.ts";
import { http2Constants } from "./http2-constants.ts";

const DNS_FUNCTIONS = `lookup lookupService Resolver getDefaultResultOrder setDefaultResultOrder setServers getServers
  resolve resolve4 resolve6 resolveAny resolveCaa resolveCname resolveMx resolveNaptr resolveNs resolvePtr resolveSoa
  resolveSrv resolveTxt reverse`;

const DNS_ERRORS = `NODATA FORMERR SERVFAIL NOTFOUND NOTIMP REFUSED BADQUERY BADNAME BADFAMILY BADRESP CONNREFUSED TIMEOUT
  EOF FILE NOMEM DESTRUCTION BADSTR BADFLAGS NONAME BADHINTS NOTINITIALIZED LOADIPHLPAPI ADDRGETNETWORKPARAMS CANCELLED`;

const INSPECTOR_CONSOLE = `debug error info log warn dir dirxml table trace group groupCollapsed groupEnd clear count
  countReset assert profile profileEnd time timeLog timeEnd timeStamp context`;

const DEFAULT_CIPHERS = `TLS_AES_256_GCM_SHA384 TLS_CHACHA20_POLY1305_SHA256 TLS_AES_128_GCM_SHA256 ECDHE-RSA-AES128-GCM-SHA256
  ECDHE-ECDSA-AES128-GCM-SHA256 ECDHE-RSA-AES256-GCM-SHA384 ECDHE-ECDSA-AES256-GCM-SHA384
  DHE-RSA-AES128-GCM-SHA256 ECDHE-RSA-AES128-SHA256 DHE-RSA-AES128-SHA256 ECDHE-RSA-AES256-SHA384
  DHE-RSA-AES256-SHA384 ECDHE-RSA-AES256-SHA256 DHE-RSA-AES256-SHA256 HIGH !aNULL !eNULL !EXPORT !DES !RC4
  !MD5 !PSK !SRP !CAMELLIA`;

function standIn(owner: string, name: string): unknown {
  // Not an arrow, so that a class can extend it.
  function refuse(): never {
    throw notProvided(`${owner}.${name}`);
  }
  return Object.defineProperty(refuse, "name", { value: name });
}

function standIns(owner: string, names: string): Record<string, unknown> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, standIn(owner, name)]));
}

function dnsErrors(): Record<string, string> {
  return Object.fromEntries(DNS_ERRORS.split(/\s+/).map((name) => [name, name === "EOF" ? name : `E${name}`]));
}

const inspector = (): object => ({
  ...standIns("inspector", "open close waitForDebugger Session"),
  url: (): undefined => undefined,
  console: standIns("inspector.console", INSPECTOR_CONSOLE),
  Network: standIns("inspector.Network", "requestWillBeSent responseReceived loadingFinished loadingFailed"),
});

const MODULES: Readonly<Record<string, () => object>> = {
  cluster: () =>
    Object.assign(new EventEmitter(), standIns("cluster", "Worker setupPrimary setupMaster fork disconnect"), {
      isWorker: false,
      isMaster: true,
      isPrimary: true,
      workers: {},
      settings: {},
      SCHED_NONE: 1,
      SCHED_RR: 2,
      schedulingPolicy: 2,
    }),
  dgram: () => standIns("dgram", "_createSocketHandle createSocket Socket"),
  dns: () => ({
    ...standIns("dns", DNS_FUNCTIONS),
    ...dnsErrors(),
    ADDRCONFIG: 32,
    ALL: 16,
    V4MAPPED: 8,
    promises: missingModule("dns/promises"),
  }),
  "dns/promises": () => ({ ...standIns("dns.promises", DNS_FUNCTIONS), ...dnsErrors() }),
  domain: () => ({ ...standIns("domain", "Domain createDomain create"), _stack: [], active: null }),
  http2: () => ({
    ...standIns(
      "http2",
      `connect createServer createSecureServer getDefaultSettings getPackedSettings getUnpackedSettings
       performServerHandshake Http2ServerRequest Http2ServerResponse`,
    ),
    constants: http2Constants(),
    sensitiveHeaders: Symbol("sensitiveHeaders"),
  }),
  inspector,
  "inspector/promises": inspector,
  punycode: () => ({
    ...standIns("punycode", "decode encode toASCII toUnicode"),
    version: "2.1.0",
    ucs2: standIns("punycode.ucs2", "decode encode"),
  }),
  repl: () => ({
    ...standIns("repl", "start writer REPLServer Recoverable isValidSyntax"),
    REPL_MODE_SLOPPY: Symbol("repl-sloppy"),
    REPL_MODE_STRICT: Symbol("repl-strict"),
    builtinModules: [...builtinModules],
  }),
  sea: () => ({ ...standIns("sea", "getAsset getRawAsset getAssetAsBlob"), isSea: (): boolean => false }),
  tls: () => ({
    ...standIns(
      "tls",
      `getCiphers convertALPNProtocols checkServerIdentity createSecureContext SecureContext TLSSocket Server
       createServer connect createSecurePair`,
    ),
    CLIENT_RENEG_LIMIT: 3,
    CLIENT_RENEG_WINDOW: 600,
    DEFAULT_CIPHERS: DEFAULT_CIPHERS.replace(/\s+/g, ":"),
    DEFAULT_ECDH_CURVE: "auto",
    DEFAULT_MIN_VERSION: "TLSv1.2",
    DEFAULT_MAX_VERSION: "TLSv1.3",
    // The host makes every TLS connection, so the sandbox trusts no certificate of its own.
    rootCertificates: Object.freeze([]),
  }),
  trace_events: () => ({
    ...standIns("trace_events", "createTracing"),
    getEnabledCategories: (): undefined => undefined,
  }),
  v8: () => ({
    ...standIns(
      "v8",
      `cachedDataVersionTag getHeapSnapshot getHeapStatistics getHeapSpaceStatistics getHeapCodeStatistics
       setFlagsFromString Serializer Deserializer DefaultSerializer DefaultDeserializer deserialize takeCoverage
       stopCoverage serialize writeHeapSnapshot queryObjects setHeapSnapshotNearHeapLimit GCProfiler`,
    ),
    promiseHooks: standIns("v8.promiseHooks", "createHook onInit onBefore onAfter onSettled"),
    startupSnapshot: {
      ...standIns("v8.startupSnapshot", "addDeserializeCallback addSerializeCallback setDeserializeMainFunction"),
      isBuildingSnapshot: (): number => 0,
    },
  }),
  wasi: () => standIns("wasi", "WASI"),
  worker_threads: () => ({
    ...standIns(
      "worker_threads",
      `markAsUntransferable moveMessagePortToContext receiveMessageOnPort postMessageToThread Worker
       setEnvironmentData getEnvironmentData`,
    ),
    MessagePort,
    MessageChannel,
    BroadcastChannel,
    isMainThread: true,
    resourceLimits: {},
    threadId: 0,
    SHARE_ENV: Symbol.for("nodejs.worker_threads.SHARE_ENV"),
    parentPort: null,
    workerData: null,
  }),
};

const made = new Map<string, unknown>();

export function missingModule(name: string): unknown {
  if (!made.has(name)) made.set(name, MODULES[name]?.());
  return made.get(name);
}
