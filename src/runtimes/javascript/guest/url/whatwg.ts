import { SETTABLE } from "../../services/url/parts.ts";
import type { UrlParts, UrlService } from "../../services/url.ts";
import { invalidArgType } from "../core/errors.ts";
import { service } from "../core/host.ts";
import { loadLazy } from "../core/lazy.ts";
import { codedError, missingArgs } from "../util/validate.ts";
import { defineInterface, toUsv } from "../web/interface.ts";
import { attach, URLSearchParams } from "./search-params.ts";

export const urlService = service<UrlService>("url");

function tryParse(args: unknown[]): UrlParts | undefined {
  if (args.length === 0) throw missingArgs("url");
  return urlService.parse(toUsv(args[0]), args[1] === undefined ? undefined : toUsv(args[1]));
}

export function invalidUrl(input: unknown, base?: unknown): Error {
  const error = Object.assign(codedError(TypeError, "ERR_INVALID_URL", "Invalid URL"), { input: `${input}` });
  return base === undefined ? error : Object.assign(error, { base: `${base}` });
}

function parse(args: unknown[]): UrlParts {
  const parts = tryParse(args);
  if (!parts) throw invalidUrl(args[0], args[1]);
  return parts;
}

const objectUrls = (): Map<string, unknown> => loadLazy("web/blob").objectUrls;

export class URL {
  #parts: UrlParts;
  #params: URLSearchParams | undefined;
  /** The query is written out only when next read, so that many appends do not take quadratic time. */
  #isQueryStale = false;

  static {
    for (const part of SETTABLE) {
      Object.defineProperty(URL.prototype, part, {
        configurable: true,
        get(this: URL): string {
          return this.#current()[part];
        },
        set(this: URL, value: unknown): void {
          this.#parts = urlService.change(this.href, part, toUsv(value));
          if (part === "search") this.#refreshParams();
        },
      });
    }
  }

  constructor(...args: unknown[]) {
    this.#parts = parse(args);
  }

  static canParse(...args: unknown[]): boolean {
    return tryParse(args) !== undefined;
  }

  static parse(...args: unknown[]): URL | null {
    return tryParse(args) ? new URL(...args) : null;
  }

  static createObjectURL(blob: unknown): string {
    if (!(blob instanceof Blob)) throw invalidArgType("obj", "an instance of Blob", blob);
    const url = `blob:nodedata:${crypto.randomUUID()}`;
    objectUrls().set(url, blob);
    return url;
  }

  static revokeObjectURL(url: unknown): void {
    objectUrls().delete(`${url}`);
  }

  get href(): string {
    return this.#current().href;
  }

  set href(value: unknown) {
    this.#parts = parse([value]);
    this.#refreshParams();
  }

  get origin(): string {
    return this.#parts.origin;
  }

  get searchParams(): URLSearchParams {
    if (!this.#params) {
      this.#params = new URLSearchParams();
      this.#refreshParams();
    }
    return this.#params;
  }

  toString(): string {
    return this.href;
  }

  toJSON(): string {
    return this.href;
  }

  #current(): UrlParts {
    if (this.#isQueryStale) this.#parts = urlService.change(this.#parts.href, "search", `${this.#params}`);
    this.#isQueryStale = false;
    return this.#parts;
  }

  #refreshParams(): void {
    this.#isQueryStale = false;
    if (!this.#params) return;
    attach(this.#params, this.#parts.search, (): void => {
      this.#isQueryStale = true;
    });
  }
}

defineInterface(URL, ["href", "origin", ...SETTABLE.slice(0, -1), "searchParams", "hash"]);
