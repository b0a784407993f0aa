;; `Object.defineProperties` asked which descriptors are enumerable before it read any, so it missed what a getter
;; changed meanwhile. It now lists them all, by dropping 16 from the flags, and asks just before it reads each.
;; $9 holds them, $7 is the list of two-word entries, and $5 counts.
(@edit $defineProperties (@find (i32.const 19)) (@with (i32.const 3)))
(@edit $defineProperties
  (@find (if (i32.eq (local.get $5) (local.get $6)) ...))
  (@with
    (@found)
    (local.set $3
      (call $isEnumerable
        (local.get $0) (i32.wrap_i64 (local.get $9))
        (i32.load offset=4 (i32.add (local.get $7) (i32.shl (local.get $5) (i32.const 3))))))
    (br_if $block1 (i32.lt_s (local.get $3) (i32.const 0)))
    (if (i32.eqz (local.get $3)) (then (local.set $5 (i32.add (local.get $5) (i32.const 1))) (br $label)))))

;; -1 for an exception. A descriptor is a word of flags, and from 8 on a value, a getter and a setter.
(func $isEnumerable (param $context i32) (param $object i32) (param $name i32) (result i32)
  (local $descriptor i32) (local $result i32)
  (global.set $global$0 (local.tee $descriptor (i32.sub (global.get $global$0) (i32.const 32))))
  (local.set $result (call $getOwnProperty (local.get $context) (local.get $descriptor) (local.get $object) (local.get $name)))
  (if (i32.gt_s (local.get $result) (i32.const 0))
    (then
      (local.set $result (i32.and (i32.load (local.get $descriptor)) (i32.const PropertyFlag.enumerable)))
      (call $freeValue (local.get $context) (i64.load offset=8 (local.get $descriptor)))
      (call $freeValue (local.get $context) (i64.load offset=16 (local.get $descriptor)))
      (call $freeValue (local.get $context) (i64.load offset=24 (local.get $descriptor)))))
  (global.set $global$0 (i32.add (local.get $descriptor) (i32.const 32)))
  (local.get $result))
