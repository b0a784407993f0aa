import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { runNodeNatively } from "./native-node.ts";

// Which files of Node's test/parallel count: those of a module that we provide, that need no internals, and that pass
// on this machine's own Node without skipping themselves.

/** A file's name starts with its subject. These are the modules and globals that docs/javascript.md lists. */
const SUBJECTS =
  `abortcontroller abortsignal assert async-local-storage asyncresource blob btoa buffer child-process console
  constants crypto diagnostics-channel domexception event events eventtarget fetch file filehandle fs global http
  messagechannel messageevent microtask mime module net next-tick os path perf performance performanceobserver process
  promise promises punycode querystring queue-microtask readable readline require runner stdin stdio stdout stream stream2
  stream3 streams string-decoder structuredClone timers tty url util v8-serdes vm webcrypto webstream webstreams whatwg
  worker zlib`.split(/\s+/);

const NEEDS_INTERNALS =
  /--expose[-_](internals|gc|externalize)|--allow[-_]natives|['"]internal\/|['"]_(http|stream|tls)_|process\.binding\(/;
const NEEDS_MISSING_MODULE =
  /(require\(|from )['"](node:)?(cluster|dgram|domain|http2|inspector|repl|tls|trace_events|wasi)['"]/;

export const TEST_FOLDERS = ["test/common", "test/fixtures", "test/parallel"];
export const TEST_TIMEOUT_MS = 20_000;
/** What `common.skip` prints before it exits with 0. */
export const SKIPPED = /^1\.\.0 # Skipped/m;

export interface NodeTest {
  readonly name: string;
  readonly subject: string;
  /** Relative to the checkout's folder. */
  readonly argv: string[];
}

function candidates(folder: string): NodeTest[] {
  return readdirSync(`${folder}/test/parallel`).flatMap((name) => {
    const subject = SUBJECTS.find((start) => new RegExp(`^test-${start}(-.*)?\\.m?js$`).test(name));
    if (!subject) return [];
    const source = readFileSync(`${folder}/test/parallel/${name}`, "utf8");
    if (NEEDS_INTERNALS.test(source) || NEEDS_MISSING_MODULE.test(source)) return [];
    const flags = /^\/\/ Flags:(.*)/m.exec(source)?.[1]?.trim().split(/\s+/) ?? [];
    return [{ name, subject, argv: [...flags, `test/parallel/${name}`] }];
  });
}

async function passesNatively(folder: string, { argv }: NodeTest): Promise<boolean> {
  const { exitCode, stdout } = await runNodeNatively(argv, { folder, parts: TEST_FOLDERS, timeoutMs: TEST_TIMEOUT_MS });
  return exitCode === 0 && !SKIPPED.test(stdout);
}

/** The native results take minutes, so they are kept beside the tests. */
export async function countedTests(folder: string): Promise<NodeTest[]> {
  const path = `${folder}/native-${process.version}.json`;
  const passes: Record<string, boolean> = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
  const tests = candidates(folder);
  for (const test of tests.filter(({ name }) => !(name in passes))) {
    passes[test.name] = await passesNatively(folder, test);
    writeFileSync(path, JSON.stringify(passes));
  }
  return tests.filter(({ name }) => passes[name]);
}
