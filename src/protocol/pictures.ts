const SIGNATURES: readonly (readonly [type: string, start: RegExp])[] = [
  ["image/png", /^\x89PNG\r\n/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF.{4}WEBP/s],
  // After a byte order mark, a declaration, a doctype and comments, of which each is optional.
  ["image/svg+xml", /^(\xef\xbb\xbf)?\s*(<[?!][^<]*)*<svg[\s>]/],
];

/** The MIME type of a picture that browsers can show, going by its first bytes. */
export function pictureTypeOf(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 2048));
  return SIGNATURES.find(([, pattern]) => pattern.test(start))?.[0];
}
