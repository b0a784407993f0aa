;; Code from `eval` or `new Function` was named "<input>", so an `import()` in it had no file to resolve from.
;; Its name is now that, followed by the name of the file that compiled it. $6 is the source.
(@edit $evaluateString
  (@find (local.set $2 (call $evaluateText ...)))
  (@with
    (local.set $2
      (call $evaluateFrom (local.get $0) (local.get $1) (local.get $6) (i32.load offset=12 (local.get $5))
        (local.get $3) (local.get $4)))))

(func $evaluateFrom
  (param $context i32) (param $this i64) (param $source i32) (param $length i32) (param $flags i32) (param $scope i32)
  (result i64)
  (local $name i32) (local $result i64)
  (local.set $name (call $originName (local.get $context)))
  (local.set $result
    (call $evaluateText (local.get $context) (local.get $this) (local.get $source) (local.get $length)
      (select (local.get $name) (i32.const INPUT_NAME) (local.get $name)) (local.get $flags) (local.get $scope)))
  (call $freeText (local.get $context) (local.get $name))
  (local.get $result))

;; Zero if no file is running.
(func $originName (param $context i32) (result i32)
  (local $runtime i32) (local $innermost i32) (local $frame i32) (local $atom i32) (local $name i64) (local $text i32)
  (local.set $runtime (i32.load offset=Context.runtime (local.get $context)))
  (local.set $frame (local.tee $innermost (i32.load offset=Runtime.frame (local.get $runtime))))
  (loop $outwards ;; Past `Function` or `eval` itself.
    (if (i32.and (i32.ne (local.get $frame) (i32.const 0)) (i32.eqz (local.get $atom)))
      (then
        (i32.store offset=Runtime.frame (local.get $runtime) (local.get $frame))
        (local.set $atom (call $runningFile (local.get $context)))
        (local.set $frame (i32.load offset=Frame.caller (local.get $frame)))
        (br $outwards))))
  (i32.store offset=Runtime.frame (local.get $runtime) (local.get $innermost))
  (if (i32.eqz (local.get $atom)) (then (return (i32.const 0))))
  (local.set $name (call $atomToValue (local.get $context) (local.get $atom)))
  (call $freeAtom (local.get $context) (local.get $atom))
  (if (i64.eq (local.get $name) (i64.const Boxed.exception)) (then (return (i32.const 0))))
  ;; Code that such code compiles has the same name.
  (if (i32.ne (i32.load offset=JsString.characters (i32.wrap_i64 (local.get $name))) (i32.load (i32.const INPUT_NAME)))
    (then
      (local.set $name
        (call $surroundString (local.get $context) (i32.const INPUT_NAME) (local.get $name) (i32.const 7+INPUT_NAME)))))
  (if (i64.eq (local.get $name) (i64.const Boxed.exception)) (then (return (i32.const 0))))
  (local.set $text (call $toText (local.get $context) (i32.const 0) (local.get $name)))
  (call $freeValue (local.get $context) (local.get $name))
  (local.get $text))
