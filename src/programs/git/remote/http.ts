import { joinBytes } from "../../../fs/content.ts";
import { FIELD_VALUE, type Header, TOKEN } from "../../../http/message.ts";
import { done, type Task } from "../../../worker/syscalls.ts";
import { Input } from "../../archive/streams.ts";
import { HttpExchange, NetworkFailure } from "../../kit/http.ts";
import { encode } from "../../kit/text.ts";
import { fatal, unsupported } from "../failures.ts";
import { ancestry } from "../history/walk.ts";
import type { Repository } from "../repository.ts";
import { hideSecrets, revealSecrets } from "../secrets.ts";
import type { Session } from "../session.ts";
import type { Config } from "../store/config.ts";
import { isId, NO_ID } from "../store/formats.ts";
import { HEADS, isRefName, REMOTES } from "../store/refs.ts";
import { FLUSH, packet, readBands, readPacketLines } from "./packets.ts";
import type { Advertisement, RefUpdate, Transport } from "./transport.ts";

const MAX_HAVES = 256;

/** Version 0 of git's smart HTTP protocol, which needs no header that a browser would have to ask leave for. */
export class HttpTransport implements Transport {
  readonly label: string;
  readonly #git: Session;
  readonly #url: URL;
  #headers: Header[];
  #capabilities: string[] = [];

