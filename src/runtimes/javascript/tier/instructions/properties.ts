import {
  Atom,
  CLASS_PROTOTYPES,
  ClassId,
  INDEX_ATOM,
  JsObject,
  JsString,
  NEXT_PLACE_MASK,
  OBJECT_FLAGS,
  ObjectFlag,
  PropertyFlag,
  Scratch,
  Shape,
  ShapeIndex,
  STRING_CLASS,
  SYMBOL_ATOM,
  Tag,
  WRITE_FLAGS_MASK,
} from "../../engine/layout.ts";
import type { Builder, Handler } from "../codegen/builder.ts";
import { retained } from "../codegen/counting.ts";
import { asClass, asInt, asObject, asString, classIn, expectationOf } from "../codegen/guards.ts";
import { call } from "../codegen/imports.ts";
import { box, EXCEPTION, inLocal, isObject, tagIn, type Value } from "../codegen/values.ts";
import {
  type Address,
  at,
  block,
  br,
  brIf,
  brIfUnlikely,
  type Code,
  i32,
  i64,
  type Label,
  local,
  pointerTo,
  Type,
  when,
} from "../codegen/wasm.ts";
import { Caution, isOnly, OBJECT } from "../feedback.ts";
import { HINT_DEPTH_SHIFT, HintFlag, Seen } from "../support/records.ts";
import { callForStatus, callOut, step } from "./step.ts";
import { overwrite } from "./variables.ts";

// The engine changes shapes in place and frees them, so a shape's address says nothing lasting. A site instead remembers
// the place that its property had, and checks the name and the flags in that place. That needs no invalidation, and fits
// all objects that have the property there, whatever else they have.

/** Longer chains are for `findValue`. */
const MAX_INLINE_DEPTH = 2;
const LOOKUP_UNITS = 10;

const shapeIn = (object: Code): Code => i32.load(at(object, JsObject.shape));

/** Jumps to `miss` unless the object has this property at this place, with these flags. Then its value is at the address. */
function checkPlace(
  builder: Builder,
  object: Code,
  atom: number,
  place: number,
  miss: Label,
  writes = false,
): [Code, Address] {
  const shape = builder.frame.locals.temporary(Type.i32);
  const [mask, flags] = writes ? [WRITE_FLAGS_MASK, PropertyFlag.writable] : [PropertyFlag.notPlain, 0];
  const entryWith = (name: number, bits: number): Code =>
    i64.const((BigInt(name) << 32n) | (BigInt(bits) << BigInt(PropertyFlag.shift)));
  const entry = i64.load(at(local.get(shape), Shape.properties + place * 8));
  const check = [
    local.set(shape, shapeIn(object)),
    brIfUnlikely(miss, i32.leS(i32.load(at(local.get(shape), Shape.count)), i32.const(place))),
    brIfUnlikely(miss, i64.ne(i64.and(entry, entryWith(-1, mask)), entryWith(atom, flags))),
  ];
  return [check, at(i32.load(at(object, JsObject.values)), place * 8)];
}

/** Moves `holder` on to its prototype, if the first two steps of its hash chain show that it lacks the name. */
function passOver(builder: Builder, holder: number, atom: number, mayBeExotic: boolean, miss: Label): Code {
  const [shape, place] = [0, 1].map(() => builder.frame.locals.temporary(Type.i32)) as [number, number];
  const object = local.get(holder);
  const bucket = i32.xor(i32.and(i32.load(at(local.get(shape), ShapeIndex.mask)), i32.const(atom)), i32.const(-1));
  const entry = i32.add(local.get(shape), i32.shl(local.get(place), i32.const(3)));
  const follow = (lacks: Label): Code => [
    brIf(lacks, i32.eqz(local.get(place))),
    brIfUnlikely(miss, i32.eq(i32.load(at(entry, Shape.properties - 4)), i32.const(atom))),
    local.set(place, i32.and(i32.load(at(entry, Shape.properties - 8)), i32.const(NEXT_PLACE_MASK))),
  ];
  const isExotic = i32.and(i32.load16U(at(object, OBJECT_FLAGS)), i32.const(ObjectFlag.exotic));
  return [
    mayBeExotic ? when(isExotic, brIf(miss, i32.ne(classIn(object), i32.const(ClassId.array)))) : [],
    local.set(shape, shapeIn(object)),
    local.set(place, i32.load(at(i32.add(local.get(shape), i32.shl(bucket, i32.const(2)))))),
    block((lacks) => [follow(lacks), follow(lacks), brIfUnlikely(miss, local.get(place))]),
    local.set(holder, i32.load(at(local.get(shape), ShapeIndex.prototype))),
    brIfUnlikely(miss, i32.eqz(object)),
  ];
}

