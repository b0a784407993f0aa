import type { Page } from "playwright";

/** Does the work once or many times, checks its output, and gives the milliseconds for one time. */
export type Sample = (page: Page) => Promise<number>;

export interface Benchmark {
  readonly name: string;
  readonly peerName: string;
  /** Each sample gets a new page with an empty cache. Otherwise all share one, and the first is thrown away. */
  readonly isCold?: boolean;
  /** Each sample gets a new page, and gives a size. */
  readonly isSize?: boolean;
  /** The page is cross-origin isolated, as the peer needs. */
  readonly isIsolated?: boolean;
  readonly rounds: number;
  readonly ours: Sample;
  readonly peer: Sample;
}

/** Where the workers of bench/peers are served, once built. */
export const PEERS = "/node_modules/.cache/sandglass/peers";

/** Times `code` as a snippet, `count` times in a row. */
export function oursRunning(language: string, code: string, expected: string, count = 1): Sample {
  return (page) =>
    page.evaluate(
      async ({ command, expected, count }) => {
        const start = performance.now();
        for (let done = 0; done < count; done++) {
          const { output } = await sandglass.run(command as never, { timeoutMs: 120_000 });
          if (output !== expected) throw new Error(`Sandglass printed ${JSON.stringify(output)}`);
        }
        return (performance.now() - start) / count;
      },
      { command: { language, code }, expected, count },
    );
}

/** The same for the worker bench/peers/<name>.ts, which answers a message of code with what that printed. */
export function peerRunning(name: string, code: string, expected: string, count = 1): Sample {
  return (page) =>
    page.evaluate(
      async ({ url, code, expected, count }) => {
        const start = performance.now();
        const workers = globalThis as unknown as Record<string, Worker>;
        workers[url] ??= new Worker(url, { type: "module" });
        const worker = workers[url];
        for (let done = 0; done < count; done++) {
          const output = await new Promise((resolve, reject) => {
            worker.onmessage = ({ data }): void => resolve(data);
            worker.onerror = ({ message }): void => reject(new Error(message));
            worker.postMessage(code);
          });
          if (output !== expected) throw new Error(`The peer printed ${JSON.stringify(output)}`);
        }
        return (performance.now() - start) / count;
      },
      { url: `${PEERS}/${name}.js`, code, expected, count },
    );
}
