import { sha1 } from "@noble/hashes/legacy.js";
import { type Header, TOKEN, valuesOf } from "../http/message.ts";
import { open, page, serverUrl } from "./link.ts";
import type { Reply } from "./protocol.ts";
import { Emitter } from "./requests.ts";
import { encodeFrame, FrameReader, type Message, Opcode } from "./websocket-frames.ts";

const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 } as const;
const HANDSHAKE_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
const NORMAL = 1000;
const NO_STATUS = 1005;
const ABNORMAL = 1006;
const LONGEST_REASON = 123;
/** For a server that never answers a close. */
const CLOSE_WAIT_MS = 2000;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const base64 = (bytes: Uint8Array): string => btoa(String.fromCharCode(...bytes));

/** `WebSocket`, to the previewed port, over a connection that the embedder holds. */
export class PreviewWebSocket extends Emitter {
  readyState: number = STATES.CONNECTING;
  binaryType: BinaryType = "blob";
  bufferedAmount = 0;
  protocol = "";
  readonly extensions = "";
  readonly url: string;
  onopen = null;
  onmessage = null;
  onerror = null;
  onclose = null;
  #port: MessagePort | undefined;
  /** A blob takes a while to read, and what is sent after it must wait. */
  #sending: Promise<void> = Promise.resolve();
  readonly #frames = new FrameReader();

