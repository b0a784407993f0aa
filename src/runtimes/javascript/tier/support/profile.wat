;; Notes what the operands of an instruction are, just before the interpreter runs it. See records.ts.

(func $seenIn (param $value i64) (result i32)
  (local $tag i32) (local $float f64)
  (local.set $tag (i32.wrap_i64 (i64.shr_u (local.get $value) (i64.const 32))))
  (if (i32.eq (local.get $tag) (i32.const Tag.int)) (then (return (i32.const Seen.int))))
  (if (i32.eq (local.get $tag) (i32.const Tag.object))
    (then
      (if (i32.eq (call $classOf (i32.wrap_i64 (local.get $value))) (i32.const ClassId.array))
        (then (return (i32.const Seen.array))))
      (return (select (i32.const Seen.typedArray) (i32.const Seen.object) (call $isTypedArray (i32.wrap_i64 (local.get $value)))))))
  (if (i32.eq (local.get $tag) (i32.const Tag.string)) (then (return (i32.const Seen.string))))
  (if (i32.eq (local.get $tag) (i32.const Tag.boolean)) (then (return (i32.const Seen.boolean))))
  (if (i32.eq (i32.or (local.get $tag) (i32.const 1)) (i32.const Tag.undefined)) (then (return (i32.const Seen.nullish))))
  (if (i32.ge_u (i32.sub (local.get $tag) (i32.const FIRST_FLOAT_TAG)) (i32.const FLOAT_TAG_COUNT))
    (then (return (i32.const Seen.other))))
  (local.set $value (i64.add (local.get $value) (i64.shl (i64.const FLOAT_ADDEND) (i64.const 32))))
  (local.set $float (f64.convert_i32_s (i32.trunc_sat_f64_s (f64.reinterpret_i64 (local.get $value)))))
  (select (i32.const Seen.whole) (i32.const Seen.float) (i64.eq (i64.reinterpret_f64 (local.get $float)) (local.get $value))))

;; The operand that is `$depth` below the top. Beyond the stack's bottom there is nothing to read.
(func $operand (param $top i32) (param $bottom i32) (param $depth i32) (result i64)
  (local.set $top (i32.sub (local.get $top) (i32.shl (i32.add (local.get $depth) (i32.const 1)) (i32.const 3))))
  (if (result i64) (i32.ge_u (local.get $top) (local.get $bottom))
    (then (i64.load (local.get $top)))
    (else (i64.const Boxed.undefined))))

(func (export "observe") (param $record i32) (param $bytecode i32) (param $pc i32) (param $top i32) (param $bottom i32)
  (local $site i32) (local $op i32) (local $first i64) (local $second i64) (local $third i64) (local $hint i32)
  (local.set $site
    (call $siteAt (local.get $record) (i32.sub (local.get $pc) (i32.load offset=FunctionCode.code (local.get $bytecode)))))
  (local.set $first (call $operand (local.get $top) (local.get $bottom) (i32.const 0)))
  (local.set $second (call $operand (local.get $top) (local.get $bottom) (i32.const 1)))
  (local.set $third (call $operand (local.get $top) (local.get $bottom) (i32.const 2)))
  (i32.store offset=Site.seen (local.get $site)
    (i32.or
      (i32.or (i32.load offset=Site.seen (local.get $site)) (i32.const SiteFlag.ran))
      (i32.or
        (call $seenIn (local.get $first))
        (i32.shl
          (i32.or (call $seenIn (local.get $second)) (i32.shl (call $seenIn (local.get $third)) (i32.const SEEN_BITS)))
          (i32.const SEEN_BITS)))))
  (local.set $op (i32.load8_u (local.get $pc)))
  (local.set $hint
    (block $found (result i32)
      (if (i32.or (i32.eq (local.get $op) (i32.const Opcode.get_field)) (i32.eq (local.get $op) (i32.const Opcode.get_field2)))
        (then (br $found (call $propertyHint (local.get $bytecode) (local.get $first) (i32.load offset=1 (local.get $pc))))))
      (if (i32.eq (local.get $op) (i32.const Opcode.get_length))
        (then (br $found (call $propertyHint (local.get $bytecode) (local.get $first) (i32.const Atom.length)))))
      (if (i32.eq (local.get $op) (i32.const Opcode.put_field))
        (then (br $found (call $propertyHint (local.get $bytecode) (local.get $second) (i32.load offset=1 (local.get $pc))))))
      (if (i32.le_u (i32.sub (local.get $op) (i32.const Opcode.get_array_el)) (i32.const 2)) ;; And its two variants.
        (then (br $found (call $elementHint (local.get $second) (local.get $first)))))
      (if (i32.eq (local.get $op) (i32.const Opcode.put_array_el))
        (then (br $found (call $elementHint (local.get $third) (local.get $second)))))
      (if (i32.le_u (i32.sub (local.get $op) (i32.const Opcode.call)) (i32.const 3)) ;; As a method or a tail call too.
        (then
          (br $found
            (call $callHint (local.get $bytecode)
              (call $operand (local.get $top) (local.get $bottom) (i32.load16_u offset=1 (local.get $pc)))))))
      (local.set $op (i32.sub (local.get $op) (i32.const Opcode.call0)))
      (if (i32.gt_u (local.get $op) (i32.const 3)) (then (return)))
      (call $callHint (local.get $bytecode) (call $operand (local.get $top) (local.get $bottom) (local.get $op)))))
  (call $addHint (local.get $site) (local.get $hint)))

