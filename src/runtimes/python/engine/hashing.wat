;; Hashes as 64-bit CPython has them, so that `hash` gives its numbers and a set has its order.
;;
;; C's Py_hash_t has 32 bits here, and extension modules are built for that. So an object has two hashes. The wide one is
;; 64-bit CPython's. The narrow one, which dicts, sets and C code hold, is `$fold` of it. Equal objects have equal wide
;; hashes, and so equal narrow ones. A wide hash of -1 means that an exception is set.

;; What the last `__hash__` method that is written in Python gave.
(global $lastClassHash (mut i64) (i64.const 0))

;; The low 16 bits stay as they are, since they place a key in a set. The high half is mixed into the other 16: without
;; it, keys such as `row << 32 | column` would collide by the thousand. A number of 32 bits is its own narrow hash.
(func $fold (param $wide i64) (result i32)
  (local $high i32) (local $narrow i32)
  (if (i64.eq (local.get $wide) (i64.const -1)) (then (return (i32.const -1))))
  (local.set $high (i32.wrap_i64 (i64.shr_u (local.get $wide) (i64.const 32))))
  (local.set $high (i32.xor (local.get $high) (i32.shr_s (local.get $high) (i32.const 31))))
  (local.set $high (i32.and (i32.mul (local.get $high) (i32.const 0x9e3779b1)) (i32.const 0xffff0000)))
  (local.set $narrow (i32.xor (i32.wrap_i64 (local.get $wide)) (local.get $high)))
  (select (i32.const 0x7fffffff) (local.get $narrow) (i32.eq (local.get $narrow) (i32.const -1))))

(func $unlessMinusOne (param $wide i64) (param $instead i64) (result i64)
  (select (local.get $instead) (local.get $wide) (i64.eq (local.get $wide) (i64.const -1))))

(func $hasherOf (param $object i32) (result i32)
  (i32.load offset=@Field.typeHash (i32.load offset=@Field.objectType (local.get $object))))

;; ---- Numbers: their value modulo 2^61 - 1 ----

;; Multiplies by 2^count, which for this modulus is a rotation of 61 bits.
(func $rotate61 (param $value i64) (param $count i64) (result i64)
  (i64.or
    (i64.and (i64.shl (local.get $value) (local.get $count)) (i64.const 0x1fffffffffffffff))
    (i64.shr_u (local.get $value) (i64.sub (i64.const 61) (local.get $count)))))

(func $withSign (param $size i64) (param $isNegative i32) (result i64)
  (call $unlessMinusOne
    (select (i64.sub (i64.const 0) (local.get $size)) (local.get $size) (local.get $isNegative))
    (i64.const -2)))

(func $wideInt (param $int i32) (result i64)
  (local $tag i32) (local $left i32) (local $sum i64)
  (local.set $tag (i32.load offset=@Field.intTag (local.get $int)))
  (local.set $left (i32.shr_u (local.get $tag) (i32.const 3)))
  (if (i32.gt_u (local.get $left) (i32.const 4)) (then (call $burn (local.get $left))))
  (loop $digits
    (if (local.get $left)
      (then
        (local.set $left (i32.sub (local.get $left) (i32.const 1)))
        (local.set $sum
          (i64.add
            (call $rotate61 (local.get $sum) (i64.const 30))
            (i64.load32_u offset=@Field.intDigits
              (i32.add (local.get $int) (i32.shl (local.get $left) (i32.const 2))))))
        (if (i64.ge_u (local.get $sum) (i64.const 0x1fffffffffffffff))
          (then (local.set $sum (i64.sub (local.get $sum) (i64.const 0x1fffffffffffffff)))))
        (br $digits))))
  (call $withSign (local.get $sum) (i32.and (local.get $tag) (i32.const 2))))

(func (export "replace slot @Slot.intHash") (param $int i32) (result i32)
  ;; Most are positive and have one digit.
  (if (i32.eq (i32.load offset=@Field.intTag (local.get $int)) (i32.const 8))
    (then (return (i32.load offset=@Field.intDigits (local.get $int)))))
  (call $fold (call $wideInt (local.get $int))))

