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

/** As Python names a line. A name with no folder is one that a program gave to `compile`. */
const PYTHON =
  /File "(?:\/workspace\/(?:\.\/)?(?<python>[^"\n]{1,300})|(?<compiled>[^"\n/<]{1,300}))", line (?<pythonLine>\d+)/;
/** As Node and bash do. Node names an ES module by its URL. */
const OTHERS =
  /(?:(?<url>file:\/\/)?\/workspace\/(?<path>[^:\n]{1,300})|^(?<script>[^\s:/][^:\n]{0,300}\.sh(?=: line )|[\w.-][\w./-]{0,300}\.sh)):(?: line )?(?<line>\d+)(?::\d+)?/;
const MENTION = new RegExp(`${PYTHON.source}|${OTHERS.source}`, "gm");
const SEARCHED_CHARACTERS = 20_000;

/** A guest may print anything, so an escape may be broken. */
export function pathInUrl(escaped: string): string {
  try {
    return decodeURIComponent(escaped.replace(/[?#].*/, ""));
  } catch {
    return escaped;
  }
}

export function placesIn(text: string): Mention[] {
  return [...text.matchAll(MENTION)].map(({ 0: all, groups = {}, index }) => {
    const { python, compiled, pythonLine, url, path, script, line } = groups;
    const name = python ?? compiled ?? path ?? script ?? "";
    return {
      path: url ? pathInUrl(name) : name,
      line: Number(pythonLine ?? line),
      start: index,
      end: index + all.length,
      isPython: pythonLine !== undefined,
    };
  });
}

/** Where the error was raised: Python names that last, and the others first. */
export function errorPlace(stderr: string, isWanted: (path: string) => boolean = () => true): Place | undefined {
  const places = placesIn(stderr.slice(-SEARCHED_CHARACTERS)).filter(({ path }) => isWanted(path));
  return places.findLast(({ isPython }) => isPython) ?? places[0];
}
