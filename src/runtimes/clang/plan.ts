/** What the driver printed when it was asked what it would do. */
export interface Plan {
  /** Each is a tool and its arguments. */
  readonly steps: readonly (readonly string[])[];
  /** Its warnings and errors. */
  readonly messages: string;
}

const BANNER = /^(clang version |Target: |Thread model: |InstalledDir:|Build config: | \(in-process\)$)/;

/** Reads the quoted words that start at `at`, up to the end of a line. A word may hold line ends of its own. */
function readStep(text: string, at: number): [words: string[], end: number] {
  const words: string[] = [];
  let position = at;
  while (text.startsWith(' "', position)) {
    let word = "";
    for (position += 2; position < text.length && text[position] !== '"'; position++) {
      if (text[position] === "\\") position++;
      word += text[position] ?? "";
    }
    words.push(word);
    position++;
  }
  return [words, position + 1];
}

/** WASI cannot start a process, so the driver is run with `-###`, and its steps one by one. */
export function parsePlan(text: string, keepsBanner: boolean): Plan {
  const steps: string[][] = [];
  let messages = "";
  for (let at = 0; at < text.length; ) {
    if (text.startsWith(' "', at)) {
      const [words, end] = readStep(text, at);
      // The path of the driver itself, which it does not know.
      steps.push(words[0] === "" ? words.slice(1) : words);
      at = end;
    } else {
      const end = text.indexOf("\n", at) + 1 || text.length;
      if (keepsBanner || !BANNER.test(text.slice(at, end).trimEnd())) messages += text.slice(at, end);
      at = end;
    }
  }
  return { steps, messages };
}
