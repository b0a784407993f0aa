export interface Place {
  /** From `/workspace`. */
  readonly path: string;
  readonly line: number;
}

/** A place, and the stretch of text that names it. */
export interface Mention extends Place {
  readonly start: number;
  readonly end: number;
  readonly isPython: boolean;
}

/** As Python, then as Node and bash, name a line. */
const MENTION =
  /File "\/workspace\/(?:\.\/)?([^"\n]{1,300})", line (\d+)|(?:\/workspace\/([^:\n]{1,300})|^([\w./-]{1,300}\.sh)):(?: line )?(\d+)(?::\d+)?/gm;
const SEARCHED_CHARACTERS = 20_000;

export function placesIn(text: string): Mention[] {
  return [...text.matchAll(MENTION)].map(
    ({ 0: all, 1: python, 2: pythonLine, 3: path, 4: script, 5: line, index }) => ({
      path: python ?? path ?? script ?? "",
      line: Number(pythonLine ?? line),
      start: index,
      end: index + all.length,
      isPython: python !== undefined,
    }),
  );
}

/** Where the error was raised: Python names that last, and the others first. */
export function errorPlace(stderr: string, isWanted: (path: string) => boolean = () => true): Place | undefined {
  const places = placesIn(stderr.slice(-SEARCHED_CHARACTERS)).filter(({ path }) => isWanted(path));
  return places.findLast(({ isPython }) => isPython) ?? places[0];
}
