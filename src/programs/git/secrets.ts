import type { Process } from "../../worker/syscalls.ts";
import { asBytes, fromBytes } from "../kit/text.ts";
import { fatal } from "./failures.ts";

const REFERENCE = /\$\{(\w+)\}/g;
const BASIC = /(\bBasic +)([A-Za-z\d+/]+={0,2})$/i;

/** A secret keeps the value that the run began with, even where a script has unset it. */
function secretsOf(process: Process): Map<string, string> {
  let first = process;
  while (first.parent) first = first.parent;
  const pairs = process.secretNames.map((name): [string, string] => [name, first.env[name] ?? process.env[name] ?? ""]);
  return new Map(pairs.filter(([, value]) => value).sort(([, left], [, right]) => right.length - left.length));
}

/** Puts `${NAME}` for each secret: as it is, escaped for a URL, or inside basic credentials. */
export function hideSecrets(process: Process, text: string): string {
  const hide = (plain: string): string => {
    let hidden = plain;
    for (const [name, value] of secretsOf(process))
      for (const form of new Set([value, encodeURIComponent(value.toWellFormed())]))
        hidden = hidden
          .split(/(\$\{\w+\})/)
          .map((piece, at) => (at % 2 ? piece : piece.split(form).join(`\${${name}}`)))
          .join("");
    return hidden;
  };
  return hide(text).replace(BASIC, (whole, scheme: string, digits: string) => {
    if (digits.replace(/=+$/, "").length % 4 === 1 || (digits.endsWith("=") && digits.length % 4)) return whole;
    const credentials = fromBytes(atob(digits));
    return hide(credentials) === credentials ? whole : scheme + hide(credentials);
  });
}

/** The reverse. A name that is not a secret of this sandbox is an error. */
export function revealSecrets(process: Process, text: string, escaped: (value: string) => string = String): string {
  const secrets = secretsOf(process);
  const reveal = (hidden: string): string =>
    hidden.replace(REFERENCE, (_, name: string) => {
      const value = secrets.get(name);
      if (value === undefined) throw fatal(`this remote needs the secret ${name}: add it to the sandbox's secrets`);
      return escaped(value);
    });
  const [, header, credentials] = /^(.{0,40}\bBasic )(.*:.*)$/i.exec(text) ?? [];
  return header && credentials ? header + btoa(asBytes(reveal(credentials))) : reveal(text);
}
