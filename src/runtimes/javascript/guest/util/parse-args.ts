import { invalidArgType, invalidArgValue, nodeError } from "../core/errors.ts";
import { validateObject, validateString } from "../core/validate.ts";
import { validateArray, validateBoolean } from "./validate.ts";

interface OptionSpec {
  type: "string" | "boolean";
  short?: string;
  multiple?: boolean;
  default?: unknown;
}

type Specs = Map<string, OptionSpec>;

interface OptionToken {
  kind: "option";
  name: string;
  rawName: string;
  index: number;
  value: string | undefined;
  inlineValue: boolean | undefined;
}

type Token =
  OptionToken | { kind: "positional"; index: number; value: string } | { kind: "option-terminator"; index: number };

interface Config {
  args?: string[];
  options?: Record<string, OptionSpec>;
  strict?: boolean;
  allowPositionals?: boolean;
  allowNegative?: boolean;
  tokens?: boolean;
}

const refusal = (code: string, message: string): Error => nodeError(TypeError, `ERR_PARSE_ARGS_${code}`, message);
const looksLikeOption = (arg: string): boolean => arg.length > 1 && arg.startsWith("-");

function validateSpec(name: string, spec: OptionSpec): void {
  const path = `options.${name}`;
  validateObject(spec, path);
  if (spec.type !== "string" && spec.type !== "boolean")
    throw invalidArgType(`${path}.type`, "('string|boolean')", spec.type);
  if (Object.hasOwn(spec, "short")) {
    validateString(spec.short, `${path}.short`);
    if (spec.short.length !== 1) throw invalidArgValue(`${path}.short`, spec.short, "must be a single character");
  }
  if (Object.hasOwn(spec, "multiple")) validateBoolean(spec.multiple, `${path}.multiple`);
  if (spec.default === undefined) return;
  const validate: (value: unknown, name: string) => void = spec.type === "string" ? validateString : validateBoolean;
  if (!spec.multiple) {
    validate(spec.default, `${path}.default`);
    return;
  }
  validateArray(spec.default, `${path}.default`);
  for (const [index, item] of spec.default.entries()) validate(item, `${path}.default[${index}]`);
}

function tokenize(args: string[], specs: Specs): Token[] {
  const tokens: Token[] = [];
  const takesValue = (name: string): boolean => specs.get(name)?.type === "string";
  const longName = (letter: string): string =>
    [...specs.keys()].find((name: string): boolean => specs.get(name)?.short === letter) ?? letter;
  let isPastOptions = false;
  let next = 0;
  const addOption = (name: string, rawName: string, index: number, inline?: string): void => {
    const value = inline ?? (takesValue(name) ? args[next++] : undefined);
    const inlineValue = value === undefined ? undefined : inline !== undefined;
    tokens.push({ kind: "option", name, rawName, index, value, inlineValue });
  };
  while (next < args.length) {
    const index = next++;
    const arg = args[index] as string;
    if (isPastOptions || !looksLikeOption(arg)) {
      tokens.push({ kind: "positional", index, value: arg });
    } else if (arg === "--") {
      tokens.push({ kind: "option-terminator", index });
      isPastOptions = true;
    } else if (arg.startsWith("--")) {
      const equals = arg.includes("=", 3) ? arg.indexOf("=") : arg.length;
      addOption(
        arg.slice(2, equals),
        arg.slice(0, equals),
        index,
        equals < arg.length ? arg.slice(equals + 1) : undefined,
      );
    } else {
      for (let at = 1; at < arg.length; at++) {
        const name = longName(arg.charAt(at));
        addOption(name, `-${arg.charAt(at)}`, index, (takesValue(name) && arg.slice(at + 1)) || undefined);
        if (takesValue(name)) break;
      }
    }
  }
  return tokens;
}

function checkUsage(token: OptionToken, name: string, spec: OptionSpec | undefined, allowPositionals: boolean): void {
  const { rawName, value } = token;
  if (!spec || (name !== token.name && spec.type !== "boolean")) {
    const hint = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- ${JSON.stringify(rawName)}`;
    throw refusal("UNKNOWN_OPTION", `Unknown option '${rawName}'${allowPositionals ? hint : ""}`);
  }
  const label = `${spec.short ? `-${spec.short}, ` : ""}--${name}`;
  if (spec.type === "string" && value === undefined) {
    throw refusal("INVALID_OPTION_VALUE", `Option '${label} <value>' argument missing`);
  }
  if (spec.type === "boolean" && value !== undefined) {
    throw refusal("INVALID_OPTION_VALUE", `Option '${label}' does not take an argument`);
  }
  if (token.inlineValue || !looksLikeOption(value ?? "")) return;
  const example = `'--${name}=-XYZ'${rawName.startsWith("--") ? "" : ` or '${rawName}-XYZ'`}`;
  const lines = [
    `Option '${rawName}' argument is ambiguous.`,
    `Did you forget to specify the option argument for '${rawName}'?`,
    `To specify an option argument starting with a dash use ${example}.`,
  ];
  throw refusal("INVALID_OPTION_VALUE", lines.join("\n"));
}

function programArguments(): string[] {
  const isInline = process.execArgv.some((arg: string): boolean => /^(?:-e|-p|-pe|--eval|--print)(?:=|$)/.test(arg));
  return process.argv.slice(isInline ? 1 : 2);
}

export function parseArgs(config: Config = {}): object {
  const {
    args = programArguments(),
    options = {},
    strict = true,
    allowNegative = false,
    tokens: withTokens = false,
  } = config;
  const { allowPositionals = !strict } = config;
  validateArray(args, "args");
  for (const [name, flag] of Object.entries({ strict, allowPositionals, tokens: withTokens, allowNegative })) {
    validateBoolean(flag, name);
  }
  validateObject(options, "options");
  const specs: Specs = new Map(Object.entries(options));
  for (const [name, spec] of specs) validateSpec(name, spec);

  const tokens = tokenize(args, specs);
  const values: Record<string, unknown> = Object.create(null);
  const positionals: string[] = [];
  for (const token of tokens) {
    if (token.kind === "positional") {
      const message = `Unexpected argument '${token.value}'. This command does not take positional arguments`;
      if (!allowPositionals) throw refusal("UNEXPECTED_POSITIONAL", message);
      positionals.push(token.value);
    } else if (token.kind === "option") {
      const isNegated = allowNegative && token.name.startsWith("no-") && token.value === undefined;
      const name = isNegated ? token.name.slice(3) : token.name;
      const declared = specs.has(token.name) ? token.name : name;
      if (strict) checkUsage(token, declared, specs.get(declared), allowPositionals);
      token.name = name;
      const value = token.value ?? !isNegated;
      if (name !== "__proto__") values[name] = specs.get(name)?.multiple ? [values[name] ?? [], value].flat() : value;
    }
  }
  for (const [name, spec] of specs) if (spec.default !== undefined) values[name] ??= spec.default;
  return withTokens ? { values, positionals, tokens } : { values, positionals };
}
