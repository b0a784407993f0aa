import type { Language } from "sandglass";

export interface Example {
  readonly language: Language;
  readonly title: string;
  readonly code: string;
}

export const EXAMPLES: readonly [Example, ...Example[]] = [
  {
    language: "javascript",
    title: "JavaScript",
    code: `import { readFile, writeFile } from "node:fs/promises";

await writeFile("poem.txt", "the sand runs and the glass stays");
const words = (await readFile("poem.txt", "utf8")).split(" ");

const counts = new Map();
for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
console.table([...counts].map(([word, count]) => ({ word, count })));
`,
  },
  {
    language: "typescript",
    title: "TypeScript",
    code: `enum Unit { Seconds = 1, Minutes = 60 }

class Timer {
  constructor(private readonly amount: number, private readonly unit: Unit) {}

  get seconds(): number {
    return this.amount * this.unit;
  }
}

const egg = new Timer(3, Unit.Minutes);
console.log(egg, egg.seconds);
`,
  },
  {
    language: "python",
    title: "Python",
    code: `from collections import Counter
from pathlib import Path

Path("poem.txt").write_text("the sand runs and the glass stays")
counts = Counter(Path("poem.txt").read_text().split())

for word, count in counts.most_common():
    print(f"{word:>6} {'#' * count}")
`,
  },
];
