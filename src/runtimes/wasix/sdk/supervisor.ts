import { pagesIn } from "../../../limits/cap-memory.ts";
import {
  CHUNK_BYTES,
  type Greeting,
  MOUNTS,
  type Report,
  type Setup,
  type Supervisor,
  type ThreadHost,
  type WasixProgram,
} from "../protocol.ts";
import { loadSdk } from "./load.ts";
import type { SdkProcess } from "./types.ts";

/** The SDK's own memory holds its pipes and /dev/shm, which a guest can fill. */
const OWN_BYTES = 192 * 2 ** 20;
const MODULE_COPIES = 6;
/** What its module asks for to begin with. */
const FIRST_PAGES = 25;
/** Workers that the SDK starts for its own tasks and timers. */
const OWN_WORKERS = 3;
/** A pool worker's messages that are ours, and not for the SDK's scheduler. */
const PASSED_UP = ["file-request", "started", "unlinked", "failed"];

/** The SDK starts its workers with this class. They get our script, whatever address it asks for. */
function workerClass(host: ThreadHost, setup: Setup, maxWorkers: number, fail: (error: unknown) => void): unknown {
  let live = 0;
  return class {
    onmessage: ((event: { data: unknown }) => void) | undefined;
    readonly postMessage: (message: unknown) => void;
    readonly terminate: () => void;

    constructor() {
      if (++live > maxWorkers) {
        host.parent.post({ type: "too-many-threads" } satisfies Report);
        throw new RangeError("too many threads");
      }
      const thread = host.spawn(setup.script, fail);
      thread.listen((data: { type: string }) =>
        PASSED_UP.includes(data?.type) ? host.parent.post(data) : this.onmessage?.({ data }),
      );
      thread.post({ setup } satisfies Greeting);
      this.postMessage = thread.post;
      this.terminate = (): void => {
        live--;
        thread.terminate();
      };
    }
  };
}

async function start(host: ThreadHost, setup: Setup, { module, argv, env, cwd }: WasixProgram): Promise<SdkProcess> {
  const maximum = pagesIn(OWN_BYTES + module.length * MODULE_COPIES);
  const sdk = await loadSdk(host, setup, new WebAssembly.Memory({ initial: FIRST_PAGES, maximum, shared: true }));
  sdk.setSDKUrl("unused");
  sdk.setWorkerUrl("unused");
  const client = sdk.WasmerCore.create({ parallelism: 2, cache: { mode: "disabled" } });
  const name =
    argv[0]
      ?.split("/")
      .at(-1)
      ?.replace(/[^\w.-]/g, "_") ?? "main";
  const program = await client.createPackage({
    modules: { main: module },
    commands: { [name]: { module: "main" } },
    files: {},
  });
  const builder = client.sandbox();
  builder.package(program);
  builder.network("disabled");
  for (const [mount, path] of MOUNTS.entries()) {
    if (path === "/workspace") builder.storageHost(mount);
    else builder.mountHost(path, mount, false);
  }
  const command = (await builder.start()).commandPackage(program);
  command.args(argv.slice(1));
  command.currentDir(cwd);
  for (const entry of Object.entries(env)) command.env(...entry);
  for (const mode of ["stdinMode", "stdoutMode", "stderrMode"] as const) command[mode]("pipe");
  return command.spawn();
}

/** Runs one program in the SDK. */
export function supervise(host: ThreadHost, setup: Setup, fail: (error: unknown) => void): Supervisor {
  let process: SdkProcess;
  return {
    async start(program): Promise<void> {
      Object.assign(globalThis, { Worker: workerClass(host, setup, program.maxThreads + OWN_WORKERS, fail) });
      process = await start(host, setup, program);
    },
    async read(fd): Promise<Uint8Array | null> {
      const bytes = await (fd === 1 ? process.readStdout(CHUNK_BYTES) : process.readStderr(CHUNK_BYTES));
      // A view would take all of the SDK's memory with it.
      return bytes ? bytes.slice() : null;
    },
    async write(bytes): Promise<void> {
      await (bytes ? process.writeStdin(bytes) : process.closeStdin());
    },
    wait: async () => (await process.wait()).exitCode,
  };
}
