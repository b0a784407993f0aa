// What is used of pkg/wasmer_sdk_js.js in @wasmer/sdk. Its public entry finds its workers by their addresses, which
// bundlers break, and offers no way to give it our files.

export interface SdkProcess {
  writeStdin(bytes: Uint8Array): Promise<void>;
  closeStdin(): Promise<void>;
  readStdout(maxBytes: number): Promise<Uint8Array | null>;
  readStderr(maxBytes: number): Promise<Uint8Array | null>;
  wait(): Promise<{ readonly exitCode: number }>;
}

interface Command {
  args(args: readonly string[]): void;
  currentDir(path: string): void;
  env(name: string, value: string): void;
  stdinMode(mode: "pipe"): void;
  stdoutMode(mode: "pipe"): void;
  stderrMode(mode: "pipe"): void;
  spawn(): Promise<SdkProcess>;
}

interface Builder {
  package(program: object): void;
  network(mode: "disabled"): void;
  storageHost(mount: number): void;
  mountHost(path: string, mount: number, isReadOnly: boolean): void;
  start(): Promise<{ commandPackage(program: object): Command }>;
}

export interface Client {
  createPackage(definition: object): Promise<object>;
  sandbox(): Builder;
}

export interface PoolWorker {
  handle(message: unknown): Promise<void>;
  collectSharedObjects(): void;
}

export interface Sdk {
  default(options: { module_or_path: WebAssembly.Module; memory: WebAssembly.Memory }): Promise<unknown>;
  setSDKUrl(url: string): void;
  setWorkerUrl(url: string): void;
  readonly WasmerCore: { create(options: object): Client };
  readonly ThreadPoolWorker: new (id: number) => PoolWorker;
}