/** The borrowed value of a plain property, or `EXCEPTION` if it is of another kind. */
function lookUp(builder: Builder, object: Value, atom: number): Code {
  const hint = builder.feedback.hint(builder.instruction);
  const place = (hint & (2 ** HINT_DEPTH_SHIFT - 1)) - 1;
  const depth = (hint & HintFlag.value) >> HINT_DEPTH_SHIFT;
  const search = [builder.frame.burn(LOOKUP_UNITS), call("findValue", object.code, i32.const(atom))];
  if (place < 0 || depth > MAX_INLINE_DEPTH) return search;
  const holder = builder.frame.locals.temporary(Type.i32);
  const guess = (found: Label, miss: Label): Code => {
    const steps = Array.from({ length: depth }, (_, index) =>
      passOver(builder, holder, atom, index > 0 || object.classId !== ClassId.array, miss),
    );
    const [check, address] = checkPlace(builder, local.get(holder), atom, place, miss);
    return [local.set(holder, object.code), steps, check, i64.load(address), br(found)];
  };
  return block((found) => [block((miss) => guess(found, miss)), search], Type.i64);
}

/** Once the program has changed a built-in, our library must see the original. See patches/original-built-ins.wat. */
const hasOriginals = (): Code => i32.load(at(i32.const(Scratch.hasOriginals)));

function getAnything(builder: Builder, atom: number, pops: number): void {
  const target = box(builder.peek());
  const found = builder.frame.locals.temporary(Type.i64);
  const isPlain = builder.guest.isLibrary ? i32.and(isObject(target), i32.eqz(hasOriginals())) : isObject(target);
  const quickly = (done: Label): Code =>
    when(
      isPlain,
      local.set(found, call("findValue", i32.wrap(target), i32.const(atom))),
      when(i64.ne(local.get(found), EXCEPTION), retained(inLocal("boxed", found)), br(done)),
    );
  const isSpecial =
    atom >= INDEX_ATOM || (builder.feedback.hint(builder.instruction) & ~HintFlag.mixed) === HintFlag.special;
  const inEngine = call("getProperty", builder.context, target, i32.const(atom), target, i32.const(0));
  callOut(builder, pops, () => (isSpecial ? inEngine : block((done) => [quickly(done), inEngine], Type.i64)));
}

function get(builder: Builder, atom: number, pops: number): void {
  const { guest, feedback, instruction, caution } = builder;
  const seen = expectationOf(builder, 0);
  const isPlain = caution === Caution.none && atom < INDEX_ATOM && !(feedback.hint(instruction) & HintFlag.special);
  const isOfString = seen === Seen.string && atom !== Atom.length;
  if (!isPlain || !(isOnly(seen, OBJECT) || isOfString)) {
    getAnything(builder, atom, pops);
    return;
  }
  if (guest.isLibrary) builder.bailIf(hasOriginals());
  let holder: Value;
  if (isOfString) {
    asString(builder, builder.peek());
    holder = builder.define(
      "object",
      i32.const(guest.word(guest.word(guest.context + CLASS_PROTOTYPES) + STRING_CLASS * 8)),
    );
  } else holder = asObject(builder, builder.peek());
  const value = builder.define("boxed", lookUp(builder, holder, atom));
  builder.bailIf(i64.eq(value.code, EXCEPTION));
  builder.replace(pops, value, "heap");
}

