import * as z from "zod/mini";
import en from "zod/v4/locales/en.js";
import { invalid } from "../option-checks.ts";
import type { Tool, ToolContext, ToolError, ToolOptions } from "./types.ts";

export interface Definition<Shape extends z.core.$ZodShape, Output> {
  readonly name: string;
  readonly description: string;
  readonly input: Shape;
  perform(input: z.output<z.ZodMiniObject<Shape>>, context: ToolContext): Promise<Output | ToolError>;
}

const DEFAULT_CAP = 16_000;
const DEFAULT_IMAGES = 4;
const SMALLEST_CAP = 200;
const MAX_ERROR_CHARACTERS = 1000;

export const described = <Schema extends z.ZodMiniType>(schema: Schema, text: string): Schema =>
  schema.check(z.describe(text));
export const text = (description: string): z.ZodMiniString<string> => described(z.string(), description);

/** Checks the options that all tools share. */
export function capOf({ approve, maxOutputCharacters = DEFAULT_CAP }: ToolOptions): number {
  if (approve !== undefined && typeof approve !== "function") throw invalid("approve", "a function");
  if (!(maxOutputCharacters >= SMALLEST_CAP)) throw invalid("maxOutputCharacters", `at least ${SMALLEST_CAP}`);
  return maxOutputCharacters;
}

export function maxImagesOf({ maxImages = DEFAULT_IMAGES }: ToolOptions): number {
  if (!Number.isInteger(maxImages) || maxImages < 0) throw invalid("maxImages", "a whole number, at least 0");
  return maxImages;
}

export const refusal = (error: string): ToolError => ({ error: error.slice(0, MAX_ERROR_CHARACTERS) });

/** Models write null for an argument that they mean to leave out. */
function withoutNulls(input: unknown): unknown {
  if (typeof input !== "object" || Array.isArray(input)) return input ?? {};
  return Object.fromEntries(Object.entries(input ?? {}).filter(([, value]) => value !== null));
}

export function defineTool<Shape extends z.core.$ZodShape, Output extends object>(
  { name, description, input: shape, perform }: Definition<Shape, Output>,
  { approve }: ToolOptions,
): Tool<Output> {
  const schema = z.strictObject(shape);
  const { $schema: _version, required = [], ...rest } = z.toJSONSchema(schema, { io: "input" });
  const usage = Object.keys(shape).map((field) => (required.includes(field) ? field : `${field}?`));
  return {
    name,
    description,
    inputSchema: JSON.parse(JSON.stringify({ ...rest, required })),
    async execute(input: unknown, context: ToolContext = {}): Promise<Output | ToolError> {
      const parsed = schema.safeParse(withoutNulls(input), { error: en().localeError });
      if (!parsed.success) {
        const problems = parsed.error.issues.map(({ path, message }) => [...path, message].join(": "));
        return refusal(`${name} takes { ${usage.join(", ")} }. ${problems.join(". ")}.`);
      }
      const answer = approve ? await approve({ tool: name, input: { ...parsed.data } }) : true;
      if (answer !== true) return refusal(`This call was not approved${answer ? `: ${answer}` : "."}`);
      const signal = context.signal ?? context.abortSignal;
      if (signal?.aborted) return refusal("This call was cancelled before it began.");
      return perform(parsed.data, { signal, onOutput: context.onOutput });
    },
  };
}
