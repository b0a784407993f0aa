;; `BigInt.asUintN` shares its code with `asIntN`, and a BigInt is stored in two's complement, in 32-bit limbs. The code
;; left a number alone if it had no more bits than were asked for, though it was negative, and gave a result whose top
;; bit was set no zero limb above it. Either way it came out negative, and right but for its endless sign bits.
;; So a negative result is copied, cut off at the bits asked for.

;; $1 is the result and $4 whether this is `asIntN`. The count of bits is at 8 in the frame, $2.
(@edit $truncateBigInt
  (@find (global.set $global$0 (i32.add (local.get $2) (i32.const 16))))
  (@with
    (if (i32.and (i32.eqz (local.get $4)) (i64.ne (local.get $1) (i64.const Boxed.exception)))
      (then (local.set $1 (call $withoutSign (local.get $0) (local.get $1) (i64.load offset=8 (local.get $2))))))
    (@found)))

;; Frees `value`.
(func $withoutSign (param $context i32) (param $value i64) (param $bits i64) (result i64)
  (local $isShort i32) (local $length i32) (local $top i32) (local $result i32) (local $limbs i32) (local $last i32)
  ;; A short BigInt is its one limb. A long one points to its limbs, of which the last holds the sign.
  (local.set $top (i32.wrap_i64 (local.get $value)))
  (local.set $isShort (i64.ge_s (local.get $value) (i64.const 0)))
  (if (i32.eqz (local.get $isShort))
    (then
      (local.set $length (i32.shl (i32.load offset=JsBigInt.length (local.get $top)) (i32.const 2)))
      (local.set $top
        (i32.load offset=JsBigInt.limbs (i32.sub (i32.add (local.get $top) (local.get $length)) (i32.const 4))))))
  (if (i32.ge_s (local.get $top) (i32.const 0)) (then (return (local.get $value))))

  ;; One limb more than the whole limbs, for the odd bits and the sign. `$newBigInt` refuses a size that is too large.
  (local.set $last
    (select
      (i32.wrap_i64 (i64.shr_u (local.get $bits) (i64.const 5)))
      (i32.const 0x7ffffff)
      (i64.lt_u (local.get $bits) (i64.const 0x100000000))))
  (if (local.tee $result (call $newBigInt (local.get $context) (i32.add (local.get $last) (i32.const 1))))
    (then
      (local.set $limbs (i32.add (local.get $result) (i32.const JsBigInt.limbs)))
      (local.set $last (i32.shl (local.get $last) (i32.const 2)))
      (memory.fill (local.get $limbs) (i32.const 0xff) (i32.add (local.get $last) (i32.const 4)))
      (if (local.get $isShort)
        (then (i32.store (local.get $limbs) (local.get $top)))
        (else
          (memory.copy
            (local.get $limbs)
            (i32.add (i32.wrap_i64 (local.get $value)) (i32.const JsBigInt.limbs))
            (local.get $length))))
      (local.set $last (i32.add (local.get $limbs) (local.get $last)))
      ;; A shift counts modulo 32.
      (i32.store (local.get $last)
        (i32.and
          (i32.load (local.get $last))
          (i32.sub (i32.shl (i32.const 1) (i32.wrap_i64 (local.get $bits))) (i32.const 1))))))
  (call $freeValue (local.get $context) (local.get $value))
  (if (result i64) (local.get $result)
    (then (call $compactBigInt (local.get $context) (call $normalizeBigInt (local.get $context) (local.get $result))))
    (else (i64.const Boxed.exception))))
