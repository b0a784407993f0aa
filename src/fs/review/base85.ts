export const BASE_85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
export const LINE_BYTES = 52;

/** Bytes as the lines of one of git's binary patches. Each starts with a letter for its number of bytes. */
export function* base85Lines(bytes: Uint8Array): Generator<string> {
  for (let start = 0; start < bytes.length; start += LINE_BYTES) {
    const count = Math.min(LINE_BYTES, bytes.length - start);
    const codes = [count <= 26 ? 64 + count : 70 + count];
    for (let at = start; at < start + count; at += 4) {
      let word = 0;
      for (let next = at; next < at + 4; next++) word = word * 256 + (bytes[next] ?? 0);
      for (let unit = 85 ** 4; unit >= 1; unit /= 85) codes.push(BASE_85.charCodeAt(Math.floor(word / unit) % 85));
    }
    yield String.fromCharCode(...codes);
  }
}
