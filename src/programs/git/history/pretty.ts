import { hexToBytes } from "@noble/hashes/utils.js";
import type { Task } from "../../../worker/syscalls.ts";
import type { Options } from "../../kit/options.ts";
import { decode } from "../../kit/text.ts";
import { formatTime } from "../../time/format.ts";
import { fixedZone, readOffset } from "../../time/zone.ts";
import { plural } from "../arguments.ts";
import { fatal, unsupported } from "../failures.ts";
import { readDate } from "../identity.ts";
import type { Repository } from "../repository.ts";
import type { Session } from "../session.ts";
import { type Commit, type Person, splitMessage, subjectOf } from "../store/formats.ts";
import { shortRef, TAGS } from "../store/refs.ts";
import { peel } from "../store/trees.ts";

const DATE_FORMATS: Readonly<Record<string, string>> = {
  default: "%a %b %-d %H:%M:%S %Y %z",
  short: "%F",
  iso: "%F %T %z",
  iso8601: "%F %T %z",
  "iso-strict": "%FT%T%:z",
  "iso8601-strict": "%FT%T%:z",
  rfc: "%a, %-d %b %Y %T %z",
  rfc2822: "%a, %-d %b %Y %T %z",
  unix: "%s",
  raw: "%s %z",
};
const DATE_LETTERS: Readonly<Record<string, string>> = {
  D: "rfc",
  r: "relative",
  t: "unix",
  i: "iso",
  I: "iso-strict",
  s: "short",
};
const LAYOUTS = ["oneline", "short", "medium", "full", "fuller"];
const PLACEHOLDER = /%(x[\da-f]{2}|[ac].|C\([\w ,]*\)|C(?:red|green|blue|reset)|.)/gs;

export const PRETTY_OPTIONS = "oneline pretty=? format= date= abbrev-commit no-abbrev-commit decorate=? no-decorate";

function spellAge(seconds: number): string {
  if (seconds < 0) return "in the future";
  let count = seconds;
  for (const [unit, limit, size] of [
    ["second", 90, 60],
    ["minute", 90, 60],
    ["hour", 36, 24],
  ] as const) {
    if (count < limit) return `${plural(count, unit)} ago`;
    count = Math.round(count / size);
  }
  if (count < 14) return `${plural(count, "day")} ago`;
  if (count < 365)
    return `${count < 70 ? plural(Math.round(count / 7), "week") : plural(Math.round(count / 30), "month")} ago`;
  const months = Math.round((count * 12) / 365);
  if (count >= 1825) return `${plural(Math.round(count / 365), "year")} ago`;
  return `${plural(Math.floor(months / 12), "year")}${months % 12 ? `, ${plural(months % 12, "month")}` : ""} ago`;
}

export function spellDate(git: Session, { seconds, zone }: Person, style = "default"): string {
  if (style === "relative") return spellAge(readDate(git, undefined).seconds - seconds);
  const format = style.startsWith("format:")
    ? style.slice("format:".length)
    : Object.hasOwn(DATE_FORMATS, style) && DATE_FORMATS[style];
  if (!format) throw fatal(`unknown date format ${style}`);
  return formatTime(format, { ms: 1000 * seconds }, fixedZone("", readOffset(zone)));
}

export const spellName = ({ name, email }: Person): string => `${name} <${email}>`;

function expandTabs(line: string): string {
  return line.split("\t").reduce((text, piece) => text + " ".repeat(8 - (text.length % 8)) + piece);
}

/** Describes commits as `--pretty` asks. */
export class Pretty {
  /** One of the named layouts, or undefined for a format string. */
  readonly layout: string | undefined;
  /** False if newlines go between commits, not after each. */
  readonly isTerminated: boolean;
  readonly format: string;
  readonly #repo: Repository;
  readonly #options: Options;
  #names: Map<string, string[]> | undefined;

  constructor(repo: Repository, options: Options) {
    this.#repo = repo;
    this.#options = options;
    const key = options.last("oneline", "pretty", "format");
    const given =
      key === "oneline"
        ? key
        : key === "pretty" || !key
          ? options.get("pretty") || "medium"
          : (options.get(key) as string);
    this.layout = LAYOUTS.find((name) => name === given);
    this.isTerminated = this.layout ? given === "oneline" : !given.startsWith("format:");
    this.format = given.replace(/^t?format:/, "");
    if (!this.layout && given && !/%|^t?format:/.test(given)) throw fatal(`invalid --pretty format: ${given}`);
    if (!["", "short", "no", "auto"].includes(options.get("decorate") ?? ""))
      throw unsupported(`--decorate=${options.get("decorate")}`);
  }

