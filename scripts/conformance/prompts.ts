import { inWebKit } from "./places.ts";
import { type Score, type Suite, scoreChecks } from "./suite.ts";

const MAX_ANSWER_MS = 100;
const PROGRAMS: Readonly<Record<string, string[]>> = {
  python: ["python3", "-c", "for _ in range(201): input('?')"],
  node: ["node", "-e", "for (let n = 0; n < 201; n++) { fs.writeSync(1, '?'); fs.readSync(0, Buffer.alloc(99)); }"],
};

/** A short answer travels another way than a long one. See src/host/browser/mailbox/flags.ts. */
const ANSWERS: Readonly<Record<string, string>> = { "a word": "Alice\n", "a sentence": "It was the cat, I think.\n" };

/** From each answer to the next prompt, in order of length. It is sent to the page as text. */
async function delaysOf({ argv, answer }: { argv: string[]; answer: string }): Promise<number[]> {
  const { readable, writable } = new TransformStream<string, string>();
  const keys = writable.getWriter();
  const delays: number[] = [];
  let answeredAt: number | undefined;
  for await (const _ of sandglass.run(argv, { stdin: readable })) {
    if (answeredAt !== undefined) delays.push(Math.round(performance.now() - answeredAt));
    await new Promise((resolve) => setTimeout(resolve, 100));
    answeredAt = performance.now();
    void keys.write(answer);
  }
  return delays.sort((a, b) => a - b);
}

/** How soon a program that is blocked in WebKit takes a person's answer. */
export const promptsSuite: Suite = {
  name: "prompts-webkit",
  score: (): Promise<Score> =>
    inWebKit(async (webkit) => {
      const checks: Record<string, string | false> = {};
      const notes: string[] = [];
      for (const [program, argv] of Object.entries(PROGRAMS)) {
        for (const [kind, answer] of Object.entries(ANSWERS)) {
          const name = `${program}, ${kind}`;
          const delays = await webkit.evaluate(delaysOf, { argv, answer });
          const slow = delays.filter((ms) => ms > MAX_ANSWER_MS).length;
          checks[name] =
            (delays.length !== 200 || slow > 0) && `${slow} of ${delays.length} took over ${MAX_ANSWER_MS} ms`;
          notes.push(`${name}: median ${delays[100]} ms, longest ${delays.at(-1)} ms`);
        }
      }
      return scoreChecks(checks, notes.join("; "));
    }),
};
