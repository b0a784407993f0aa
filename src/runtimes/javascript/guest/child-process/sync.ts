import { Buffer } from "node:buffer";
import { monotonicMs } from "../core/clock.ts";
import { invalidArgType } from "../core/errors.ts";
import { noteWait } from "../core/event-loop.ts";
import { validateString } from "../core/validate.ts";
import { signalName, signalNumber } from "../process/signals.ts";
import {
  children,
  maxBufferOf,
  type Options,
  requestOf,
  type SpawnRequest,
  slotOf,
  spawnError,
  stdioOf,
} from "./spawn-request.ts";

type Output = Buffer | string | null;

interface Result {
  error?: Error;
  status: number | null;
  signal: string | null;
  output: Output[] | null;
  pid: number;
  stdout: Output;
  stderr: Output;
}

const CUT_SHORT = { ETIMEDOUT: -110, ENOBUFS: -105 };

function inputOf({ input, encoding }: Options): Uint8Array | undefined {
  if (typeof input === "string")
    return Buffer.from(input, Buffer.isEncoding(encoding ?? "") ? (encoding as BufferEncoding) : "utf8");
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  if (input)
    throw invalidArgType("options.stdio[0]", "of type string or an instance of Buffer, TypedArray, or DataView", input);
  return undefined;
}

function runToEnd({ program, options }: SpawnRequest): Result {
  const { timeout, killSignal = "SIGTERM", encoding } = options;
  const maxBuffer = maxBufferOf(options);
  const slots = stdioOf(options.stdio).map(slotOf);
  const input = inputOf(options);
  if (input) slots[0] = "reads";
  const startedMs = monotonicMs();
  const ran = children.runToEnd(program, slots, {
    input,
    timeoutMs: timeout,
    maxBuffer,
    killSignal: signalNumber(killSignal),
  });
  noteWait(monotonicMs() - startedMs);
  if (!("pid" in ran)) {
    const error = spawnError(ran, "spawnSync", program);
    return { error, status: null, signal: null, output: null, pid: 0, stdout: null, stderr: null };
  }
  const output = ran.outputs.map((bytes) => {
    const buffer = bytes && Buffer.from(bytes.buffer);
    return buffer && encoding && encoding !== "buffer" ? buffer.toString(encoding as BufferEncoding) : buffer;
  });
  const { cutShortBy: code, signal, pid } = ran;
  return {
    ...(code && { error: spawnError({ code, errno: CUT_SHORT[code] }, "spawnSync", program) }),
    status: signal ? null : ran.code,
    signal: signal ? signalName(signal) : null,
    output,
    pid,
    stdout: output[1] ?? null,
    stderr: output[2] ?? null,
  };
}

function outputOrThrow(request: SpawnRequest, command: string): Output {
  const result = runToEnd(request);
  if (!request.options.stdio && result.stderr) process.stderr.write(result.stderr);
  if (!result.error && result.status === 0) return result.stdout;
  const message = `Command failed: ${command}${result.stderr?.length ? `\n${result.stderr}` : ""}`;
  throw Object.assign(result.error ?? new Error(message), result);
}

export function spawnSync(file: unknown, args?: unknown, options?: unknown): Result {
  return runToEnd(requestOf(file, args, options));
}

export function execFileSync(file: unknown, args?: unknown, options?: unknown): Output {
  const request = requestOf(file, args, options);
  return outputOrThrow(request, request.program.argv.join(" "));
}

export function execSync(command: unknown, options?: Options): Output {
  validateString(command, "command");
  const shell = typeof options?.shell === "string" ? options.shell : true;
  return outputOrThrow(requestOf(command, [], { ...options, shell }), command);
}
