import type { AnyFunction } from "../core/validate.ts";
import type { Position } from "../util/call-site.ts";

export interface TestOptions {
  skip?: string | boolean | undefined;
  todo?: string | boolean | undefined;
  only?: boolean;
  timeout?: number;
  concurrency?: number | boolean;
  signal?: AbortSignal;
  plan?: number;
}

export interface Definition {
  kind: "root" | "suite" | "test";
  name: string;
  options: TestOptions;
  body?: AnyFunction | undefined;
  position?: Position | undefined;
}

export type HookKind = "before" | "after" | "beforeEach" | "afterEach";
export type Hook = { body: AnyFunction; options: TestOptions };
