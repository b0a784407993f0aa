;; `2 ** -24` printed as 5.9604644775390625e-8, and not 5.960464477539063e-8. The engine tries fewer and fewer digits,
;; rounding to the nearest, until they no longer read back as the number. Above a power of two the floats are twice as
;; far apart as below it, so there the digits may still read back when they are rounded up.
;; This comes just after the rounding. $22 is the float's mantissa, $2 the radix, and $6 is 0 in the first try, which
;; always reads back. The digits are $20, and also a long number at 8 in the frame, which reading back consumes.
(@edit $formatNumber
  (@find (local.set $7 (local.get $12)))
  (@with
    (if (i32.and
          (i32.and (local.get $6) (i32.eq (local.get $2) (i32.const 10)))
          (i64.eq (local.get $22) (i64.const 0x10000000000000)))
      (then
        (if (i64.ne
              (local.get $22)
              (call $roundToFloat
                (i32.add (local.get $8) (i32.const 444)) (i32.add (local.get $8) (i32.const 8))
                (local.get $14) (local.get $13) (i32.sub (local.get $5) (local.get $12))))
          (then (local.set $20 (i64.add (local.get $20) (i64.const 1)))))))
    (@found)))