(func $wideDouble (param $owner i32) (param $value f64) (result i64)
  (local $bits i64) (local $exponent i64) (local $mantissa i64)
  (local.set $bits (i64.reinterpret_f64 (local.get $value)))
  (local.set $exponent (i64.and (i64.shr_u (local.get $bits) (i64.const 52)) (i64.const 0x7ff)))
  ;; An infinity's hash is a small constant, and a NaN's comes from its owner's address.
  (if (i64.eq (local.get $exponent) (i64.const 0x7ff))
    (then (return (i64.extend_i32_s (call $stock.hashDouble (local.get $owner) (local.get $value))))))
  (local.set $mantissa (i64.and (local.get $bits) (i64.const 0xfffffffffffff)))
  (if (i64.eqz (local.get $exponent))
    (then (local.set $exponent (i64.const 1)))
    (else (local.set $mantissa (i64.or (local.get $mantissa) (i64.const 0x10000000000000)))))
  ;; The value is mantissa * 2^(exponent - 1075), and -1075 is 23 modulo 61.
  (call $withSign
    (call $rotate61 (local.get $mantissa) (i64.rem_u (i64.add (local.get $exponent) (i64.const 23)) (i64.const 61)))
    (i64.lt_s (local.get $bits) (i64.const 0))))

(func (export "replace _Py_HashDouble") (param $owner i32) (param $value f64) (result i32)
  (call $fold (call $wideDouble (local.get $owner) (local.get $value))))

(func $wideComplex (param $number i32) (result i64)
  (local $imaginary i64)
  (local.set $imaginary (call $wideDouble (local.get $number) (call $PyComplex_ImagAsDouble (local.get $number))))
  (call $unlessMinusOne
    (i64.add
      (call $wideDouble (local.get $number) (call $PyComplex_RealAsDouble (local.get $number)))
      (i64.mul (local.get $imaginary) (i64.const 1000003)))
    (i64.const -2)))

(func (export "replace slot @Slot.complexHash") (param $number i32) (result i32)
  (call $fold (call $wideComplex (local.get $number))))

;; A native module's complex type would join the narrow hashes of its two parts, and so differ from an equal `complex`.
;; A type that has a hash and a `__complex__` method gets `complex`'s instead. A method is 16 bytes, from its name on.
(func (export "replace PyType_Ready") (param $type i32) (result i32)
  (local $method i32) (local $name i32)
  (block $asItIs
    (br_if $asItIs (i32.lt_u (i32.load offset=@Field.typeHash (local.get $type)) (i32.const @Slot.firstInterceptor)))
    (br_if $asItIs (i32.eqz (local.tee $method (i32.load offset=@Field.typeMethods (local.get $type)))))
    (loop $next
      (call $burn (i32.const 10))
      (br_if $asItIs (i32.eqz (local.tee $name (i32.load (local.get $method)))))
      (local.set $method (i32.add (local.get $method) (i32.const 16)))
      (br_if $next (i64.ne (i64.load (local.get $name)) (i64.const 0x656c706d6f635f5f))) ;; "__comple"
      (br_if $next (i32.ne (i32.load offset=8 (local.get $name)) (i32.const 0x005f5f78)))) ;; "x__"
    (i32.store offset=@Field.typeHash (local.get $type) (i32.const @Slot.complexHash)))
  (call $stock.readyType (local.get $type)))

(func $wideDecimal (param $number i32) (result i64)
  (local $result i32) (local $wide i64)
  (local.set $result (call $PyObject_CallOneArg (i32.load (i32.const @Address.decimalHashFunction)) (local.get $number)))
  (if (i32.eqz (local.get $result)) (then (return (i64.const -1))))
  (local.set $wide (call $PyLong_AsLongLong (local.get $result)))
  (call $Py_DecRef (local.get $result))
  (local.get $wide))

