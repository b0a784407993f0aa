import type { Benchmark, Sample } from "./benchmark.ts";

const CALLS = 2000;

const LOOPS = {
  javascript: `import { host } from "sandglass";
let n = await host.next(0);
const start = performance.now();
while (n <= ${CALLS}) n = await host.next(n);
console.log((performance.now() - start) / ${CALLS});`,
  python: `from sandglass import host
from time import perf_counter
n = host.next(0)
start = perf_counter()
while n <= ${CALLS}: n = host.next(n)
print((perf_counter() - start) * 1000 / ${CALLS})`,
} as const;

/** Timed by the guest, in a sandbox that keeps an audit log. */
function ours(language: keyof typeof LOOPS): Sample {
  return (page) =>
    page.evaluate(
      async ({ command, calls }) => {
        let count = 0;
        const box = await sandglass.createSandbox({ functions: { next: () => ++count } });
        const { stdout, output } = await box.run(command).finally(() => box.destroy());
        if (count !== calls + 1) throw new Error(`Sandglass printed ${JSON.stringify(output)}`);
        return Number(stdout);
      },
      { command: { language, code: LOOPS[language] }, calls: CALLS },
    );
}

/** A worker in a frame with no origin sends the page a number, and waits for the next one. */
const bareMessage: Sample = (page) =>
  page.evaluate(async (calls) => {
    const worker = `onmessage = ({ ports: [port] }) => {
      let start;
      port.onmessage = ({ data: n }) => {
        start ??= performance.now();
        port.postMessage(n <= ${calls} ? n : { ms: (performance.now() - start) / ${calls} });
      };
      port.postMessage(0);
    }`;
    const frame = document.createElement("iframe");
    frame.sandbox.add("allow-scripts");
    frame.srcdoc = `<script>onmessage = ({ data, ports }) =>
      (self.worker = new Worker(URL.createObjectURL(new Blob([data])))).postMessage(null, ports)</script>`;
    await new Promise((onload) => document.documentElement.append(Object.assign(frame, { onload })));
    const { port1, port2 } = new MessageChannel();
    frame.contentWindow?.postMessage(worker, "*", [port2]);
    return new Promise<number>((resolve) => {
      port1.onmessage = ({ data }): void => (typeof data === "number" ? port1.postMessage(data + 1) : resolve(data.ms));
    }).finally(() => frame.remove());
  }, CALLS);

export const hostFunctionBenchmarks: Benchmark[] = (["javascript", "python"] as const).map((language) => ({
  name: `Host function, round trip: ${language}`,
  peerName: "a bare message from the frame and back",
  rounds: 9,
  ours: ours(language),
  peer: bareMessage,
}));
