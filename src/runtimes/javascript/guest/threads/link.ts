// A worker is a process. Its link to its parent is one socket, which carries the messages of all ports between them.

import { Buffer } from "node:buffer";
import { notProvided } from "../core/errors.ts";
import { type Deferred, whenReadable, whenWritable } from "../core/event-loop.ts";
import { loadLazy } from "../core/lazy.ts";
import { system } from "../core/system.ts";
import { kindOf } from "../util/types.ts";
import { DefaultDeserializer, deserialize } from "../v8/deserializer.ts";
import { VIEW_CLASSES } from "../v8/format.ts";
import { FrameReader, frameOf } from "../v8/frames.ts";
import { DefaultSerializer, serialize } from "../v8/serializer.ts";
import { ChannelEnd, type Message } from "../web/channel-end.ts";
import { copiers, dataCloneError } from "../web/cloning.ts";
import { awaitsBroadcasts, broadcast, broadcastLinks, MessagePort, portOver, takeEnd } from "../web/messaging.ts";

const CHUNK_BYTES = 65_536;
/** What a host object is, before its fields. */
const VIEW = 0;
const PORT = 1;
const COPY = 2;

/** A port's number, or the name of a notice, and then the contents. */
type Frame = [address: number | string, contents: unknown];

class PortSerializer extends DefaultSerializer {
  readonly ports: MessagePort[] = [];
  readonly #nextId: () => number;
  readonly ids: number[] = [];

  constructor(nextId: () => number) {
    super();
    this.#nextId = nextId;
    this._getDataCloneError = dataCloneError;
    // As a host object, a view is only its own bytes, and loses its place in its buffer.
    this._setTreatArrayBufferViewsAsHostObjects(false);
  }

  override _isHostObject(value: object): boolean {
    if (kindOf(value) === "SharedArrayBuffer") throw notProvided("Sharing memory with a worker");
    if (ArrayBuffer.isView(value)) return value instanceof Buffer || !(kindOf(value) in VIEW_CLASSES);
    return value instanceof MessagePort || value instanceof Blob || copiers.has(value);
  }

  override _writeHostObject(value: object): void {
    const kind = value instanceof MessagePort ? PORT : ArrayBuffer.isView(value) ? VIEW : COPY;
    this.writeUint32(kind);
    if (value instanceof MessagePort) {
      this.ports.push(value);
      this.ids.push(this.#nextId());
      this.writeUint32(this.ids.at(-1) as number);
    } else if (kind === COPY) this.writeValue(loadLazy("threads/copies").takeApart(value));
    else super._writeHostObject(value);
  }
}

class PortDeserializer extends DefaultDeserializer {
  readonly #portFor: (id: number) => MessagePort;

  constructor(bytes: Uint8Array, portFor: (id: number) => MessagePort) {
    super(bytes);
    this.#portFor = portFor;
  }

  override _readHostObject(): object {
    const kind = this.readUint32();
    if (kind === COPY) return loadLazy("threads/copies").putTogether(this.readValue() as never);
    return kind === PORT ? this.#portFor(this.readUint32()) : super._readHostObject();
  }
}

export class Link {
  onNotice: ((name: string, contents: unknown) => void) | undefined;
  onClose: (() => void) | undefined;
  readonly #fd: number;
  readonly #isWorker: boolean;
  readonly #frames = new FrameReader();
  /** Each stands for a port of the other process. */
  readonly #ends = new Map<number, ChannelEnd>();
  #unsent: Uint8Array[] = [];
  #reader: Deferred | undefined;
  #writer: Deferred | undefined;
  #lastId: number;
  #isOpen = true;

  constructor(fd: number, isWorker: boolean) {
    this.#fd = fd;
    this.#isWorker = isWorker;
    // One side numbers ports with odd numbers and the other with even ones.
    this.#lastId = Number(isWorker);
    broadcastLinks.add(this);
    this.#listen();
  }

  /** The ports in it go to the other side. */
  send(...frame: Frame): void {
    const serializer = new PortSerializer(() => {
      this.#lastId += 2;
      return this.#lastId;
    });
    this.#write(frameOf(serialize(frame, serializer)));
    for (const [index, port] of serializer.ports.entries()) this.#adopt(serializer.ids[index] as number, takeEnd(port));
  }

  broadcast(name: string, data: unknown): void {
    this.send("broadcast", [name, data]);
  }

  updateHold(): void {
    if (!this.#reader) return;
    this.#reader.keepsAlive =
      (this.#isWorker && awaitsBroadcasts()) || [...this.#ends.values()].some((end) => end.peer?.isHeld);
  }

  /** Takes in all that has come. */
  poll(): void {
    while (this.#isOpen && system.isReady(this.#fd)) this.read();
  }

  /** Blocks if nothing has come. */
  read(): void {
    const bytes = system.read(this.#fd, CHUNK_BYTES);
    if (bytes.length === 0) this.#close();
    for (const frame of this.#frames.take(bytes)) {
      const [address, contents] = deserialize(frame, new PortDeserializer(frame, (id) => this.#portFor(id))) as Frame;
      if (address === "broadcast") broadcast(...(contents as [string, unknown]), this);
      else if (typeof address === "string") this.onNotice?.(address, contents);
      else this.#ends.get(address)?.send(contents as Message | null);
      if (contents === null) this.#forget(address as number);
    }
  }

  #portFor(id: number): MessagePort {
    const [near, far] = ChannelEnd.pair();
    this.#adopt(id, far);
    return portOver(near);
  }

  #adopt(id: number, end: ChannelEnd): void {
    this.#ends.set(id, end);
    end.bridge = this;
    end.onArrival = (): void => {
      for (const message of end.inbox.splice(0)) {
        this.send(id, message);
        if (!message) this.#forget(id);
      }
    };
    end.onArrival();
    this.updateHold();
  }

  #forget(id: number): void {
    this.#ends.delete(id);
    this.updateHold();
  }

  #listen(): void {
    this.#reader = whenReadable(this.#fd, () => {
      this.#listen();
      this.read();
    });
    this.updateHold();
  }

  /** A worker waits for room, so that nothing is lost if it then exits. Its parent must not, or both might wait. */
  #write(bytes: Uint8Array): void {
    if (!this.#isOpen) return;
    if (this.#isWorker) system.write(this.#fd, bytes);
    else if (this.#unsent.push(bytes) === 1) this.#flush();
  }

  #flush(): void {
    for (let bytes = this.#unsent[0]; bytes; bytes = this.#unsent[0]) {
      const written = system.writeSome(this.#fd, bytes);
      if (written < 0) this.#unsent = [];
      else if (written === bytes.length) this.#unsent.shift();
      else {
        this.#unsent[0] = bytes.subarray(written);
        this.#writer = whenWritable(this.#fd, () => this.#flush());
        this.#writer.keepsAlive = false;
        return;
      }
    }
  }

  #close(): void {
    this.#isOpen = false;
    for (const watcher of [this.#reader, this.#writer]) if (watcher) watcher.run = undefined;
    system.close(this.#fd);
    broadcastLinks.delete(this);
    for (const end of this.#ends.values()) end.send(null);
    this.#ends.clear();
    this.onClose?.();
  }
}
