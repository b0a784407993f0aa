// Node's modules that this sandbox lacks. Each has the exports that it has in Node 20 and no others, so that a test for
// a feature takes the right branch. Constants have their values. Functions can be extended and passed on, but not called.

import { EventEmitter } from "node:events";
import { builtinModules } from "../loader/builtins.ts";
import { http2Constants } from "./http2-constants.ts";
import { standIns } from "./stand-ins.ts";

const INSPECTOR_CONSOLE = `debug error info log warn dir dirxml table trace group groupCollapsed groupEnd clear count
  countReset assert profile profileEnd time timeLog timeEnd timeStamp context`;

const DEFAULT_CIPHERS = `TLS_AES_256_GCM_SHA384 TLS_CHACHA20_POLY1305_SHA256 TLS_AES_128_GCM_SHA256 ECDHE-RSA-AES128-GCM-SHA256
  ECDHE-ECDSA-AES128-GCM-SHA256 ECDHE-RSA-AES256-GCM-SHA384 ECDHE-ECDSA-AES256-GCM-SHA384
  DHE-RSA-AES128-GCM-SHA256 ECDHE-RSA-AES128-SHA256 DHE-RSA-AES128-SHA256 ECDHE-RSA-AES256-SHA384
  DHE-RSA-AES256-SHA384 ECDHE-RSA-AES256-SHA256 DHE-RSA-AES256-SHA256 HIGH !aNULL !eNULL !EXPORT !DES !RC4
  !MD5 !PSK !SRP !CAMELLIA`;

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
  wasi: () => standIns("wasi", "WASI"),
};

const made = new Map<string, unknown>();

export function missingModule(name: string): unknown {
  if (!made.has(name)) made.set(name, MODULES[name]?.());
  return made.get(name);
}
