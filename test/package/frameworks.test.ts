import { readFileSync } from "node:fs";
import { Agent as MastraAgent } from "@mastra/core/agent";
import { Agent, Runner, Usage } from "@openai/agents";
import { generateText, simulateReadableStream, stepCountIs, streamText } from "ai";
import { createSandbox } from "sandglass";
import * as forAi from "sandglass/ai";
import * as forMastra from "sandglass/mastra";
import * as forOpenAi from "sandglass/openai";
import { minVersion } from "semver";
import { describe, expect, test, vi } from "vitest";

/** A model of the AI SDK's kind, which Mastra takes too. It makes these calls in turn, and then says "done". */
function scriptedModel(calls, seen) {
  const usage = { inputTokens: 1, outputTokens: 1, totalTokens: 2 };
  const next = ({ prompt, tools }) => {
    const results = prompt.filter(({ role }) => role === "tool").flatMap(({ content }) => content);
    Object.assign(seen, { tools, raw: results, results: results.map(({ output }) => JSON.stringify(output.value)) });
    const [toolName, input] = calls[results.length] ?? [];
    const call = { type: "tool-call", toolCallId: `call-${results.length}`, toolName, input: JSON.stringify(input) };
    return toolName ? [call, "tool-calls"] : [{ type: "text", text: "done" }, "stop"];
  };
  return {
    specificationVersion: "v2",
    provider: "scripted",
    modelId: "scripted",
    supportedUrls: {},
    async doGenerate(request) {
      const [part, finishReason] = next(request);
      return { content: [part], finishReason, usage, warnings: [] };
    },
    async doStream(request) {
      const [part, finishReason] = next(request);
      const text = ["start", "delta", "end"].map((step) => ({ type: `text-${step}`, id: "t", delta: part.text }));
      const chunks = [...(part.type === "text" ? text : [part]), { type: "finish", finishReason, usage }];
      return { stream: simulateReadableStream({ chunks }) };
    },
  };
}

function scriptedAgentsModel(calls, seen) {
  return {
    async getResponse({ input, tools }) {
      const results = [input].flat().filter(({ type }) => type === "function_call_result");
      Object.assign(seen, { tools, raw: results, results: results.map(({ output }) => output.text ?? output) });
      const [name, args] = calls[results.length] ?? [];
      const call = { type: "function_call", callId: `call-${results.length}`, name, arguments: JSON.stringify(args) };
      const answer = {
        type: "message",
        role: "assistant",
        status: "completed",
        content: [{ type: "output_text", text: "done" }],
      };
      return { usage: new Usage(), output: [name ? call : answer] };
    },
  };
}

globalThis.AI_SDK_LOG_WARNINGS = false;
const named = (adapter, box) => ({ code_execute_sandbox: adapter.codeExecuteTool(), ...adapter.sandboxTools(box) });
const mastraAgent = (box, calls, seen) =>
  new MastraAgent({
    id: "a",
    name: "a",
    instructions: "Work.",
    model: scriptedModel(calls, seen),
    tools: named(forMastra, box),
  });

