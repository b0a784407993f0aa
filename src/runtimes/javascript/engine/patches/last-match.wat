;; The engine has no `RegExp.$1`, `RegExp.lastMatch` and so on, so programs that use them read undefined.
;; This notes the program's last match in a `LastMatch`, from which guest/core/language.ts defines them.
;; `text` points to a string's characters. `groups` gets the start and end of each group as addresses, or zero.
(func $runRegExp
  (param $groups i32) (param $program i32) (param $text i32) (param $start i32) (param $length i32) (param $isWide i32)
  (param $context i32) (result i32)
  (local $status i32) (local $string i32) (local $bytes i32)
  (call $dropNeedlessSearch (local.get $program)) ;; See anchored-patterns.wat.
  (local.set $status
    (call $stock.runRegExp
      (local.get $groups) (local.get $program) (local.get $text) (local.get $start) (local.get $length)
      (local.get $isWide) (local.get $context)))
  (if (i32.ne (local.get $status) (i32.const 1)) (then (return (local.get $status))))
  (if (call $isLibraryRunning (local.get $context)) (then (return (i32.const 1))))

  (local.set $string (i32.sub (local.get $text) (i32.const JsString.characters)))
  (i32.store (local.get $string) (i32.add (i32.load (local.get $string)) (i32.const 1))) ;; Its count of references.
  (call $freeValue (local.get $context) (i64.load (i32.const LastMatch.input)))
  (i64.store (i32.const LastMatch.input) (i64.or (i64.const Boxed.string) (i64.extend_i32_u (local.get $string))))
  (local.set $bytes (i32.shl (i32.load8_u offset=RegExpProgram.groupCount (local.get $program)) (i32.const 3)))
  (i32.store (i32.const LastMatch.bytes) (local.get $bytes))
  (loop $copy
    (local.set $bytes (i32.sub (local.get $bytes) (i32.const 8)))
    (i64.store offset=LastMatch.groups (local.get $bytes) (i64.load (i32.add (local.get $groups) (local.get $bytes))))
    (br_if $copy (local.get $bytes)))
  (i32.const 1))
