import { EngineExhausted, OutOfMemory } from "./failures.ts";
import type { Heap } from "./heap.ts";
import { EvalFlag, JsString, Register, Runtime, Step, Tag } from "./layout.ts";
import type { EngineTask, Machine } from "./machine.ts";
import { isWide, serialize } from "./serialize.ts";
import { EXCEPTION, fromNumber, makeValue, NO_EXCEPTION, pointerOf, tagOf, UNDEFINED, type Value } from "./value.ts";

const MAX_STRING_LENGTH = 2 ** 30 - 1;
const encoder = new TextEncoder();

/** The engine's calls for making values and running code, in one runtime and context. Values returned are owned. */
export class Realm {
  readonly machine: Machine;
  readonly heap: Heap;
  readonly runtime: number;
  readonly context: number;

  constructor(machine: Machine, runtime: number, context: number) {
    this.machine = machine;
    this.heap = machine.heap;
    this.runtime = runtime;
    this.context = context;
  }

  free(value: Value): void {
    this.machine.exports.freeValue(this.context, value);
  }

  /** Takes a reference of one's own. */
  keep(value: Value): Value {
    const tag = tagOf(value);
    if (tag < 0 && tag >= Tag.bigInt) this.heap.setWord(pointerOf(value), this.heap.word(pointerOf(value)) + 1);
    return value;
  }

  takeException(): Value {
    const exception = this.heap.value(this.runtime + Runtime.exception);
    this.heap.setValue(this.runtime + Runtime.exception, NO_EXCEPTION);
    return exception;
  }

  throw(exception: Value): Value {
    this.free(this.takeException());
    this.heap.setValue(this.runtime + Runtime.exception, exception);
    return EXCEPTION;
  }

  /** Takes the value out of a pointer that one of quickjs-emscripten's functions returned. */
  unbox(pointer: number): Value {
    if (pointer === 0) throw new EngineExhausted();
    const value = this.heap.value(pointer);
    this.machine.exports.free(pointer);
    return value;
  }

  /** Lends `use` a pointer to the value. */
  withPointer<Result>(value: Value, use: (pointer: number) => Result): Result {
    const { stackPointer } = this.machine.exports;
    const top = stackPointer.value;
    stackPointer.value = top - 16;
    this.heap.setValue(top - 16, value);
    const result = use(top - 16);
    stackPointer.value = top;
    return result;
  }

  /** Memory that the engine counts, and will free. */
  #allocate(size: number): number {
    const pointer = this.machine.exports.engineMalloc(this.runtime + Runtime.mallocState, size);
    if (pointer === 0) throw new OutOfMemory();
    return pointer;
  }

  #copyIn(pieces: readonly Uint8Array[], allocate: (size: number) => number): [pointer: number, length: number] {
    const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
    const pointer = allocate(length + 1);
    if (pointer === 0) throw new OutOfMemory();
    let at = pointer;
    for (const piece of pieces) {
      this.heap.bytes.set(piece, at);
      at += piece.length;
    }
    this.heap.bytes[at] = 0;
    return [pointer, length];
  }

  cString(text: string): number {
    return this.#copyIn([encoder.encode(text)], (size) => this.#allocate(size))[0];
  }

  /** Turns the engine's binary form into a value, by one of its two readers. */
  decode(pieces: readonly Uint8Array[], reader: "QTS_bjson_decode" | "readBytecode"): Value {
    const { exports } = this.machine;
    const buffer = this.unbox(exports.QTS_NewArrayBuffer(this.context, ...this.#copyIn(pieces, exports.malloc)));
    if (buffer === EXCEPTION) return buffer;
    const value = this.unbox(this.withPointer(buffer, (pointer) => exports[reader](this.context, pointer)));
    this.free(buffer);
    return value;
  }

  #string(text: string): Value {
    if (text.length > MAX_STRING_LENGTH) throw new OutOfMemory();
    const wide = isWide(text);
    const pointer = this.#allocate(JsString.characters + (wide ? text.length * 2 : text.length + 1));
    const { bytes } = this.heap;
    bytes.fill(0, pointer, pointer + JsString.characters);
    this.heap.setWord(pointer, 1);
    this.heap.setWord(pointer + JsString.length, text.length + (wide ? 2 ** 31 : 0));
    const units = new (wide ? Uint16Array : Uint8Array)(bytes.buffer, pointer + JsString.characters);
    for (let index = 0; index < text.length; index++) units[index] = text.charCodeAt(index);
    if (!wide) units[text.length] = 0;
    return makeValue(Tag.string, pointer);
  }

  /** Copies plain data in. */
  import(data: unknown): Value {
    if (data === undefined) return UNDEFINED;
    if (typeof data === "number") return fromNumber(data);
    if (typeof data === "boolean") return makeValue(Tag.boolean, Number(data));
    if (typeof data === "string") return this.#string(data);
    const value = this.decode(serialize(data), "QTS_bjson_decode");
    if (value === EXCEPTION) throw new OutOfMemory();
    return value;
  }

  #setOperands(...words: number[]): void {
    for (const [index, word] of words.entries()) this.heap.setWord(Register.word0 + index * 4, word);
  }

  /** Calls a guest function, and frees the arguments. */
  *call(target: Value, args: readonly Value[]): EngineTask {
    const { stackPointer } = this.machine.exports;
    const top = stackPointer.value;
    const argv = top - Math.ceil(args.length / 2) * 16;
    stackPointer.value = argv;
    for (const [index, argument] of args.entries()) this.heap.setValue(argv + index * 8, argument);
    this.heap.setValue(Register.value, target);
    this.#setOperands(this.context, args.length, argv);
    const result = yield Step.call;
    stackPointer.value = top;
    for (const argument of args) this.free(argument);
    return result;
  }

  /** A module that is run gives its namespace, or a promise of it if it awaits. */
  *evaluate(source: string, filename: string, flags: number, context = this.context): EngineTask {
    const { malloc, free } = this.machine.exports;
    const name = encoder.encode(`${filename}\0`);
    const [pointer, length] = this.#copyIn([name, encoder.encode(source)], malloc);
    this.#setOperands(context, pointer + name.length, length - name.length, pointer, flags);
    const runsModule = flags === EvalFlag.module;
    const result = yield runsModule ? Step.runModule : Step.evaluate;
    free(pointer);
    return runsModule ? this.unbox(pointerOf(result)) : result;
  }

  /** Runs promise jobs until none is left. Gives a count, or what a job threw. */
  *runJobs(): EngineTask {
    this.#setOperands(this.runtime);
    return this.unbox(pointerOf(yield Step.runJobs));
  }
}
