/** More than the page keeps, so that it masks a secret before it cuts one. */
const LONGEST_COMMAND = 16_384;

export function shortenArgv(argv: readonly string[]): string[] {
  const words: string[] = [];
  let room = LONGEST_COMMAND;
  for (const word of argv) {
    words.push(word.slice(0, room));
    room -= word.length + 1;
    if (room <= 0) break;
  }
  return words;
}
