import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ErrorCode, ListToolsRequestSchema, McpError } from "@modelcontextprotocol/sdk/types.js";
import { splitImages, type Tool, type ToolContext } from "sandglass/tools";
import { version } from "../../package.json";

const READ_ONLY = ["read_file", "list_files", "search", "changes", "process_logs"];

/** Serves the tools on stdin and stdout, until the client goes or the signal comes. */
export async function serveTools(tools: readonly Tool<object>[], stop: AbortSignal): Promise<void> {
  const server = new Server({ name: "sandglass", version }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema,
      annotations: { readOnlyHint: READ_ONLY.includes(name) },
    })),
  }));
  const calls = new Set<Promise<unknown>>();
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${JSON.stringify(params.name)}.`);
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const onOutput: ToolContext["onOutput"] = ({ text: message }): void => {
      if (progressToken === undefined) return;
      const notice = { progressToken, progress: ++progress, message };
      sendNotification({ method: "notifications/progress", params: notice }).catch(() => {});
    };
    const call = tool.execute(params.arguments, { signal: AbortSignal.any([signal, stop]), onOutput });
    calls.add(call);
    const result = await call.finally(() => calls.delete(call));
    if ("error" in result) return { content: [{ type: "text", text: String(result.error) }], isError: true };
    const { json, images } = splitImages(result);
    const text = { type: "text", text: JSON.stringify(json) };
    const pictures = images.map(({ mimeType, base64 }) => ({ type: "image", mimeType, data: base64 }));
    // Some clients give the model only the structured content, if there is any.
    return pictures.length > 0 ? { content: [text, ...pictures] } : { content: [text], structuredContent: json };
  });
  await server.connect(new StdioServerTransport());
  await new Promise((resolve) => {
    process.stdin.once("close", resolve).once("end", resolve);
    stop.addEventListener("abort", resolve);
  });
  // A client that pipes its requests in and closes still gets its answers.
  const nextTurn = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));
  await nextTurn();
  await Promise.allSettled(calls);
  await nextTurn();
  await server.close();
}