  /** `address` may hold references to secrets. */
  constructor(git: Session, config: Config, address: string) {
    const { process } = git.tool;
    this.#git = git;
    this.label = hideSecrets(process, address).replace(/^(\w+:\/\/)[^/]*@/, "$1");
    const revealed = revealSecrets(process, address, (value) => encodeURIComponent(value.toWellFormed()));
    if (!URL.canParse(revealed))
      throw fatal(`unable to access '${this.label.replace(/\/\/.*@/, "//")}': the URL is not valid`);
    this.#url = new URL(revealed);
    this.#url.pathname = this.#url.pathname.replace(/\/?$/, "/");
    const plain = this.#url.origin + this.#url.pathname;
    const scoped = config
      .subsections("http", "extraheader")
      .filter(([scope]) => plain.startsWith(scope.replace(/\/?$/, "/")));
    const lines = [...config.all("http.extraHeader"), ...scoped.map(([, line]) => line)];
    this.#headers = lines.slice(lines.lastIndexOf("") + 1).map((line): Header => {
      const [name = "", value = ""] = revealSecrets(process, line).split(/: *(.*)/s);
      if (!TOKEN.test(name) || !value || !FIELD_VALUE.test(value))
        throw fatal("http.extraHeader is not of the form 'Name: value'");
      return [name, value];
    });
  }

  *list(purpose: string): Task<Advertisement> {
    const input = yield* this.#request(`info/refs?service=git-${purpose}`, `git-${purpose}-advertisement`);
    yield* readPacketLines(this.#git, input);
    const refs = new Map<string, string>();
    for (const line of yield* readPacketLines(this.#git, input)) {
      const [record = "", capabilities] = line.split("\0");
      const [id = "", name = ""] = record.split(" ");
      if (capabilities !== undefined) this.#capabilities = capabilities.split(" ");
      if (isId(id) && id !== NO_ID && /^(refs\/|HEAD$)/.test(name) && isRefName(name.replace(/\^\{\}$/, "")))
        refs.set(name, id);
    }
    if (this.#capabilities.includes("object-format=sha256")) throw unsupported("a repository with SHA-256 ids");
    const head = this.#capabilities.map((each) => /^symref=HEAD:(refs\/heads\/.*)/.exec(each)?.[1]).find(Boolean);
    return {
      refs,
      head: head ?? [...refs].find(([name, id]) => name.startsWith(HEADS) && id === refs.get("HEAD"))?.[0],
    };
  }

  *fetch(repo: Repository, wants: readonly string[], depth: number | undefined): Task<void> {
    const tips: string[] = [];
    for (const prefix of [HEADS, REMOTES]) for (const id of (yield* repo.refs.list(prefix)).values()) tips.push(id);
    const haves = new Set([...tips, ...(yield* ancestry(repo, tips, [], MAX_HAVES))]);
    const features = this.#agree("side-band-64k", "ofs-delta", "no-progress");
    const request = [
      wants.map((id, at) => packet(`want ${id}${at === 0 ? ` ${features}` : ""}\n`)),
      [...repo.shallow].map((id) => packet(`shallow ${id}\n`)),
      depth ? packet(`deepen ${depth}\n`) : [],
      FLUSH,
      [...haves].map((id) => packet(`have ${id}\n`)),
      packet("done\n"),
    ];
    const input = yield* this.#request("git-upload-pack", "git-upload-pack-result", encode(request.flat().join("")));
    const [git, shallow] = [this.#git, new Set(repo.shallow)];
    yield* repo.objects.receive(function* (take): Task<void> {
      for (const [verb, id = ""] of (yield* readBands(git, input, take)).map((line) => line.split(" "))) {
        if (verb === "shallow" && isId(id)) shallow.add(id);
        if (verb === "unshallow") shallow.delete(id);
      }
    });
    yield* repo.setShallow(shallow);
  }

  *push(repo: Repository, updates: readonly RefUpdate[], objects: ReadonlySet<string>): Task<Map<string, string>> {
    const [git, features] = [this.#git, this.#agree("side-band-64k", "report-status")];
    const commands = updates.map(({ old, id, name }, at) =>
      packet(`${old} ${id} ${name}${at === 0 ? `\0${features}` : ""}\n`),
    );
    const pieces = [encode([...[...repo.shallow].map((id) => packet(`shallow ${id}\n`)), ...commands, FLUSH].join(""))];
    const keep = (bytes: Uint8Array): Task<void> => {
      git.hold(2 * bytes.length + 100);
      pieces.push(bytes);
      return git.work(bytes.length);
    };
    if (updates.some(({ id }) => id !== NO_ID)) yield* repo.objects.send(objects, keep);
    yield* readBands(
      git,
      yield* this.#request("git-receive-pack", "git-receive-pack-result", joinBytes(pieces.splice(0))),
      keep,
    );
    const report = yield* readPacketLines(git, new Input(() => done(pieces.shift())));
    const refused = updates.filter(({ name }) => !report.includes(`ok ${name}`));
    const reasonFor = (name: string): string | undefined =>
      report.find((line) => line.startsWith(`ng ${name} `))?.slice(`ng ${name} `.length);
    return new Map(refused.map(({ name }) => [name, reasonFor(name) ?? "remote failed to report status"]));
  }

  /** Those of the features that the server has, of which the first is a must. */
  #agree(needed: string, ...welcome: string[]): string {
    if (!this.#capabilities.includes(needed)) throw unsupported(`a server without ${needed}`);
    return [needed, ...welcome.filter((name) => this.#capabilities.includes(name))].join(" ");
  }

  *#request(path: string, answerType: string, body?: Uint8Array): Task<Input> {
    const headers: Header[] = body
      ? [...this.#headers, ["Content-Type", `application/x-${path}-request`]]
      : this.#headers;
    const explained = <Result>(task: Task<Result>): Task<Result> => this.#explained(task);
    yield* this.#git.tool.flush();
    const exchange = yield* explained(
      HttpExchange.follow(this.#git.tool.process, {
        url: new URL(path, this.#url),
        headers,
        ...(body && { method: "POST", body }),
      }),
    );
    const { status, url } = exchange;
    if (status === 401)
      throw fatal(`Authentication failed for '${this.label}': put credentials in the URL or in http.extraHeader`);
    if (status === 404) throw fatal(`repository '${this.label}' not found`);
    if (status !== 200) throw fatal(`unable to access '${this.label}': The requested URL returned error: ${status}`);
    if (!exchange.header("content-type")?.startsWith(`application/x-${answerType}`))
      throw fatal(`'${this.label}' does not speak git's smart HTTP protocol`);
    if (!body) this.#moveTo(url);
    return new Input(() => explained(exchange.read()));
  }

  /** After a redirect, later requests go straight there. Credentials stay with their origin. */
  #moveTo({ origin, pathname }: URL): void {
    if (origin !== this.#url.origin) {
      this.#url.href = origin;
      this.#headers = this.#headers.filter(([name]) => !/^(authorization|cookie)$/i.test(name));
    }
    this.#url.pathname = pathname.replace(/info\/refs$/, "");
  }

  *#explained<Result>(task: Task<Result>): Task<Result> {
    try {
      return yield* task;
    } catch (error) {
      throw error instanceof NetworkFailure ? fatal(`unable to access '${this.label}': ${error.message}`) : error;
    }
  }
}