  /** Without a newline at its end. */
  *describe(commit: Commit): Task<string> {
    const [repo, options, { layout }] = [this.#repo, this.#options, this];
    const isDecorated =
      options.last("decorate", "no-decorate") === "decorate" && ["", "short"].includes(options.get("decorate") ?? "");
    const names = isDecorated || /%[dD]/.test(this.format) ? yield* this.#namesOf(commit.id) : "";
    repo.git.tool.ensureRoom((1 + this.format.length) * (commit.message.length + 200));
    yield* repo.git.work(3000 + 200 * this.format.length + 5 * commit.message.length);
    if (!layout) return this.format.replace(PLACEHOLDER, (_, code: string) => this.#expand(code, commit, names));
    const isShort = options.has("oneline", "abbrev-commit") && !options.has("no-abbrev-commit");
    const title = (isShort ? repo.short(commit.id) : commit.id) + (names && ` (${names})`);
    if (layout === "oneline") return `${title} ${subjectOf(commit)}`;
    const { author, committer, parents, message } = commit;
    const dateOf = (person: Person): string => spellDate(repo.git, person, options.get("date"));
    const lines = [`commit ${title}`];
    if (parents.length > 1) lines.push(`Merge: ${parents.map((id) => repo.short(id)).join(" ")}`);
    if (layout === "fuller")
      lines.push(
        `Author:     ${spellName(author)}`,
        `AuthorDate: ${dateOf(author)}`,
        `Commit:     ${spellName(committer)}`,
        `CommitDate: ${dateOf(committer)}`,
      );
    else lines.push(`Author: ${spellName(author)}`);
    if (layout === "medium") lines.push(`Date:   ${dateOf(author)}`);
    if (layout === "full") lines.push(`Commit: ${spellName(committer)}`);
    const text = (layout === "short" ? (message.split("\n\n")[0] as string) : message).trimEnd();
    return [
      ...lines,
      ...(text ? ["", ...text.split("\n").map((line) => `    ${expandTabs(line.trimEnd())}`)] : []),
    ].join("\n");
  }

  #expand(code: string, commit: Commit, names: string): string {
    const repo = this.#repo;
    if (/^x../.test(code)) return decode(hexToBytes(code.slice(1)));
    if (/^C./.test(code) && !code.includes("always")) return "";
    if (/^[ac]./.test(code)) {
      const [person, letter = ""] = [code[0] === "a" ? commit.author : commit.committer, code[1]];
      if ("nNeE".includes(letter)) return "nN".includes(letter) ? person.name : person.email;
      if (letter === "d" || DATE_LETTERS[letter])
        return spellDate(repo.git, person, DATE_LETTERS[letter] ?? this.#options.get("date"));
    }
    const ids = { h: [commit.id], t: [commit.tree], p: commit.parents }[code.toLowerCase()];
    if (ids) return ids.map((id) => (code < "a" ? id : repo.short(id))).join(" ");
    const [s, b] = splitMessage(commit.message);
    const text = { s, b, B: commit.message, d: names && ` (${names})`, D: names, n: "\n", "%": "%" }[code];
    if (text === undefined) throw unsupported(`the placeholder %${code}`);
    return text;
  }

  *#namesOf(id: string): Task<string> {
    const repo = this.#repo;
    if (!this.#names) {
      const [names, current] = [new Map<string, string[]>(), repo.refs.follow("HEAD")];
      const add = (target: string, name: string): unknown => names.set(target, [name, ...(names.get(target) ?? [])]);
      for (const [name, target] of yield* repo.refs.list()) {
        if (name.startsWith(TAGS)) add(yield* peel(repo, target), `tag: ${shortRef(name)}`);
        else if (name !== current) add(target, name === "refs/stash" ? name : shortRef(name));
      }
      if (repo.head) add(repo.head, repo.branch ? `HEAD -> ${repo.branch}` : "HEAD");
      this.#names = names;
    }
    return this.#names.get(id)?.join(", ") ?? "";
  }
}
