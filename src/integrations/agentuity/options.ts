import type { FileMap, SandboxOptions } from "sandglass";
import { checkOptions, invalid, isRecord, unsupported } from "../option-checks.ts";
import { parseAmount, parseDuration } from "../quantities.ts";

export interface FileToWrite {
  /** From `/workspace`. */
  path: string;
  content: string | Uint8Array;
}

export interface SandboxRunOptions {
  command: { exec: readonly string[]; files?: readonly FileToWrite[] };
  files?: readonly FileToWrite[];
  /** As in "256Mi". A run has one core, so `cpu` cannot be under "1000m". */
  resources?: { memory?: string; disk?: string; cpu?: string };
  /** As in "30s". A run is never idle or paused, so only `execution` can take effect. */
  timeout?: { execution?: string; idle?: string; paused?: string };
  env?: Record<string, string>;
  /** The id or tag of a snapshot in Sandglass's store. */
  snapshot?: string;
  /** `enabled` needs the hosts, as `network` in the second argument. */
  network?: { enabled?: boolean };
  /** "bun", "node", "python" or "base", with any version. One sandbox serves for all. */
  runtime?: string;
  /** These four only describe a run. */
  name?: string;
  description?: string;
  projectId?: string;
  metadata?: Record<string, unknown>;
}

const KNOWN = [
  ...(["command", "files", "resources", "timeout", "env", "snapshot", "network", "runtime"] as const),
  ...(["name", "description", "projectId", "metadata"] as const),
];
const INSTALL_AHEAD = "Install what it needs once, take a snapshot, and pass that as snapshot.";
const HOSTED_ONLY: Readonly<Record<string, string>> = {
  dependencies: INSTALL_AHEAD,
  packages: INSTALL_AHEAD,
  runtimeId: "Leave it out.",
  scopes: "Leave it out: there are no services to reach.",
  stream: "Pass stdin, stdout and stderr in the second argument.",
};

const parseCores = (text: string): number => (text.endsWith("m") ? Number(text.slice(0, -1)) / 1000 : Number(text));

/** Nothing if the option was left out. */
function quantity(
  name: string,
  text: unknown,
  parse: (text: string) => number | undefined,
  example: string,
): number | undefined {
  const value = typeof text === "string" ? parse(text) : undefined;
  if (text !== undefined && !(Number(value) > 0)) throw invalid(name, `a quantity such as "${example}"`);
  return value;
}

function fileMapOf(name: string, files: readonly FileToWrite[] = []): FileMap {
  if (!Array.isArray(files)) throw invalid(name, "an array of { path, content }");
  const entries = files.map((file, index) => {
    const { path, content } = checkOptions(`${name}[${index}]`, file, ["path", "content"]);
    if (typeof path !== "string") throw invalid(`${name}[${index}].path`, "a string");
    return [path, content];
  });
  return Object.fromEntries(entries);
}

function refuseHostedOnly(options: SandboxRunOptions): void {
  for (const [name, hint] of Object.entries(HOSTED_ONLY))
    if (options[name as keyof SandboxRunOptions] !== undefined) throw unsupported(`the option ${name}`, hint);
  const { runtime, network } = options;
  if (runtime !== undefined && !/^(bun|node|python|base)(:|$)/.test(runtime))
    throw unsupported(
      `the runtime ${JSON.stringify(runtime)}`,
      "Leave it out. Every sandbox has node, python3 and bash.",
    );
  if (isRecord(network) && (network as { port?: number }).port !== undefined)
    throw unsupported("network.port", "Use createSandbox() and box.preview().");
}

/** What that SDK's options are in Sandglass's terms. `hosts` is what an enabled network may reach. */
export function sandboxOptionsOf(options: SandboxRunOptions, hosts: SandboxOptions["network"]): SandboxOptions {
  if (isRecord(options)) refuseHostedOnly(options);
  const {
    command,
    resources = {},
    timeout = {},
    network = {},
    env,
    snapshot,
  } = checkOptions("sandbox.run", options, KNOWN);
  const { exec, files } = checkOptions("command", command, ["exec", "files"]);
  if (!Array.isArray(exec) || exec.length === 0)
    throw invalid("command.exec", "an array of a program and its arguments");
  const { memory, disk, cpu } = checkOptions("resources", resources, ["memory", "disk", "cpu"]);
  if ((quantity("resources.cpu", cpu, parseCores, "1000m") ?? 1) < 1)
    throw unsupported(
      "a share of a core as resources.cpu",
      'Leave it out, or pass "1000m". A run uses one core at most.',
    );
  const { execution } = checkOptions("timeout", timeout, ["execution", "idle", "paused"]);
  const { enabled } = checkOptions("network", network, ["enabled"]);
  if (enabled && hosts === undefined)
    throw unsupported(
      "a network that is open to every host",
      "Pass { network: { allow: [hosts] } } as the second argument.",
    );
  return {
    from: snapshot,
    files: { ...fileMapOf("files", options.files), ...fileMapOf("command.files", files) },
    env,
    network: enabled === false ? "none" : hosts,
    diskBytes: quantity("resources.disk", disk, parseAmount, "1Gi"),
    limits: {
      memoryBytes: quantity("resources.memory", memory, parseAmount, "256Mi"),
      timeoutMs: quantity("timeout.execution", execution, parseDuration, "30s"),
    },
  };
}
