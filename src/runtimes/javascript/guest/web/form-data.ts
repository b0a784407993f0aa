import { defineInterface, toUsv } from "./interface.ts";
import { definePairIteration, type Pair, valuesNamed, withOnly } from "./pair-list.ts";

type Field = string | File;

function entry(name: unknown, value: unknown, fileName?: string): Pair<Field> {
  if (!(value instanceof Blob)) return [toUsv(name), toUsv(value)];
  const isReady = value instanceof File && fileName === undefined;
  return [toUsv(name), isReady ? value : new File([value], fileName ?? "blob", value)];
}

export class FormData {
  #pairs: Pair<Field>[] = [];

  static {
    definePairIteration(FormData, (form: FormData): Pair<Field>[] => form.#pairs);
    defineInterface(FormData, (form: FormData): object => {
      const shown = ([name, value]: Pair<Field>): unknown[] => [
        name,
        form.getAll(name).length > 1 ? form.getAll(name) : value,
      ];
      return Object.fromEntries(form.#pairs.map(shown));
    });
  }

  append(name: unknown, value: unknown, fileName?: string): void {
    this.#pairs.push(entry(name, value, fileName));
  }

  set(name: unknown, value: unknown, fileName?: string): void {
    this.#pairs = withOnly(this.#pairs, entry(name, value, fileName));
  }

  delete(name: unknown): void {
    this.#pairs = this.#pairs.filter((pair: Pair<Field>): boolean => pair[0] !== toUsv(name));
  }

  get(name: unknown): Field | null {
    return this.getAll(name)[0] ?? null;
  }

  getAll(name: unknown): Field[] {
    return valuesNamed(this.#pairs, toUsv(name));
  }

  has(name: unknown): boolean {
    return this.getAll(name).length > 0;
  }
}

export function encodeMultipart(form: FormData): Blob {
  const boundary = `----formdata-${Math.random().toFixed(12).slice(2)}`;
  const quoted = (text: string): string => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts: BlobPart[] = [];
  for (const [name, value] of form as unknown as Iterable<Pair<Field>>) {
    parts.push(`--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`);
    if (typeof value === "string") parts.push("\r\n\r\n", value.replace(/\r\n?|\n/g, "\r\n"), "\r\n");
    else {
      const type = value.type || "application/octet-stream";
      parts.push(`; filename=${quoted(value.name)}\r\nContent-Type: ${type}\r\n\r\n`, value, "\r\n");
    }
  }
  return new Blob([...parts, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}
