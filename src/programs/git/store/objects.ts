import { sha1 } from "@noble/hashes/legacy.js";
import type { Content } from "../../../fs/content.ts";
import { joinBytes } from "../../../fs/content.ts";
import { attempt } from "../../../fs/errno.ts";
import { O_APPEND } from "../../../fs/open-flags.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { decode } from "../../kit/text.ts";
import { fatal } from "../failures.ts";
import type { Session } from "../session.ts";
import { blobIdOf, Codec, digestOf, framed, piecesOf } from "./codec.ts";
import { EMPTY_TREE, type GitObject, ID_BYTES, isId, type ObjectType } from "./formats.ts";
import { indexPack, PackIndex, PackReader, packHead, recordHead } from "./pack.ts";

/** Loose objects and packs. What is read counts as memory until the enclosing scope ends. */
export class ObjectStore {
  readonly #git: Session;
  readonly #folder: string;
  readonly #codec: Codec;
  #packs: [PackIndex, PackReader][] | undefined;

  constructor(git: Session, folder: string) {
    this.#git = git;
    this.#folder = folder;
    this.#codec = new Codec(git);
  }

  has(id: string): boolean {
    return this.#git.inodeAt(this.#pathOf(id)) !== undefined || this.#openPacks().some(([index]) => index.offsetOf(id));
  }

  startingWith(prefix: string): string[] {
    const loose = this.#git.namesIn(`${this.#folder}/${prefix.slice(0, 2)}`).map((name) => prefix.slice(0, 2) + name);
    const packed = this.#openPacks().flatMap(([index]) => index.startingWith(prefix));
    return [...new Set([...loose.filter((id) => isId(id) && id.startsWith(prefix)), ...packed])];
  }

  abbreviate(id: string, least = 7): string {
    let length = least;
    while (length < id.length && this.startingWith(id.slice(0, length)).length > 1) length++;
    return id.slice(0, length);
  }

  *read(id: string): Task<GitObject> {
    for (const [index, reader] of this.#openPacks()) {
      const offset = index.offsetOf(id);
      if (offset) return yield* reader.read(offset);
    }
    const content = this.#git.contentOf(this.#pathOf(id));
    if (!content && id === EMPTY_TREE) return { type: "tree", body: new Uint8Array(0) };
    if (!content) throw fatal(`bad object ${id}`);
    const [start] = yield* this.#codec.inflate(content, 0, 32, true);
    const [head, type, size] = /^(commit|tree|blob|tag) (\d+)\0/.exec(decode(start)) ?? [];
    if (!head) throw fatal(`loose object ${id} is corrupt`);
    const [bytes] = yield* this.#codec.inflate(content, 0, head.length + Number(size));
    return { type: type as ObjectType, body: bytes.subarray(head.length) };
  }

  *bodyOf(id: string, wanted: ObjectType): Task<Uint8Array> {
    const { type, body } = yield* this.read(id);
    if (type !== wanted) throw fatal(`object ${id} is a ${type}, not a ${wanted}`);
    return body;
  }

  *write(type: ObjectType, body: Uint8Array | Content): Task<string> {
    const id = yield* body instanceof Uint8Array ? digestOf(this.#git, framed(type, body)) : blobIdOf(this.#git, body);
    if (!this.has(id)) yield* this.#git.scoped(this.#writeLoose(id, framed(type, body)));
    return id;
  }

  /** Takes in a pack, of which `fill` gives the pieces. One that is cut short or damaged leaves nothing behind. */
  *receive(fill: (take: (bytes: Uint8Array) => Task<void>) => Task<void>): Task<void> {
    const git = this.#git;
    const draft = `${this.#folder}/pack/tmp_pack_${git.tool.process.pid}`;
    try {
      yield* git.write(draft, new Uint8Array(0));
      yield* fill((bytes) => git.write(draft, bytes, O_APPEND));
      const [name, index] = yield* git.scoped(indexPack(git, this.#codec, git.files.contentOf(draft)));
      if (git.files.stat(draft).size === packHead(0).length + ID_BYTES) return;
      git.files.rename(draft, `${this.#folder}/pack/pack-${name}.pack`);
      yield* git.replace(`${this.#folder}/pack/pack-${name}.idx`, index);
      for (const [, reader] of this.#packs ?? []) reader.forget();
      this.#packs = undefined;
    } finally {
      attempt(() => git.files.unlink(draft));
    }
  }

  /** Gives a pack of these objects, without deltas, a piece at a time. */
  *send(ids: ReadonlySet<string>, take: (bytes: Uint8Array) => Task<void>): Task<void> {
    const hash = sha1.create().update(packHead(ids.size));
    yield* take(packHead(ids.size));
    for (const id of ids) {
      for (const piece of yield* this.#git.scoped(this.#record(id))) {
        hash.update(piece);
        yield* this.#git.work(8 * piece.length);
        yield* take(piece);
      }
    }
    yield* take(hash.digest());
  }

  *#record(id: string): Task<Uint8Array[]> {
    const object = yield* this.read(id);
    return [recordHead(object), ...(yield* this.#codec.deflate(piecesOf(object.body, 0, object.body.length)))];
  }

  *#writeLoose(id: string, pieces: Iterable<Uint8Array>): Task<void> {
    yield* this.#git.replace(this.#pathOf(id), joinBytes(yield* this.#codec.deflate(pieces)));
  }

  #pathOf(id: string): string {
    return `${this.#folder}/${id.slice(0, 2)}/${id.slice(2)}`;
  }

  #openPacks(): [PackIndex, PackReader][] {
    const git = this.#git;
    this.#packs ??= git.namesIn(`${this.#folder}/pack`).flatMap((name): [PackIndex, PackReader][] => {
      const path = `${this.#folder}/pack/${name}`;
      const content = name.endsWith(".idx") && git.contentOf(path.replace(/idx$/, "pack"));
      if (!content) return [];
      git.tool.spend(git.tool.claim(git.files.stat(path).size));
      const index = new PackIndex(git.files.readFile(path));
      return [[index, new PackReader(git, this.#codec, content, (id) => index.offsetOf(id))]];
    });
    git.tool.spend(5000 * this.#packs.length);
    return this.#packs;
  }
}
