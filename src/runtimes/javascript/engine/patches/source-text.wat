;; A function with no source prints on one line, as in V8, and with no name if it is bound or a proxy.
;; The new ending is shorter than the stock one, whose place it takes.
(data (i32.const NATIVE_BODY) "() { [native code] }\00")
(@expect $functionText (@find (i32.const NATIVE_BODY)))
(@edit $functionText
  (@find (call $getProperty ...))
  (@with
    (if (result i64) (call $isWrapper (i32.wrap_i64 (local.get $1)))
      (then (i64.const Boxed.undefined))
      (else (@found)))))

(func $isWrapper (param $function i32) (result i32)
  (local $class i32)
  (local.set $class (i32.load16_u offset=JsObject.classId (local.get $function)))
  (i32.or
    (i32.eq (local.get $class) (i32.const ClassId.boundFunction))
    (i32.eq (local.get $class) (i32.const ClassId.proxy))))

;; A pattern's `source` must read back as a literal, so it can hold no line break. The engine left U+2028 and U+2029
;; as they were, and any break after a backslash. Its loop writes $3, and then $5 unless that is -1.
(@edit $regExpSource
  (@find (drop (call $putCharacter (local.tee $2 ...) (local.get $3))))
  (@with
    (call $putPatternPair (i32.add (local.get $7) (i32.const 8)) (local.get $3) (local.get $5))
    (local.set $5 (i32.const -1))))

(func $putPatternPair (param $buffer i32) (param $first i32) (param $second i32)
  (if (i32.eq (i32.or (local.get $first) (i32.const 1)) (i32.const 0x2029))
    (then
      (local.set $second (local.get $first))
      (local.set $first (i32.const 0x5c)))) ;; A backslash.
  (drop (call $putCharacter (local.get $buffer) (local.get $first)))
  (if (i32.lt_s (local.get $second) (i32.const 0)) (then (return)))

  (if (i32.eq (local.get $second) (i32.const 0x0a)) (then (local.set $second (i32.const 0x6e)))) ;; "n"
  (if (i32.eq (local.get $second) (i32.const 0x0d)) (then (local.set $second (i32.const 0x72)))) ;; "r"
  (if (i32.eq (i32.or (local.get $second) (i32.const 1)) (i32.const 0x2029))
    (then
      ;; "u202", and then "8" or "9".
      (drop (call $putCharacter (local.get $buffer) (i32.const 0x75)))
      (drop (call $putCharacter (local.get $buffer) (i32.const 0x32)))
      (drop (call $putCharacter (local.get $buffer) (i32.const 0x30)))
      (drop (call $putCharacter (local.get $buffer) (i32.const 0x32)))
      (local.set $second (i32.add (i32.const 0x38) (i32.and (local.get $second) (i32.const 1))))))
  (drop (call $putCharacter (local.get $buffer) (local.get $second))))