;; The first value stays, and the flags add up.
(func $addHint (param $site i32) (param $hint i32)
  (local $old i32) (local $value i32)
  (local.set $old (i32.load offset=Site.hint (local.get $site)))
  (local.set $value (i32.and (local.get $hint) (i32.const HintFlag.value)))
  (if (i32.and (local.get $old) (i32.const HintFlag.value))
    (then
      (local.set $hint (i32.xor (local.get $hint) (local.get $value)))
      (if (i32.and
            (i32.ne (local.get $value) (i32.const 0))
            (i32.ne (local.get $value) (i32.and (local.get $old) (i32.const HintFlag.value))))
        (then (local.set $hint (i32.or (local.get $hint) (i32.const HintFlag.mixed)))))))
  (i32.store offset=Site.hint (local.get $site) (i32.or (local.get $old) (local.get $hint))))

(func $propertyHint (param $bytecode i32) (param $value i64) (param $atom i32) (result i32)
  (local $object i32) (local $depth i32) (local $place i32)
  (local.set $object (call $firstHolder (i32.load offset=FunctionCode.realm (local.get $bytecode)) (local.get $value)))
  (if (i32.eqz (local.get $object)) (then (return (i32.const HintFlag.special))))
  (loop $upwards
    (local.set $place (call $placeIn (local.get $object) (local.get $atom)))
    (if (i32.gt_s (local.get $place) (i32.const 0))
      (then
        (if (i32.or
              (i32.and (call $flagsAt (local.get $object) (local.get $place)) (i32.const PropertyFlag.notPlain))
              (i32.shr_u (local.get $place) (i32.const HINT_DEPTH_SHIFT)))
          (then (return (i32.const HintFlag.special))))
        (return (i32.or (local.get $place) (i32.shl (local.get $depth) (i32.const HINT_DEPTH_SHIFT))))))
    (if (i32.or (local.get $place) (call $hidesPrototype (local.get $object))) (then (return (i32.const HintFlag.special))))
    (local.set $object (call $prototypeOf (local.get $object)))
    (if (i32.eqz (local.get $object)) (then (return (i32.const HintFlag.absent))))
    (br_if $upwards (i32.lt_u (local.tee $depth (i32.add (local.get $depth) (i32.const 1))) (i32.const MAX_LOOKUP_STEPS))))
  (i32.const HintFlag.special))

(func $elementHint (param $value i64) (param $key i64) (result i32)
  (local $object i32) (local $hint i32)
  (if (i32.eqz (call $isObject (local.get $value))) (then (return (i32.const 0))))
  (local.set $object (i32.wrap_i64 (local.get $value)))
  (if (call $isTypedArray (local.get $object))
    (then (local.set $hint (call $classOf (local.get $object))))
    (else (if (i32.ne (call $classOf (local.get $object)) (i32.const ClassId.array)) (then (return (i32.const 0))))))
  (if (result i32)
    (i32.and
      (i64.le_u (local.get $key) (i64.const 0xffffffff))
      (i32.ge_u (i32.wrap_i64 (local.get $key)) (i32.load offset=JsObject.count (local.get $object))))
    (then (i32.or (local.get $hint) (i32.const HintFlag.absent)))
    (else (local.get $hint))))

(func $callHint (param $bytecode i32) (param $callee i64) (result i32)
  (local $function i32)
  (if (i32.eqz (call $isObject (local.get $callee))) (then (return (i32.const Callee.other))))
  (local.set $function (i32.wrap_i64 (local.get $callee)))
  (if (i32.eq (call $classOf (local.get $function)) (i32.const ClassId.nativeFunction))
    (then (return (call $nativeOf (local.get $function)))))
  (if (i32.ne (call $classOf (local.get $function)) (i32.const ClassId.bytecodeFunction))
    (then (return (i32.const Callee.other))))
  (select (i32.const Callee.itself) (i32.const Callee.bytecode)
    (i32.eq (i32.load offset=JsObject.data (local.get $function)) (local.get $bytecode))))
