import { normalizeName } from "../../protocol/python-packages.ts";
import { Failure } from "../kit/messages.ts";
import { meets, PYTHON, parseVersion } from "./version.ts";

/** A requirement of PEP 508. */
export interface Requirement {
  readonly text: string;
  readonly name: string;
  readonly extras: readonly string[];
  readonly specifier: string;
  readonly marker: string;
}

const MAX_LENGTH = 2000;

export const normalize: (name: string) => string = normalizeName;

const VARIABLES = new Map(
  Object.entries({
    implementation_name: "cpython",
    implementation_version: PYTHON,
    os_name: "posix",
    platform_machine: "wasm32",
    platform_python_implementation: "CPython",
    platform_release: "",
    platform_system: "Emscripten",
    platform_version: "",
    python_full_version: PYTHON,
    python_version: "3.14",
    sys_platform: "emscripten",
  }),
);

/** PEP 345's spellings, which old releases still have. */
const variableNamed = (name: string): string | undefined =>
  VARIABLES.get(name === "python_implementation" ? "platform_python_implementation" : name.replace(".", "_"));

export function parseRequirement(text: string): Requirement {
  const [head = "", ...marker] = text.split(";");
  const pattern = /^([a-z\d][\w.-]*) ?(?:\[([\w., -]*)\])? ?\(? ?([<>=!~][^()@]*)?\)?$/i;
  const match = text.length < MAX_LENGTH && pattern.exec(head.trim().replace(/\s+/g, " "));
  if (!match) throw new Failure(`Invalid or unsupported requirement: '${text.replace(/\/\/[^/]*@/, "//")}'`);
  const [, name = "", extras = "", specifier = ""] = match;
  const named = (extras.match(/[^ ,]+/g) ?? []).map(normalize);
  return { text: head.trim(), name: normalize(name), extras: named, specifier, marker: marker.join(";").trim() };
}

/** Whether a marker is true here, with the given extra asked for. */
export function holds(marker: string, extra: string): boolean {
  const tokens: string[] = marker.match(/"[^"]*"|'[^']*'|[\w.]+|[<>=!~]+|\S/g) ?? [];
  const invalid = (): never => {
    throw new Failure(`Invalid marker: '${marker}'`);
  };
  const take = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;
  const valueFor = (token = ""): string =>
    /^["']./.test(token) ? token.slice(1, -1) : token === "extra" ? extra : (variableNamed(token) ?? invalid());
  function comparison(): boolean {
    if (take("(")) {
      const value = either();
      return take(")") ? value : invalid();
    }
    const [first, isNegated, operator = "", second] = [tokens.shift(), take("not"), tokens.shift(), tokens.shift()];
    const isExtra = first === "extra" || second === "extra";
    const [left = "", right = ""] = [first, second].map(valueFor).map((text) => (isExtra ? normalize(text) : text));
    if (operator === "in") return right.includes(left) !== isNegated;
    if (isNegated || !/^(~=|===?|!=|<=?|>=?)$/.test(operator)) invalid();
    const version = parseVersion(left);
    if (version && parseVersion(right.replace(/\.\*$/, ""))) return meets(version, operator + right);
    if (operator === "!=") return left !== right;
    return operator.includes(left === right ? "=" : left < right ? "<" : ">");
  }
  function both(): boolean {
    let value = comparison();
    while (take("and")) value = comparison() && value;
    return value;
  }
  function either(): boolean {
    let value = both();
    while (take("or")) value = both() || value;
    return value;
  }
  const value = tokens.length === 0 || either();
  return tokens.length === 0 ? value : invalid();
}
