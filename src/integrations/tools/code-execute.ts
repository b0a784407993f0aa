import { run } from "sandglass";
import * as z from "zod/mini";
import { invalid } from "../option-checks.ts";
import { capOf, defineTool, described, text } from "./define.ts";
import { asText, fitting, follow, outputOf } from "./output.ts";
import type { Artifact, CodeOutput, CodeToolOptions, Tool } from "./types.ts";

const DEFAULT_SECONDS = 30;
const DEFAULT_MOST_MS = 120_000;
const LANGUAGES = { python: "python", node: "javascript", bash: "bash" } as const;

function contentOf(bytes: Uint8Array, secrets: readonly string[]): Omit<Artifact, "size"> {
  const plain = asText(bytes);
  if (plain === undefined) return { base64: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
  return { text: secrets.reduce((masked, secret) => masked.replaceAll(secret, "***"), plain) };
}

function artifactsOf(
  files: Record<string, Uint8Array>,
  cap: number,
  secrets: readonly string[],
): Pick<CodeOutput, "artifacts" | "artifactsLeftOut"> {
  const paths = Object.keys(files);
  const named = fitting(paths, cap / 8);
  let room = cap;
  const entries = named.map((path): [string, Artifact] => {
    const bytes = files[path] as Uint8Array;
    const content = bytes.length <= room ? contentOf(bytes, secrets) : {};
    const length = (content.text ?? content.base64 ?? "").length;
    if (length > room) return [path, { size: bytes.length }];
    room -= length;
    return [path, { size: bytes.length, ...content }];
  });
  const artifactsLeftOut = paths.length - named.length;
  return { artifacts: Object.fromEntries(entries), ...(artifactsLeftOut > 0 && { artifactsLeftOut }) };
}

/** `code_execute_sandbox`: runs a snippet in a fresh sandbox, made with these options. */
export function codeExecuteTool(options: CodeToolOptions = {}): Tool<CodeOutput> {
  const { approve: _approve, maxOutputCharacters: _cap, onResult, limits, ...rest } = options;
  const cap = capOf(options);
  const { timeoutMs: mostMs = DEFAULT_MOST_MS, ...runOptions } = { ...limits, ...rest };
  if (!(mostMs > 0)) throw invalid("timeoutMs", "a number above 0");
  const secrets = Object.values(options.secrets ?? {}).filter(Boolean);
  const hosts = typeof options.network === "object" && options.network.allow.join(", ");
  const description = [
    "Runs a program in a fresh sandbox, and returns its output, its exit code and the files that it wrote in /workspace.",
    "Nothing carries over between calls, so print what you need.",
    "Python has its standard library, node has Node's built-in modules, and bash has the usual utilities.",
    hosts ? `The network reaches only ${hosts}.` : "There is no network.",
  ];
  return defineTool(
    {
      name: "code_execute_sandbox",
      description: description.join(" "),
      input: {
        code: text("The whole program."),
        language: z._default(z.enum(["python", "node", "bash"]), "python"),
        timeout_seconds: described(
          z._default(z.number().check(z.positive()), DEFAULT_SECONDS),
          `The program is stopped after this long, or ${mostMs / 1000} s at most.`,
        ),
        stdin: z.optional(text("Its standard input.")),
      },
      async perform({ code, language, timeout_seconds, stdin }, context): Promise<CodeOutput> {
        const timeoutMs = Math.min(timeout_seconds * 1000, mostMs, Number.MAX_SAFE_INTEGER);
        const { signal } = context;
        const running = run({ language: LANGUAGES[language], code }, { ...runOptions, timeoutMs, stdin, signal });
        const result = await follow(running, context, cap);
        onResult?.(result);
        return { ...outputOf(result, cap), ...artifactsOf(result.artifacts, cap, secrets) };
      },
    },
    options,
  );
}
