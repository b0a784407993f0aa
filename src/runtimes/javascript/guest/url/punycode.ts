const BASE = 36;

function nextBias(delta: number, length: number, isFirst: boolean): number {
  let scaled = Math.floor(delta / (isFirst ? 700 : 2));
  scaled += Math.floor(scaled / length);
  let bias = 0;
  for (; scaled > 455; bias += BASE) scaled = Math.floor(scaled / 35);
  return bias + Math.floor((BASE * scaled) / (scaled + 38));
}

/** Decodes one valid label of a domain, by RFC 3492. */
export function decodeLabel(label: string): string {
  if (!label.startsWith("xn--")) return label;
  const split = label.lastIndexOf("-");
  const characters = [...label.slice(4, Math.max(split, 4))];
  let codePoint = 128;
  let bias = 72;
  let position = 0;
  for (let at = split + 1; at < label.length; position++) {
    let delta = 0;
    for (let weight = 1, step = BASE; at < label.length; step += BASE) {
      const digit = (Number.parseInt(label.charAt(at++), BASE) + 26) % BASE;
      const threshold = Math.min(Math.max(step - bias, 1), 26);
      delta += digit * weight;
      if (digit < threshold) break;
      weight *= BASE - threshold;
    }
    const slots = characters.length + 1;
    bias = nextBias(delta, slots, position === 0);
    codePoint += Math.floor((position + delta) / slots);
    position = (position + delta) % slots;
    characters.splice(position, 0, String.fromCodePoint(codePoint));
  }
  return characters.join("");
}