(func (export "replace slot @Slot.decimalHash") (param $number i32) (result i32)
  (if (i32.eq (i32.load offset=@Field.decimalHash (local.get $number)) (i32.const -1))
    (then
      (i32.store offset=@Field.decimalHash (local.get $number)
        (call $remember (local.get $number) (call $wideDecimal (local.get $number))))))
  (i32.load offset=@Field.decimalHash (local.get $number)))

;; A number of some other type in C, such as numpy's, has the hash of the float or the int that it is equal to.
(func $wideOtherNumber (param $number i32) (param $narrow i32) (result i64)
  (local $wide i64) (local $int i32)
  (local.set $wide (call $wideDouble (local.get $number) (call $PyFloat_AsDouble (local.get $number))))
  (call $PyErr_Clear)
  (if (i32.eq (call $fold (local.get $wide)) (local.get $narrow)) (then (return (local.get $wide))))
  (local.set $int (call $PyNumber_Index (local.get $number)))
  (if (i32.eqz (local.get $int)) (then (return (i64.const -1))))
  (local.set $wide (call $wideInt (local.get $int)))
  (call $Py_DecRef (local.get $int))
  (local.get $wide))

;; ---- Text and bytes: SipHash-1-3 with a key of zero, as for PYTHONHASHSEED=0 ----

(func $wideBuffer (param $at i32) (param $length i32) (result i64)
  (local $v0 i64) (local $v1 i64) (local $v2 i64) (local $v3 i64) (local $word i64)
  ;; How many bytes are left. The round for the last few takes it below 0, and each of three more takes 8 from it.
  (local $left i32)
  (if (i32.eqz (local.get $length)) (then (return (i64.const 0))))
  (if (i32.gt_u (local.get $length) (i32.const 64)) (then (call $burn (local.get $length))))
  (local.set $v0 (i64.const 0x736f6d6570736575))
  (local.set $v1 (i64.const 0x646f72616e646f6d))
  (local.set $v2 (i64.const 0x6c7967656e657261))
  (local.set $v3 (i64.const 0x7465646279746573))
  (local.set $left (local.get $length))
  (loop $round
    (local.set $word (i64.const 0))
    (if (i32.ge_s (local.get $left) (i32.const 8))
      (then (local.set $word (i64.load (local.get $at))))
      (else
        (if (i32.ge_s (local.get $left) (i32.const 0))
          (then
            ;; The last few bytes are read backwards from their end, which may be the end of memory.
            (if (local.get $left)
              (then
                (local.set $word
                  (i64.shr_u
                    (i64.load (i32.sub (i32.add (local.get $at) (local.get $left)) (i32.const 8)))
                    (i64.extend_i32_u (i32.sub (i32.const 64) (i32.shl (local.get $left) (i32.const 3))))))))
            (local.set $word (i64.or (local.get $word) (i64.shl (i64.extend_i32_u (local.get $length)) (i64.const 56)))))
          (else
            (if (i32.ge_s (local.get $left) (i32.const -8))
              (then (local.set $v2 (i64.xor (local.get $v2) (i64.const 0xff)))))))))
    (local.set $v3 (i64.xor (local.get $v3) (local.get $word)))
    (local.set $v0 (i64.add (local.get $v0) (local.get $v1)))
    (local.set $v2 (i64.add (local.get $v2) (local.get $v3)))
    (local.set $v1 (i64.xor (i64.rotl (local.get $v1) (i64.const 13)) (local.get $v0)))
    (local.set $v3 (i64.xor (i64.rotl (local.get $v3) (i64.const 16)) (local.get $v2)))
    (local.set $v0 (i64.add (i64.rotl (local.get $v0) (i64.const 32)) (local.get $v3)))
    (local.set $v2 (i64.add (local.get $v2) (local.get $v1)))
    (local.set $v1 (i64.xor (i64.rotl (local.get $v1) (i64.const 17)) (local.get $v2)))
    (local.set $v3 (i64.xor (i64.rotl (local.get $v3) (i64.const 21)) (local.get $v0)))
    (local.set $v2 (i64.rotl (local.get $v2) (i64.const 32)))
    (local.set $v0 (i64.xor (local.get $v0) (local.get $word)))
    (local.set $at (i32.add (local.get $at) (i32.const 8)))
    (br_if $round (i32.ge_s (local.tee $left (i32.sub (local.get $left) (i32.const 8))) (i32.const -24))))
  (call $unlessMinusOne
    (i64.xor (i64.xor (local.get $v0) (local.get $v1)) (i64.xor (local.get $v2) (local.get $v3)))
    (i64.const -2)))