export const lengthOfString = (string: Code): Code =>
  i32.and(i32.load(at(string, JsString.length)), i32.const(0x7fff_ffff));
/** An array's first property is its length. */
export const lengthField = (array: Code): Address => at(i32.load(at(array, JsObject.values)));

function getLength(builder: Builder): void {
  const seen = builder.caution === Caution.none ? expectationOf(builder, 0) : 0;
  const target = builder.peek();
  if (seen === Seen.array) {
    const length = builder.define("boxed", i64.load(lengthField(asClass(builder, target, ClassId.array).code)));
    builder.replace(1, asInt(builder, length, Seen.int));
  } else if (seen === Seen.string)
    builder.replace(1, builder.define("int", lengthOfString(asString(builder, target).code)));
  else if (seen === Seen.typedArray) {
    const length = builder.define("int", call("typedLength", asObject(builder, target).code));
    builder.bailIf(i32.ltS(length.code, i32.const(0)));
    builder.replace(1, length);
  } else get(builder, Atom.length, 1);
}

function store(builder: Builder, defines: boolean): void {
  const { context, feedback, instruction } = builder;
  const site = i32.const(feedback.siteAt(instruction.offset));
  const atom = i32.const(instruction.operand);
  callForStatus(builder, defines ? 0 : 1, () => {
    const value = box(builder.take());
    return call("storeProperty", context, box(builder.peek()), atom, value, site, i32.const(Number(defines)));
  });
}

function put(builder: Builder): void {
  const { feedback, instruction, caution } = builder;
  const hint = feedback.hint(instruction);
  const place = (hint & ~HintFlag.mixed) - 1;
  const wasOwn = place >= 0 && place < 2 ** HINT_DEPTH_SHIFT;
  if (instruction.operand >= INDEX_ATOM) step(builder);
  else if (!wasOwn || caution !== Caution.none || !isOnly(expectationOf(builder, 1), OBJECT)) store(builder, false);
  else {
    const object = asObject(builder, builder.peek(1)).code;
    const guess = (found: Label, miss: Label): Code => {
      const [check, address] = checkPlace(builder, object, instruction.operand, place, miss, true);
      return [check, pointerTo(address), br(found)];
    };
    const search = call("findWritable", object, i32.const(instruction.operand));
    const address = builder.temporary(
      Type.i32,
      block((found) => [block((miss) => guess(found, miss)), search], Type.i32),
    );
    builder.bailIf(i32.or(i32.eqz(address), i32.load8U(at(object, JsObject.builtInNumber))));
    overwrite(builder, at(address), 1);
  }
}

/** The address of `object.#name`. Its name is the symbol on top of the stack. */
function privateField(builder: Builder, objectDepth: number): Address {
  const name = box(builder.peek());
  const object = asObject(builder, builder.peek(objectDepth));
  builder.bailIf(i32.ne(tagIn(name), i32.const(Tag.symbol)));
  const address = builder.temporary(
    Type.i32,
    call("findWritable", object.code, i32.load(at(i32.wrap(name), SYMBOL_ATOM))),
  );
  builder.bailUnless(address);
  return at(address);
}

export const PROPERTIES: Record<string, Handler> = {
  get_field: (builder) => get(builder, builder.instruction.operand, 1),
  get_field2: (builder) => get(builder, builder.instruction.operand, 0),
  get_length: getLength,
  put_field: put,
  define_field: (builder) => (builder.instruction.operand >= INDEX_ATOM ? step(builder) : store(builder, true)),
  get_private_field(builder): void {
    if (builder.caution !== Caution.none) step(builder);
    else builder.replace(2, builder.define("boxed", i64.load(privateField(builder, 1))), "heap");
  },
  put_private_field(builder): void {
    if (builder.caution !== Caution.none) {
      step(builder);
      return;
    }
    const address = privateField(builder, 2);
    builder.replace(1);
    overwrite(builder, address, 1);
  },
};
