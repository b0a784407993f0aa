import { type Tool as AiTool, jsonSchema, tool } from "ai";
import type { Sandbox } from "sandglass";
import * as plain from "sandglass/tools";

/** The SDK reads a tool's stream from version 5.0.11 on. Before that it awaits what the tool returns, so this is both. */
function awaitable(results: AsyncGenerator<object>): AsyncGenerator<object> & PromiseLike<object | undefined> {
  async function last(): Promise<object | undefined> {
    let result: object | undefined;
    for await (result of results);
    return result;
  }
  const then: Promise<object | undefined>["then"] = (onResult, onError) => last().then(onResult, onError);
  return Object.assign(results, { then });
}

/** Yields the output so far whenever there is more, and last the result. The SDK gives the model only the last. */
async function* stream(source: plain.Tool<object>, input: unknown, signal?: AbortSignal): AsyncGenerator<object> {
  const output = { stdout: "", stderr: "" };
  let hasNews = false;
  let isOver = false;
  let wake = (): void => {};
  const onOutput: plain.ToolContext["onOutput"] = (chunk): void => {
    output[chunk.stream] += chunk.text;
    hasNews = true;
    wake();
  };
  const result = source.execute(input, { signal, onOutput });
  const end = (): void => {
    isOver = true;
    wake();
  };
  result.then(end, end);
  while (!isOver) {
    if (hasNews) {
      hasNews = false;
      yield { ...output };
    } else await new Promise<void>((resolve) => (wake = resolve));
  }
  yield await result;
}

type ModelOutput = ReturnType<NonNullable<AiTool["toModelOutput"]>>;

/** Version 5 of the SDK passes the result itself, and has another name for an image. */
function toModelOutput(given: object): ModelOutput {
  const isWrapped = "toolCallId" in given && "output" in given;
  const { json, images } = plain.splitImages((isWrapped ? given.output : given) as object);
  if (images.length === 0) return { type: "json", value: json } as ModelOutput;
  const parts = images.map(({ mimeType, base64 }) => ({
    type: isWrapped ? "image-data" : "media",
    mediaType: mimeType,
    data: base64,
  }));
  return { type: "content", value: [{ type: "text", text: JSON.stringify(json) }, ...parts] } as ModelOutput;
}

function fitted(source: plain.Tool<object>): AiTool {
  return tool({
    description: source.description,
    inputSchema: jsonSchema(source.inputSchema),
    execute: (input, { abortSignal }) => awaitable(stream(source, input, abortSignal)),
    toModelOutput,
  });
}

/** For `tools: { code_execute_sandbox: codeExecuteTool() }`. */
export function codeExecuteTool(options?: plain.CodeToolOptions): AiTool {
  return fitted(plain.codeExecuteTool(options));
}

/** For `tools: sandboxTools(box)`. */
export function sandboxTools(box: Sandbox, options?: plain.SandboxToolOptions): Record<string, AiTool> {
  return Object.fromEntries(plain.sandboxTools(box, options).map((each) => [each.name, fitted(each)]));
}