(func (export "replace Py_HashBuffer") (param $at i32) (param $length i32) (result i32)
  (call $fold (call $wideBuffer (local.get $at) (local.get $length))))

(func $wideStr (param $text i32) (result i64)
  (local $state i32) (local $at i32)
  (local.set $state (i32.load offset=@Field.strState (local.get $text)))
  (local.set $at (i32.add (local.get $text) (i32.const @Field.strData)))
  (if (i32.eqz (i32.and (local.get $state) (i32.const 32)))
    (then (local.set $at (i32.load (local.get $at))))
    (else
      (if (i32.and (local.get $state) (i32.const 64))
        (then (local.set $at (i32.add (local.get $text) (i32.const @Field.strAsciiData)))))))
  (call $wideBuffer (local.get $at)
    (i32.mul
      (i32.load offset=@Field.objectSize (local.get $text))
      (i32.and (i32.shr_u (local.get $state) (i32.const 2)) (i32.const 7)))))

(func $wideBytes (param $bytes i32) (result i64)
  (call $wideBuffer
    (i32.add (local.get $bytes) (i32.const @Field.bytesData))
    (i32.load offset=@Field.objectSize (local.get $bytes))))

(func $wideMemoryview (param $view i32) (result i64)
  (local $bytes i32) (local $wide i64)
  (if (i32.eqz (local.tee $bytes (call $PyBytes_FromObject (local.get $view)))) (then (return (i64.const -1))))
  (local.set $wide (call $wideBytes (local.get $bytes)))
  (call $Py_DecRef (local.get $bytes))
  (local.get $wide))

;; ---- Containers. The constants are those of CPython's 64-bit builds. ----

(func $wideTuple (param $tuple i32) (result i64)
  (local $count i32) (local $index i32) (local $item i64) (local $sum i64)
  (local.set $count (i32.load offset=@Field.objectSize (local.get $tuple)))
  (call $burn (i32.add (i32.shl (local.get $count) (i32.const 3)) (i32.const 8)))
  (local.set $sum (i64.const 2870177450012600261))
  (loop $items
    (if (i32.lt_u (local.get $index) (local.get $count))
      (then
        (local.set $item
          (call $wideHash
            (i32.load offset=@Field.tupleItems (i32.add (local.get $tuple) (i32.shl (local.get $index) (i32.const 2))))))
        (if (i64.eq (local.get $item) (i64.const -1)) (then (return (i64.const -1))))
        (local.set $sum (i64.add (local.get $sum) (i64.mul (local.get $item) (i64.const 14029467366897019727))))
        (local.set $sum (i64.mul (i64.rotl (local.get $sum) (i64.const 31)) (i64.const 11400714785074694791)))
        (local.set $index (i32.add (local.get $index) (i32.const 1)))
        (br $items))))
  (call $unlessMinusOne
    (i64.add (local.get $sum)
      (i64.xor (i64.extend_i32_u (local.get $count)) (i64.xor (i64.const 2870177450012600261) (i64.const 3527539))))
    (i64.const 1546275796)))

