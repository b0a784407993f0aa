import { createSandbox, type Sandbox } from "sandglass";
import * as z from "zod/mini";
import { WORKSPACE_OPTION_NAMES } from "../../option-names.ts";
import { base64 } from "../../protocol/base64.ts";
import { PYTHON_PACKAGES } from "../../protocol/python-packages.ts";
import { invalid } from "../option-checks.ts";
import { capOf, defineTool, described, maxImagesOf, text } from "./define.ts";
import { asText, fitting, follow, outputOf } from "./output.ts";
import { shownBy } from "./pictures.ts";
import type { Artifact, CodeOutput, CodeToolOptions, Tool } from "./types.ts";

const DEFAULT_SECONDS = 30;
const DEFAULT_MAX_MS = 120_000;
const LANGUAGES = {
  python: "python",
  node: "javascript",
  javascript: "javascript",
  typescript: "typescript",
  bash: "bash",
} as const;

function contentOf(box: Sandbox, bytes: Uint8Array): Omit<Artifact, "size"> {
  const plain = asText(bytes);
  if (plain !== undefined) return { text: box.mask(plain) };
  // A mask would only break a binary file, so one with a secret in it goes without its content.
  const decoded = new TextDecoder().decode(bytes);
  if (box.mask(decoded) !== decoded) return {};
  return { base64: base64.encode(bytes) };
}

/** Reads only the files that fit, however many and however large the rest are. */
async function artifactsOf(box: Sandbox, cap: number): Promise<Pick<CodeOutput, "artifacts" | "artifactsLeftOut">> {
  const { added, modified } = await box.files.changes({ maxPatchLength: 0 });
  const paths = [...added, ...modified];
  const named = fitting(paths, cap / 8, String).sort();
  const artifacts = new Map<string, Artifact>();
  let room = cap;
  for (const path of named) {
    const { type, size } = await box.files.stat(path);
    if (type !== "file") continue;
    const content = size <= room ? contentOf(box, await box.files.read(path, { as: "bytes" })) : {};
    const { length } = content.text ?? content.base64 ?? "";
    artifacts.set(box.mask(path), length > room ? { size } : { size, ...content });
    if (length <= room) room -= length;
  }
  const artifactsLeftOut = paths.length - named.length;
  return { artifacts: Object.fromEntries(artifacts), ...(artifactsLeftOut > 0 && { artifactsLeftOut }) };
}

/** `code_execute_sandbox`: runs a snippet in a fresh sandbox, made with these options. */
export function codeExecuteTool(options: CodeToolOptions = {}): Tool<CodeOutput> {
  const { approve: _approve, maxOutputCharacters: _cap, maxImages: _images, onResult, limits, ...rest } = options;
  const cap = capOf(options);
  const maxImages = maxImagesOf(options);
  const { timeoutMs: maxMs = DEFAULT_MAX_MS, ...all } = { ...limits, ...rest };
  const entries = Object.entries(all);
  const runOptions = Object.fromEntries(
    entries.filter(([name]) => !WORKSPACE_OPTION_NAMES.some((own) => own === name)),
  );
  const workspace = Object.fromEntries(entries.filter(([name]) => !(name in runOptions)));
  if (!(maxMs > 0)) throw invalid("timeoutMs", "a number above 0");
  const hosts = typeof options.network === "object" && options.network.allow.join(", ");
  const hasPackages =
    Array.isArray(options.runtimes) && options.runtimes.some((runtime) => runtime?.name === PYTHON_PACKAGES);
  const description = [
    "Runs a program in a fresh sandbox, and returns its output, its exit code and the files that it wrote in /workspace.",
    "Nothing carries over between calls, so print what you need.",
    `Python has its standard library${hasPackages ? " and packages such as numpy, pandas and matplotlib, which need no install" : ""}, JavaScript and TypeScript have Node's built-in modules, and bash has the usual utilities.`,
    ...(maxImages > 0 ? ["You see the pictures that it saves or shows, and what it draws with turtle."] : []),
    hosts ? `The network reaches only ${hosts}.` : "There is no network.",
  ];
  return defineTool(
    {
      name: "code_execute_sandbox",
      description: description.join(" "),
      input: {
        code: text("The whole program."),
        language: z._default(z.enum(["python", "javascript", "typescript", "node", "bash"]), "python"),
        timeout_seconds: described(
          z._default(z.number().check(z.positive()), DEFAULT_SECONDS),
          `The program is stopped after this long, or ${maxMs / 1000} s at most.`,
        ),
        stdin: z.optional(text("Its standard input.")),
      },
      async perform({ code, language, timeout_seconds, stdin }, context): Promise<CodeOutput> {
        const timeoutMs = Math.min(timeout_seconds * 1000, maxMs, Number.MAX_SAFE_INTEGER);
        const { signal } = context;
        const box = await createSandbox(workspace);
        try {
          const running = box.run({ language: LANGUAGES[language], code }, { ...runOptions, timeoutMs, stdin, signal });
          const result = await follow(running, context, cap);
          onResult?.(result);
          return {
            ...outputOf(result, cap),
            ...(await artifactsOf(box, cap)),
            ...(await shownBy(box, result, cap, maxImages)),
          };
        } finally {
          await box.destroy();
        }
      },
    },
    options,
  );
}
