import * as z from "zod/mini";
import { anySignal } from "../../any-signal.ts";
import { clip } from "../clip.ts";
import { described, text } from "./define.ts";
import { type Kit, sandboxTool } from "./kit.ts";
import { follow, outputOf } from "./output.ts";
import { shownBy } from "./pictures.ts";
import type { Tool } from "./types.ts";

const PREVIEW_TIMEOUT_MS = 10_000;

const port = (description: string): z.ZodMiniNumber => described(z.int().check(z.gte(1), z.lte(65_535)), description);
const processName = text("The name given to start_process.");

export function runTool(kit: Kit): Tool {
  const { box, root, cap } = kit;
  const { timeoutMs: maxMs } = box.limits;
  return sandboxTool(kit, {
    name: "run",
    description: `Runs a bash command in ${root.path}, and waits for it. It has python3, node, git, npm, pip and the usual utilities. Files carry over between calls, but variables and cd do not. Use start_process for a server.`,
    input: {
      command: text("A bash command line or script."),
      stdin: z.optional(text("Its standard input.")),
      timeout_seconds: z.optional(
        described(z.number().check(z.positive()), `Stops it sooner than the sandbox's limit of ${maxMs / 1000} s.`),
      ),
    },
    async perform({ command, stdin, timeout_seconds }, context) {
      const timeoutMs = timeout_seconds && Math.min(timeout_seconds * 1000, maxMs, Number.MAX_SAFE_INTEGER);
      const running = box.run(command, { cwd: root.path, stdin, timeoutMs, signal: context.signal });
      const result = await follow(running, context, cap);
      return { ...outputOf(result, cap), ...(await shownBy(box, result, cap, kit.maxImages)) };
    },
  });
}

async function stateOf({ box, cap }: Kit, name: string, after?: string): Promise<Record<string, unknown>> {
  const { text: logs, nextCursor } = await box.process(name).logs({ after });
  const info = (await box.processes()).find((each) => each.name === name);
  return { ...info, logs: clip(logs, cap), cursor: nextCursor };
}

function startProcess(kit: Kit): Tool {
  return sandboxTool(kit, {
    name: "start_process",
    description:
      "Starts a command in the background, such as a server. It can wait for a port or for a line of output.",
    input: {
      command: text("A bash command line."),
      name: z.optional(text("A name for process_logs and stop_process.")),
      ready_port: z.optional(port("Wait until it listens on this port.")),
      ready_log: z.optional(text("Or wait until it prints this exact text.")),
    },
    async perform({ command, name, ready_port, ready_log }, { signal }) {
      const log = ready_log && new RegExp(ready_log.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
      const ready = ready_port ? { port: ready_port } : log ? { log } : undefined;
      // Once it is ready, the process outlives the call and the call's signal.
      const starting = new AbortController();
      const abort = (): void => starting.abort();
      signal?.addEventListener("abort", abort);
      try {
        const started = await kit.box.start(command, { name, ready, cwd: kit.root.path, signal: starting.signal });
        return await stateOf(kit, started.name);
      } finally {
        signal?.removeEventListener("abort", abort);
      }
    },
  });
}

function processLogs(kit: Kit): Tool {
  return sandboxTool(kit, {
    name: "process_logs",
    description: "Gives a background process's status and output.",
    input: { name: processName, after: z.optional(text("An earlier call's cursor, to get only what is new.")) },
    perform: ({ name, after }) => stateOf(kit, name, after),
  });
}

function stopProcess(kit: Kit): Tool {
  return sandboxTool(kit, {
    name: "stop_process",
    description: "Stops a background process and all that it started.",
    input: { name: processName },
    async perform({ name }) {
      await kit.box.process(name).stop();
      return { name, stopped: true };
    },
  });
}

/** The body may never end, so this keeps what came in time. */
async function startOf(response: Response, cap: number): Promise<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let body = "";
  while (reader && body.length <= cap) {
    const { value } = await reader.read().catch(() => ({ value: undefined }));
    if (value === undefined) return body;
    body += value;
  }
  await reader?.cancel();
  return body;
}

function preview(kit: Kit): Tool {
  const { box, cap } = kit;
  return sandboxTool(kit, {
    name: "preview",
    description:
      "Gets a page from a server in the sandbox. In a browser it also gives a URL that shows it to the user.",
    input: { port: port("The server's port."), path: z.optional(text('"/" by default.')) },
    async perform({ port, path = "/" }, { signal }) {
      const timeout = AbortSignal.timeout(PREVIEW_TIMEOUT_MS);
      const stop = anySignal(signal ? [signal, timeout] : [timeout]);
      const response = await box.fetch(port, path, { signal: stop }).catch((error: unknown) => {
        if (error instanceof Error && error.name === "SandboxError" && !stop.aborted) throw error;
      });
      if (!response) return { error: `The server on port ${port} did not answer. Read its process_logs.` };
      const body = await startOf(response, cap);
      return {
        status: response.status,
        contentType: response.headers.get("content-type"),
        body: box.mask(body.slice(0, cap), { isCut: body.length > cap || stop.aborted }),
        truncated: body.length > cap || stop.aborted,
        ...(box.capabilities.has("preview") && (await box.preview(port, { path }))),
      };
    },
  });
}

export const processTools = (kit: Kit): Tool[] =>
  [startProcess, processLogs, stopProcess, preview].map((make) => make(kit));