(func (export "replace slot @Slot.tupleHash") (param $tuple i32) (result i32)
  ;; The empty tuple comes with the stock hash in it.
  (if (i32.or
        (i32.eq (i32.load offset=@Field.tupleHash (local.get $tuple)) (i32.const -1))
        (i32.eqz (i32.load offset=@Field.objectSize (local.get $tuple))))
    (then
      (i32.store offset=@Field.tupleHash (local.get $tuple)
        (call $remember (local.get $tuple) (call $wideTuple (local.get $tuple))))))
  (i32.load offset=@Field.tupleHash (local.get $tuple)))

;; An entry of a set's table is a key and its narrow hash. An unused one has no key, and a deleted one the hash -1.
(func $wideSet (param $set i32) (result i64)
  (local $index i32) (local $entry i32) (local $key i32) (local $narrow i32) (local $item i64) (local $sum i64)
  (call $burn (i32.shl (i32.load offset=@Field.setMask (local.get $set)) (i32.const 2)))
  (loop $entries
    (local.set $entry
      (i32.add (i32.load offset=@Field.setTable (local.get $set)) (i32.shl (local.get $index) (i32.const 3))))
    (local.set $key (i32.load (local.get $entry)))
    (local.set $narrow (i32.load offset=4 (local.get $entry)))
    (if (i32.and (i32.ne (local.get $key) (i32.const 0)) (i32.ne (local.get $narrow) (i32.const -1)))
      (then
        (local.set $item (call $widen (local.get $key) (call $hasherOf (local.get $key)) (local.get $narrow)))
        (local.set $item
          (i64.xor (i64.xor (local.get $item) (i64.const 89869747)) (i64.shl (local.get $item) (i64.const 16))))
        (local.set $sum (i64.xor (local.get $sum) (i64.mul (local.get $item) (i64.const 3644798167))))))
    (local.set $index (i32.add (local.get $index) (i32.const 1)))
    (br_if $entries (i32.le_u (local.get $index) (i32.load offset=@Field.setMask (local.get $set)))))
  (local.set $sum
    (i64.xor (local.get $sum)
      (i64.mul (i64.add (i64.load32_u offset=@Field.setUsed (local.get $set)) (i64.const 1)) (i64.const 1927868237))))
  (local.set $sum
    (i64.xor (local.get $sum)
      (i64.xor (i64.shr_u (local.get $sum) (i64.const 11)) (i64.shr_u (local.get $sum) (i64.const 25)))))
  (call $unlessMinusOne
    (i64.add (i64.mul (local.get $sum) (i64.const 69069)) (i64.const 907133923))
    (i64.const 590923713)))

(func (export "replace slot @Slot.frozensetHash") (param $set i32) (result i32)
  (if (i32.eq (i32.load offset=@Field.setHash (local.get $set)) (i32.const -1))
    (then
      (i32.store offset=@Field.setHash (local.get $set)
        (call $remember (local.get $set) (call $wideSet (local.get $set))))))
  (i32.load offset=@Field.setHash (local.get $set)))

;; `{1} in sets` looks for the frozenset that is equal to the key. The stock code has worked out its hash the old way.
(func (export "patch lookUpSet") (param $set i32) (param $key i32) (param i32) (result i32)
  (call $stock.setLookUp (local.get $set) (local.get $key)
    (call $remember (local.get $key) (call $wideSet (local.get $key)))))

;; ---- Classes ----

;; Takes the int that a `__hash__` method has returned.
(func (export "patch takeClassHash") (param $int i32) (result i32)
  (local $wide i64)
  (global.set $sp (i32.sub (global.get $sp) (i32.const 16)))
  (local.set $wide (call $PyLong_AsLongLongAndOverflow (local.get $int) (global.get $sp)))
  (if (i32.load (global.get $sp)) (then (local.set $wide (call $wideInt (local.get $int)))))
  (global.set $sp (i32.add (global.get $sp) (i32.const 16)))
  (global.set $lastClassHash (call $unlessMinusOne (local.get $wide) (i64.const -2)))
  (call $fold (global.get $lastClassHash)))

