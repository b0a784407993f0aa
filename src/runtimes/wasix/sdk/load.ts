import { capMemory, MAX_SLOTS, pagesIn } from "../../../limits/cap-memory.ts";
import { createAnswerBuffer, takeAnswer } from "../answer-buffer.ts";
import type { FileRequest, Report, Setup, ThreadHost } from "../protocol.ts";
import { glueWithoutBridge, systemCallsIn } from "./close-javascript.ts";
import type { Sdk } from "./types.ts";
import { WriteGuard } from "./write-guard.ts";

const NETWORK = ["fetch", "XMLHttpRequest", "WebSocket", "WebTransport", "EventSource"];

/** The function by which the SDK works on our files. It blocks until the kernel answers. */
type FileBridge = (mount: number, method: string, args?: unknown[]) => unknown;

function closeNetwork(): void {
  function refuse(): never {
    throw new TypeError("a WASIX program has no network");
  }
  for (const name of NETWORK) Object.defineProperty(globalThis, name, { value: refuse });
}

/** A program can write another module and run that, so the cap is put on whatever this worker compiles or allocates. */
function holdToLimit(memoryBytes: number): void {
  const capped = (source: BufferSource): BufferSource => {
    const bytes = ArrayBuffer.isView(source)
      ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
      : new Uint8Array(source);
    return capMemory(bytes, memoryBytes).bytes;
  };
  const atMost = <Size extends { maximum?: number }>(size: Size, most: number): Size => ({
    ...size,
    maximum: Math.min(size.maximum ?? most, most),
  });
  const { Memory, Module, Table, compile } = WebAssembly;
  Object.assign(WebAssembly, {
    compile: async (source: BufferSource) => compile(capped(source)),
    Module: new Proxy(Module, { construct: (_, [source]) => new Module(capped(source)) }),
    Memory: new Proxy(Memory, { construct: (_, [size]) => new Memory(atMost(size, pagesIn(memoryBytes))) }),
    Table: new Proxy(Table, { construct: (_, [size]) => new Table(atMost(size, MAX_SLOTS)) }),
  });
}

/** Reports whether each program can be linked, and puts the guard between it and the SDK. */
function watchPrograms(guard: WriteGuard, report: (message: Report) => void): void {
  const { Instance, Module } = WebAssembly;
  function instantiate(module: WebAssembly.Module, offered: WebAssembly.Imports = {}): WebAssembly.Instance {
    const imports = systemCallsIn(offered);
    const missing = Module.imports(module).find((entry) => imports[entry.module]?.[entry.name] === undefined);
    const name = missing && `${missing.module}.${missing.name}`.slice(0, 100);
    report(name ? { type: "unlinked", name } : { type: "started" });
    const memory = (): WebAssembly.Memory => (imports.env?.memory ?? instance.exports.memory) as WebAssembly.Memory;
    const instance: WebAssembly.Instance = new Instance(module, guard.guarded(imports, memory));
    return instance;
  }
  WebAssembly.Instance = new Proxy(Instance, { construct: (_, [module, imports]) => instantiate(module, imports) });
}

function fileBridge({ parent }: ThreadHost, guard: WriteGuard): FileBridge {
  const buffer = createAnswerBuffer();
  return (mount, method, given): unknown => {
    // The SDK spells bytes as an array of numbers.
    const args = (given ?? []).map((arg) => (Array.isArray(arg) ? Uint8Array.from(arg) : arg));
    guard.check(method, args);
    parent.post({ type: "file-request", call: { mount, method, args }, buffer } satisfies FileRequest);
    const answer = takeAnswer(buffer);
    if ("code" in answer) throw Object.assign(new Error(answer.code), answer);
    return answer.value;
  };
}

/** Starts the SDK in this worker, with no way to the network or to JavaScript, and with the sandbox's files. */
export async function loadSdk(host: ThreadHost, setup: Setup, memory: WebAssembly.Memory): Promise<Sdk> {
  closeNetwork();
  const guard = new WriteGuard();
  const callKernel = fileBridge(host, guard);
  Object.assign(globalThis, { __wasmerHostFileSystem: callKernel });
  const sdk: Sdk = await import(/* @vite-ignore */ host.urlOf(glueWithoutBridge(setup, host.urlOf)));
  await sdk.default({ module_or_path: setup.core, memory });
  holdToLimit(setup.memoryBytes);
  watchPrograms(guard, (report) => {
    host.parent.post(report);
    // The program's end reaches the kernel by another way, and must not overtake this.
    callKernel(0, "sync");
  });
  return sdk;
}
