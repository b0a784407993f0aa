;; Operations on values of any kind. None takes a reference from its caller, or runs any of the guest's code.

(func (export "isTruthy") (param $context i32) (param $value i64) (result i32)
  (call $toBoolean (local.get $context) (call $keep (local.get $value))))

(func (export "areIdentical") (param $context i32) (param $a i64) (param $b i64) (result i32)
  (local $tagA i32) (local $tagB i32)
  (local.set $tagA (i32.wrap_i64 (i64.shr_u (local.get $a) (i64.const 32))))
  (local.set $tagB (i32.wrap_i64 (i64.shr_u (local.get $b) (i64.const 32))))
  (if (i32.or
        (i32.or (call $isUnique (local.get $tagA)) (call $isUnique (local.get $tagB)))
        (i32.eqz (i32.or (local.get $tagA) (local.get $tagB))))
    (then (return (i64.eq (local.get $a) (local.get $b)))))
  (if (i32.and (i32.eq (local.get $tagA) (i32.const Tag.string)) (i32.eq (local.get $tagB) (i32.const Tag.string)))
    (then
      (if (i64.eq (local.get $a) (local.get $b)) (then (return (i32.const 1))))
      (if (call $mustDiffer (i32.wrap_i64 (local.get $a)) (i32.wrap_i64 (local.get $b))) (then (return (i32.const 0))))))
  (call $compareStrictly (local.get $context) (call $keep (local.get $a)) (call $keep (local.get $b)) (i32.const 0)))

;; An object, a boolean, null or undefined: it equals only what has the same bits.
(func $isUnique (param $tag i32) (result i32)
  (i32.or (i32.eq (local.get $tag) (i32.const Tag.object)) (i32.le_u (i32.sub (local.get $tag) (i32.const Tag.boolean)) (i32.const 2))))

;; For two strings at different addresses. The low byte of the first character is in one place for both widths.
(func $mustDiffer (param $a i32) (param $b i32) (result i32)
  (local $length i32)
  (local.set $length (i32.shl (i32.load offset=JsString.length (local.get $a)) (i32.const 1)))
  (if (i32.ne (local.get $length) (i32.shl (i32.load offset=JsString.length (local.get $b)) (i32.const 1)))
    (then (return (i32.const 1))))
  (i32.and
    (i32.ne (local.get $length) (i32.const 0))
    (i32.ne (i32.load8_u offset=JsString.characters (local.get $a)) (i32.load8_u offset=JsString.characters (local.get $b)))))

;; `text[index]` for a Latin-1 character, as a string that lives as long as the process. 0 if there is no memory for it.
(func (export "characterAt") (param $context i32) (param $text i64) (param $index i32) (param $code i32) (result i32)
  (local $made i64)
  (local.set $code (i32.shl (local.get $code) (i32.const 2)))
  (if (i32.eqz (i32.load offset=Scratch.characters (local.get $code)))
    (then
      (local.set $made (call $getElement (local.get $context) (local.get $text) (i64.extend_i32_u (local.get $index))))
      (if (i64.eq (local.get $made) (i64.const Boxed.exception)) (then (return (i32.const 0))))
      (i32.store offset=Scratch.characters (local.get $code) (i32.wrap_i64 (local.get $made)))))
  (i32.load offset=Scratch.characters (local.get $code)))