(func $wideInstance (param $object i32) (result i64)
  (if (i32.eq (call $stock.classHash (local.get $object)) (i32.const -1)) (then (return (i64.const -1))))
  (global.get $lastClassHash))

(func (export "replace slot @Slot.classHash") (param $object i32) (result i32)
  (call $remember (local.get $object) (call $wideInstance (local.get $object))))

;; ---- From a narrow hash back to the wide one ----

;; A memo of recent wide hashes, by the object's address. It saves nearly every second call of a `__hash__` method.
(func $memoOf (param $object i32) (result i32)
  (i32.add (i32.const @Address.hashMemo)
    (i32.shl (i32.shr_u (i32.mul (local.get $object) (i32.const 0x9e3779b1)) (i32.const 21)) (i32.const 4))))

;; Returns the narrow hash.
(func $remember (param $object i32) (param $wide i64) (result i32)
  (local $memo i32) (local $narrow i32)
  (local.set $memo (call $memoOf (local.get $object)))
  (local.set $narrow (call $fold (local.get $wide)))
  (i32.store (local.get $memo) (local.get $object))
  (i32.store offset=4 (local.get $memo) (local.get $narrow))
  (i64.store offset=8 (local.get $memo) (local.get $wide))
  (local.get $narrow))

(func $isOtherNumber (param $object i32) (param $hasher i32) (result i32)
  (local $methods i32)
  (local.set $methods (i32.load offset=@Field.typeNumberMethods (i32.load offset=@Field.objectType (local.get $object))))
  (if (i32.eqz (local.get $methods)) (then (return (i32.const 0))))
  (i32.and
    (i32.ne (i32.load offset=@Field.numberMethodsFloat (local.get $methods)) (i32.const 0))
    (i32.ne (local.get $hasher) (i32.load offset=@Field.typeHash (global.get $PyBaseObject_Type)))))

;; The wide hash of an object for which `hasher` gave `narrow`. It never fails. Where there is no wide hash, as for one
;; that comes from an address, the narrow one stands for it. So it does for a key whose hash has changed since.
(func $widen (param $object i32) (param $hasher i32) (param $narrow i32) (result i64)
  (local $memo i32) (local $wide i64)
  (local.set $wide
    (block $found (result i64)
      ;; Numbers stay out of the memo: many have one address in turn, and their narrow hashes can collide.
      (if (i32.eq (local.get $hasher) (i32.const @Slot.intHash)) (then (return (call $wideInt (local.get $object)))))
      (if (i32.eq (local.get $hasher) (i32.const @Slot.floatHash))
        (then (return (call $wideDouble (local.get $object) (f64.load offset=@Field.floatValue (local.get $object))))))
      (if (i32.eq (local.get $hasher) (i32.const @Slot.complexHash))
        (then (return (call $wideComplex (local.get $object)))))
      (if (i32.eq (local.get $hasher) (i32.const @Slot.noneHash)) (then (return (i64.extend_i32_u (local.get $narrow)))))
      (local.set $memo (call $memoOf (local.get $object)))
      (if (i32.and
            (i32.eq (i32.load (local.get $memo)) (local.get $object))
            (i32.eq (i32.load offset=4 (local.get $memo)) (local.get $narrow)))
        (then (return (i64.load offset=8 (local.get $memo)))))
      (if (i32.eq (local.get $hasher) (i32.const @Slot.strHash)) (then (br $found (call $wideStr (local.get $object)))))
      (if (i32.eq (local.get $hasher) (i32.const @Slot.tupleHash))
        (then (br $found (call $wideTuple (local.get $object)))))
      (if (i32.eq (local.get $hasher) (i32.const @Slot.classHash))
        (then (br $found (call $wideInstance (local.get $object)))))
      (if (i32.or
            (i32.eq (local.get $hasher) (i32.const @Slot.frozensetHash))
            (i32.eq (local.get $hasher) (i32.const @Slot.noHash)))
        (then (br $found (call $wideSet (local.get $object)))))
      (if (i32.eq (local.get $hasher) (i32.const @Slot.bytesHash))
        (then (br $found (call $wideBytes (local.get $object)))))
      (if (i32.eq (local.get $hasher) (i32.const @Slot.memoryviewHash))
        (then (br $found (call $wideMemoryview (local.get $object)))))
      (if (i32.eq (local.get $hasher) (i32.const @Slot.decimalHash))
        (then (br $found (call $wideDecimal (local.get $object)))))
      (if (call $isOtherNumber (local.get $object) (local.get $hasher))
        (then
          (local.set $wide (call $wideOtherNumber (local.get $object) (local.get $narrow)))
          (if (i32.eq (call $fold (local.get $wide)) (local.get $narrow)) (then (return (local.get $wide))))
          (call $PyErr_Clear)))
      (return (i64.extend_i32_s (local.get $narrow)))))
  (if (i32.eq (call $remember (local.get $object) (local.get $wide)) (local.get $narrow))
    (then (return (local.get $wide))))
  (call $PyErr_Clear)
  (i64.extend_i32_s (local.get $narrow)))

