import type { Sandbox } from "sandglass";
import { badUsage, type Command } from "../command.ts";
import { copyFlagged, FILE_FLAG } from "../host-files.ts";
import { withSandbox } from "../open.ts";
import { FROM_FLAG, LABEL_FLAG, limitsOf, POLICY_FLAGS, STORE_FLAG, workspaceOf } from "../options.ts";

export const mcpCommand: Command = {
  name: "mcp",
  operands: "[NAME]",
  counts: [0, 1],
  summary: "Serve the agent tools over stdio. With NAME, the sandbox is stored",
  flags: {
    tools: { value: "LIST", help: "Only these, such as run,read_file" },
    root: { value: "PATH", help: "The folder that the file tools cannot leave" },
    ...POLICY_FLAGS,
    ...FILE_FLAG,
    ...FROM_FLAG,
    ...LABEL_FLAG,
    ...STORE_FLAG,
  },
  examples: ["mcp", "mcp lab --timeout 10s --tools run,read_file,write_file"],
  async run(call) {
    const [{ codeExecuteTool, sandboxTools }, { serveTools }] = await Promise.all([
      import("sandglass/tools"),
      import("../mcp-server.ts"),
    ]);
    const setup = (box: Sandbox): Promise<void> => copyFlagged(box, call.all("file"));
    const oneShot = codeExecuteTool({ ...(await workspaceOf(call)), limits: limitsOf(call) });
    return withSandbox(call, { key: call.operands[0], setup }, async (box) => {
      const all = [oneShot, ...sandboxTools(box, { root: call.text("root") })];
      const names = all.map(({ name }) => name);
      const wanted = call.text("tools")?.split(",") ?? names;
      const unknown = wanted.find((name) => !names.includes(name));
      if (unknown !== undefined)
        throw badUsage(`There is no tool ${JSON.stringify(unknown)}.`, `Use ${names.join(", ")}.`);
      await serveTools(
        all.filter(({ name }) => wanted.includes(name)),
        call.signal,
      );
      return 0;
    });
  },
};