  constructor(address: string | URL, offered: string | string[] = []) {
    super();
    const protocols = [offered].flat();
    const url = URL.canParse(address, page.url) ? new URL(address, page.url).href : "";
    if (!/^(ws|http)s?:[^#]*$/.test(url))
      throw new DOMException(`${address} is no address of a WebSocket.`, "SyntaxError");
    if (protocols.some((name, index) => !TOKEN.test(name) || protocols.indexOf(name) !== index))
      throw new DOMException("A subprotocol is invalid, or is given twice.", "SyntaxError");
    this.url = url.replace(/^http/, "ws");
    const target = serverUrl(url.replace(/^ws/, "http"));
    if (target) this.#connect(target, protocols);
    else setTimeout(() => this.#fail("a preview can reach only its own server"));
  }

  send(data: string | Blob | BufferSource): void {
    if (this.readyState === STATES.CONNECTING) throw new DOMException("It is still connecting.", "InvalidStateError");
    if (this.readyState !== STATES.OPEN) return;
    const isBinary = data instanceof Blob || data instanceof ArrayBuffer || ArrayBuffer.isView(data);
    const view = ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : undefined;
    const bytes = data instanceof ArrayBuffer ? new Uint8Array(data) : view;
    const content = data instanceof Blob ? data : (bytes?.slice() ?? encoder.encode(String(data)));
    this.#send(isBinary ? Opcode.binary : Opcode.text, content);
  }

  close(code?: number, reason = ""): void {
    if (code !== undefined && code !== NORMAL && !(code >= 3000 && code <= 4999))
      throw new DOMException("The code must be 1000, or from 3000 to 4999.", "InvalidAccessError");
    const text = encoder.encode(reason);
    if (text.length > LONGEST_REASON) throw new DOMException("The reason is over 123 bytes.", "SyntaxError");
    if (this.readyState >= STATES.CLOSING) return;
    const isOpen = this.readyState === STATES.OPEN;
    const status = code ?? (reason ? NORMAL : undefined);
    this.readyState = STATES.CLOSING;
    if (isOpen) this.#send(Opcode.close, Uint8Array.from(status ? [status >> 8, status & 0xff, ...text] : []));
    else this.#hangUp();
    setTimeout(() => this.#fail("it was closed before the server answered"), isOpen ? CLOSE_WAIT_MS : 0);
  }

  #connect(url: URL, protocols: readonly string[]): void {
    const key = base64(crypto.getRandomValues(new Uint8Array(16)));
    const headers: Header[] = [
      ["origin", page.url.origin],
      ["sec-websocket-key", key],
      ["sec-websocket-version", "13"],
    ];
    if (protocols.length > 0) headers.push(["sec-websocket-protocol", protocols.join(", ")]);
    const port = open({ url: url.href, method: "GET", headers, redirect: "manual", upgrade: "websocket" });
    this.#port = port;
    port.onmessage = ({ data: reply }: MessageEvent<Reply>): void => {
      try {
        if ("failure" in reply) throw new Error(reply.failure);
        if ("status" in reply) this.#accept(reply.status, reply.headers, key, protocols);
        else if (!reply.data) this.#end(ABNORMAL, "");
        else for (const message of this.#frames.push(reply.data)) this.#receive(message);
        this.#port?.postMessage("more");
      } catch (error) {
        this.#fail((error as Error).message);
      }
    };
  }

  #accept(status: number, headers: readonly Header[], key: string, protocols: readonly string[]): void {
    const [protocol = ""] = valuesOf(headers, "sec-websocket-protocol");
    if (status !== 101) throw new Error(`the server answered with the status ${status}`);
    if (valuesOf(headers, "sec-websocket-accept")[0] !== base64(sha1(encoder.encode(key + HANDSHAKE_GUID))))
      throw new Error("the server's Sec-WebSocket-Accept is wrong");
    if (protocol && !protocols.includes(protocol))
      throw new Error("the server chose a subprotocol that was not offered");
    this.protocol = protocol;
    this.readyState = STATES.OPEN;
    this.emit(new Event("open"));
  }

  #receive({ opcode, data }: Message): void {
    if (opcode === Opcode.close) {
      const [high, low = 0] = data;
      const reason = decoder.decode(data.subarray(2));
      if (this.readyState === STATES.OPEN) this.#send(Opcode.close, data.slice(0, 2));
      this.#end(high === undefined ? NO_STATUS : (high << 8) | low, reason);
    }
    if (this.readyState !== STATES.OPEN || opcode === Opcode.pong) return;
    if (opcode === Opcode.ping) this.#send(Opcode.pong, data);
    else {
      const binary = (): unknown => (this.binaryType === "arraybuffer" ? data.buffer : new Blob([data]));
      const init = { data: opcode === Opcode.text ? decoder.decode(data) : binary(), origin: new URL(this.url).origin };
      this.emit(new MessageEvent("message", init));
    }
  }

  #send(opcode: number, content: Uint8Array<ArrayBuffer> | Blob): void {
    const port = this.#port;
    const size = content instanceof Blob ? content.size : content.length;
    this.bufferedAmount += size;
    this.#sending = this.#sending.then(async () => {
      const data = content instanceof Blob ? new Uint8Array(await content.arrayBuffer()) : content;
      port?.postMessage(encodeFrame({ opcode, data }));
      this.bufferedAmount -= size;
    });
  }

  #fail(why: string): void {
    if (this.readyState === STATES.CLOSED) return;
    console.warn(`The WebSocket to ${this.url} failed: ${why}`);
    this.readyState = STATES.CLOSING;
    this.emit(new Event("error"));
    this.#end(ABNORMAL, "");
  }

  #end(code: number, reason: string): void {
    if (this.readyState === STATES.CLOSED) return;
    this.readyState = STATES.CLOSED;
    this.#hangUp(code === ABNORMAL ? 0 : CLOSE_WAIT_MS);
    this.emit(new CloseEvent("close", { code, reason, wasClean: code !== ABNORMAL }));
  }

  /** The delay lets our last frame reach the server. */
  #hangUp(delayMs = 0): void {
    const port = this.#port;
    this.#port = undefined;
    if (port) port.onmessage = null;
    setTimeout(() => port?.postMessage("cancel"), delayMs);
  }
}

Object.assign(PreviewWebSocket, STATES);
Object.assign(PreviewWebSocket.prototype, STATES);