(func $wideHash (param $object i32) (result i64)
  (local $narrow i32)
  (if (i32.eq (call $hasherOf (local.get $object)) (i32.const @Slot.intHash))
    (then
      (if (i32.eq (i32.load offset=@Field.intTag (local.get $object)) (i32.const 8))
        (then (return (i64.load32_u offset=@Field.intDigits (local.get $object)))))
      (return (call $wideInt (local.get $object)))))
  (local.set $narrow (call $PyObject_Hash (local.get $object)))
  (if (i32.eq (local.get $narrow) (i32.const -1)) (then (return (i64.const -1))))
  (call $widen (local.get $object) (call $hasherOf (local.get $object)) (local.get $narrow)))

;; ---- What a program sees ----

(func (export "replace @StockFunction.hash") (param i32) (param $object i32) (result i32)
  (local $wide i64)
  (if (i64.eq (local.tee $wide (call $wideHash (local.get $object))) (i64.const -1)) (then (return (i32.const 0))))
  (call $PyLong_FromLongLong (local.get $wide)))

(func (export "replace @StockFunction.hashMethod") (param $object i32) (param $args i32) (param $hasher i32) (result i32)
  (local $int i32) (local $narrow i32)
  (local.set $int (call $stock.hashMethod (local.get $object) (local.get $args) (local.get $hasher)))
  (if (i32.eqz (local.get $int)) (then (return (i32.const 0))))
  (local.set $narrow (i32.wrap_i64 (call $PyLong_AsLongLong (local.get $int))))
  (call $Py_DecRef (local.get $int))
  (call $PyLong_FromLongLong (call $widen (local.get $object) (local.get $hasher) (local.get $narrow))))

;; Where a set looks next after a collision depends on the key's hash, shifted by five more bits each time. This gives
;; those bits of the wide hash. In a table of over 65,536 places even the first place would need the wide hash, which
;; would have to be worked out again for each key at each resizing. There the narrow one is used throughout.
(func (export "patch shiftedHash") (param $key i32) (param $narrow i32) (param $mask i32) (param $shift i32) (result i32)
  (local $wide i64)
  (if (i32.ge_u (local.get $shift) (i32.const 64)) (then (return (i32.const 0))))
  (local.set $wide (i64.extend_i32_s (local.get $narrow)))
  (if (i32.and
        (i32.le_u (local.get $mask) (i32.const 0xffff))
        (i64.gt_u (i64.extend_i32_u (local.get $mask)) (i64.shr_u (i64.const 0xffff) (i64.extend_i32_u (local.get $shift)))))
    (then (local.set $wide (call $widen (local.get $key) (call $hasherOf (local.get $key)) (local.get $narrow)))))
  (i32.wrap_i64 (i64.shr_u (local.get $wide) (i64.extend_i32_u (local.get $shift)))))
