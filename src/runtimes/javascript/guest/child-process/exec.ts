import { Buffer } from "node:buffer";
import { invalidArgType, nodeError } from "../core/errors.ts";
import { loadLazy } from "../core/lazy.ts";
import { type AnyFunction, validateString } from "../core/validate.ts";
import { promisify } from "../util/functions.ts";
import { ChildProcess } from "./child.ts";
import { maxBufferOf, type Options, requestOf } from "./spawn-request.ts";

/** A list, options and a callback, of which any may be left out. */
function optionalArguments(given: readonly unknown[]): [string[], Options, AnyFunction | undefined] {
  const rest = [...given];
  const take = (name: string, suits: (value: unknown) => boolean, expected: string): unknown => {
    const [next] = rest;
    if (next === undefined || next === null || suits(next)) return rest.shift() ?? undefined;
    if (typeof next === "function" || (name === "args" && typeof next === "object")) return undefined;
    throw invalidArgType(name, expected, next);
  };
  return [
    (take("args", Array.isArray, "of type object") ?? []) as string[],
    {
      ...(take("options", (value) => typeof value === "object" && !Array.isArray(value), "of type object") as Options),
    },
    take("callback", (value) => typeof value === "function", "of type function") as AnyFunction | undefined,
  ];
}

/** Runs a program, and gives the callback all that it wrote. */
export function execFile(file: string, ...rest: unknown[]): ChildProcess {
  const [args, options, callback] = optionalArguments(rest);
  const { killSignal, timeout } = options;
  const maxBuffer = maxBufferOf(options);
  const encoding = "encoding" in options ? options.encoding : "utf8";
  const request = requestOf(file, args, options);
  const child = new ChildProcess().start({
    ...request,
    options: { ...request.options, stdio: "pipe", timeout: undefined },
  });
  const isText = typeof encoding === "string" && Buffer.isEncoding(encoding);
  const cmd = [file, ...args].join(" ");
  let failure: Error | undefined;
  let isOver = false;
  const stop = (): void => {
    child.stdout?.destroy();
    child.stderr?.destroy();
    child.kill(killSignal);
  };
  const timer = timeout ? setTimeout(stop, timeout) : undefined;
  const collected = (["stdout", "stderr"] as const).map((name) => {
    const chunks: (string | Buffer)[] = [];
    let bytes = 0;
    if (isText) child[name]?.setEncoding(encoding);
    child[name]?.on("data", (chunk: string | Buffer) => {
      const room = maxBuffer - bytes;
      bytes += Buffer.byteLength(chunk, isText ? encoding : undefined);
      chunks.push(bytes > maxBuffer ? chunk.slice(0, room) : chunk);
      if (bytes <= maxBuffer) return;
      failure = nodeError(RangeError, "ERR_CHILD_PROCESS_STDIO_MAXBUFFER", `${name} maxBuffer length exceeded`);
      stop();
    });
    return chunks;
  });
  const finish = (code: number | null = null, signal: string | null = null): void => {
    if (isOver) return;
    isOver = true;
    clearTimeout(timer);
    const [stdout, stderr] = collected.map((chunks) =>
      isText || typeof chunks[0] === "string" ? chunks.join("") : Buffer.concat(chunks as Buffer[]),
    );
    if (!failure && code !== 0) {
      const errors = (): typeof import("../util/system-errors.ts") => loadLazy("util/system-errors");
      const details = {
        code: code && code < 0 ? errors().getSystemErrorName(code) : code,
        killed: child.killed,
        signal,
      };
      failure = Object.assign(new Error(`Command failed: ${cmd}\n${stderr}`), details);
    }
    callback?.(failure ? Object.assign(failure, { cmd }) : null, stdout, stderr);
  };
  child.on("close", finish).on("error", (error) => {
    failure = error;
    stop();
    finish();
  });
  return child;
}

export function exec(command: string, ...rest: unknown[]): ChildProcess {
  validateString(command, "command");
  const options = (typeof rest[0] === "object" ? rest[0] : undefined) as Options | undefined;
  const shell = typeof options?.shell === "string" ? options.shell : true;
  return execFile(
    command,
    { ...options, shell },
    rest.find((item) => typeof item === "function"),
  );
}

for (const start of [exec, execFile]) {
  const promised = (file: string, ...rest: unknown[]): Promise<unknown> => {
    let settle: AnyFunction = () => {};
    const promise = new Promise((resolve, reject) => {
      settle = (error, stdout, stderr): void =>
        error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr });
    });
    return Object.assign(promise, { child: start(file, ...rest, settle) });
  };
  Object.defineProperty(start, promisify.custom, {
    value: Object.defineProperty(promised, "name", { value: start.name }),
  });
}
