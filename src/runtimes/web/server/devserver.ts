import { ErrnoError } from "../../../fs/errno.ts";
import { childPath } from "../../../fs/paths.ts";
import { Failure, UsageFailure } from "../../../programs/kit/messages.ts";
import { parseOptions } from "../../../programs/kit/options.ts";
import { type Process, Socket, type Task } from "../../../worker/syscalls.ts";
import { Tools } from "../build/tools.ts";
import { Connection } from "./connection.ts";
import { Site } from "./site.ts";

const USAGE = `Usage: devserver [FOLDER] [--port N]
Serves the index.html of FOLDER, or of this folder, and builds what it imports. The port is 5173 unless given.
`;
const DEFAULT_PORT = 5173;
/** A program that saves a file may empty it first, and an editor may save several at once. */
const SETTLE_MS = 5;
/** More wait in the listener's backlog. */
const MAX_CONNECTIONS = 256;

function listen(process: Process, port: number): Socket {
  const listener = new Socket();
  process.files.adopt(listener);
  try {
    process.network.bind(listener, port);
  } catch (error) {
    if (!(error instanceof ErrnoError)) throw error;
    throw new Failure(`port ${port} is in use. Choose another with --port`);
  }
  process.network.listen(listener);
  return listener;
}

function* serve(process: Process, listener: Socket, site: Site): Task<never> {
  const { fs } = process.files;
  const backlog = listener.backlog as Socket[];
  let connections: Connection[] = [];
  // The tree is immutable, so any change to any file makes it another object.
  let seen = fs.tree;
  const canAccept = (): boolean => backlog.length > 0 && connections.length < MAX_CONNECTIONS;
  const ready = (): boolean => fs.tree !== seen || canAccept() || connections.some(({ hasWork }) => hasWork);
  yield* site.prepare();
  for (;;) {
    yield { ready };
    while (canAccept()) connections.push(new Connection(process, backlog.shift() as Socket));
    if (fs.tree !== seen) {
      yield* process.sleep(SETTLE_MS);
      seen = fs.tree;
      yield* site.refresh();
    }
    for (const connection of connections) {
      const request = yield* connection.receive();
      if (request) yield* site.answer(connection, request);
      yield* connection.flush();
    }
    connections = connections.filter(({ isClosed }) => !isClosed);
  }
}

function* start(process: Process, id: string): Task<number> {
  const { files } = process;
  const options = parseOptions(process.argv.slice(1), "port= help|h");
  if (options.has("help")) {
    yield* process.print("stdout", USAGE);
    return 0;
  }
  const [folder = "."] = options.expectOperands(0, 1);
  const port = options.get("port") ?? String(DEFAULT_PORT);
  if (!/^\d{1,5}$/.test(port) || Number(port) > 65_535) throw new UsageFailure(`invalid port ${JSON.stringify(port)}`);
  if (files.kindOf(folder) !== "directory") throw new Failure(`${folder} is not a folder`);
  const root = files.realpath(folder);
  if (files.kindOf(childPath(root, "index.html")) !== "file") throw new Failure(`${root} has no index.html`);
  const config = files.readdir(root).find(([name]) => /^vite\.config\.[cm]?[jt]s$/.test(name));
  const listener = listen(process, Number(port));
  const note = config ? `${config[0]} is not read, and no plugins run\n` : "";
  yield* process.print("stdout", `Serving ${root} at http://localhost:${listener.port}/\n${note}`);
  return yield* serve(process, listener, new Site(new Tools(process, root, id)));
}

/** The `devserver` program. */
export function* devserver(process: Process, id: string): Task<number> {
  try {
    return yield* start(process, id);
  } catch (error) {
    if (!(error instanceof Failure || error instanceof ErrnoError || error instanceof RangeError)) throw error;
    yield* process.print("stderr", `devserver: ${error.message}\n${error instanceof UsageFailure ? USAGE : ""}`);
    return error instanceof UsageFailure ? 2 : 1;
  }
}
