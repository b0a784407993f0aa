import { callable, inherit } from "../core/callable.ts";
import { missing, notProvided } from "../core/errors.ts";
import { GLOBAL_OPTIONS, Agent as HttpAgent } from "../http/agent.ts";
import { ClientRequest, requestArguments } from "../http/request.ts";
import { standIns } from "../missing/stand-ins.ts";
import type { Options } from "../net/endpoints.ts";
import { Socket } from "../net/socket.ts";

/** The host makes every TLS connection itself, with its own trust and no certificate of the guest's. */
const TLS_OPTIONS = ["ca", "cert", "key", "pfx"];

class AgentMembers extends HttpAgent {
  static setUp(self: AgentMembers, options?: Options): void {
    inherit(self, HttpAgent, options);
    Object.assign(self, { defaultPort: 443, protocol: "https:" });
  }

  override createConnection(options: Options): Socket {
    const refused = TLS_OPTIONS.find((name) => options[name]);
    if (refused) throw notProvided(`The request option ${refused}`);
    const socket = Object.assign(new Socket(options), { encrypted: true, authorized: true });
    if (options.timeout) socket.setTimeout(options.timeout);
    return socket.connect(options, () => socket.emit("secureConnect"));
  }
}

const Agent = callable(AgentMembers);

function request(...args: unknown[]): ClientRequest {
  const [options, callback] = requestArguments(args);
  return new ClientRequest({ ...options, _defaultAgent: https.globalAgent }, callback);
}

const https = {
  Agent,
  globalAgent: new Agent(GLOBAL_OPTIONS),
  ...standIns("https", "Server"),
  createServer: missing("An HTTPS server (use http.createServer)"),
  get: (...args: unknown[]): ClientRequest => request(...args).end(),
  request,
};

export default https;