describe.each(
  Object.entries({
    "the AI SDK": async (box, calls, seen, abortSignal) => {
      const options = { tools: named(forAi, box), prompt: "Go.", stopWhen: stepCountIs(9), abortSignal };
      return (await generateText({ model: scriptedModel(calls, seen), ...options })).text;
    },
    "the OpenAI Agents SDK": async (box, calls, seen, signal) => {
      const tools = [forOpenAi.codeExecuteTool(), ...forOpenAi.sandboxTools(box)];
      const agent = new Agent({ name: "a", model: scriptedAgentsModel(calls, seen), tools });
      return (await new Runner({ tracingDisabled: true }).run(agent, "Go.", { signal })).finalOutput;
    },
    Mastra: async (box, calls, seen, abortSignal) =>
      (await mastraAgent(box, calls, seen).generate("Go.", { maxSteps: 9, abortSignal })).text,
  }),
)("%s", (name, converse) => {
  test("a model calls the tools, and is told of a bad argument", async () => {
    const [box, seen] = [await createSandbox(), {}];
    const calls = [
      ["code_execute_sandbox", { code: "console.log(6 * 7)", language: "node" }],
      ["write_file", { file: "a.sh" }],
      ["write_file", { path: "a.sh", content: "echo from a file" }],
      ["run", { command: "bash a.sh" }],
    ];
    expect(await converse(box, calls, seen)).toBe("done");
    expect(seen.tools).toHaveLength(12);
    expect(JSON.stringify(seen.tools[0])).toMatch(/code_execute_sandbox.*timeout_seconds/);
    expect(JSON.parse(seen.results[0])).toEqual({
      stdout: "42\n",
      stderr: "",
      exitCode: 0,
      stoppedBy: null,
      artifacts: {},
    });
    expect(seen.results[1]).toMatch(/error.*path/);
    expect(JSON.parse(seen.results[3]).stdout).toBe("from a file\n");
  });

  const takesNoImages = process.env.OLDEST_PEERS && name === "Mastra";
  test.skipIf(takesNoImages)("a drawing reaches the model as an image, and not as text", async () => {
    const [box, seen] = [await createSandbox(), {}];
    await converse(box, [["code_execute_sandbox", { code: "import turtle; turtle.circle(50)" }]], seen);
    const { output } = seen.raw[0];
    const [text, image] = output.value ?? output;
    expect(JSON.parse(text.text).images).toEqual([{ mimeType: "image/png" }]);
    expect([image.type, JSON.stringify(image)]).toEqual([
      expect.stringMatching(/image|media|file/),
      expect.stringContaining("iVBOR"),
    ]);
  });

  test("its abort signal stops the run", async () => {
    const [box, abort] = [await createSandbox(), new AbortController()];
    box.files.watch("started", () => abort.abort());
    await converse(box, [["run", { command: "touch started; sleep 25" }]], {}, abort.signal).catch(() => {});
    await vi.waitFor(async () =>
      expect((await box.audit()).at(-1).detail).toMatchObject({ action: "run", stoppedBy: "abort" }),
    );
  });
});

test("the oldest peers that are tested are the oldest that are allowed", () => {
  const read = (path) => JSON.parse(readFileSync(path, "utf8"));
  const tested = Object.values(read("peers/package.json").devDependencies);
  for (const name of ["ai", "@mastra/core", "@openai/agents"])
    expect(tested).toContain(`npm:${name}@${minVersion(read("package.json").peerDependencies[name])}`);
});

describe("output streams while the run goes on", () => {
  const calls = [["run", { command: "echo first; until [ -e go ]; do sleep 0.01; done; echo second" }]];

  test.skipIf(process.env.OLDEST_PEERS)("in the AI SDK, as preliminary results", async () => {
    const [box, seen] = [await createSandbox(), {}];
    const { fullStream } = streamText({
      model: scriptedModel(calls, seen),
      tools: named(forAi, box),
      prompt: "Go.",
      stopWhen: stepCountIs(3),
    });
    for await (const part of fullStream)
      if (part.preliminary && part.output.stdout === "first\n") await box.files.write("go", "");
    expect(JSON.parse(seen.results[0])).toMatchObject({ stdout: "first\nsecond\n", exitCode: 0 });
  });

  test("in Mastra, as tool output", async () => {
    const [box, seen] = [await createSandbox(), {}];
    const { fullStream } = await mastraAgent(box, calls, seen).stream("Go.");
    for await (const { type, payload } of fullStream)
      if (type === "tool-output" && payload.output.text === "first\n") await box.files.write("go", "");
    expect(JSON.parse(seen.results[0])).toMatchObject({ stdout: "first\nsecond\n", exitCode: 0 });
  });
});
