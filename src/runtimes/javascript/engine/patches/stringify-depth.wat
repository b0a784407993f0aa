;; JSON.stringify looks for a cycle at each level, so its time is the square of its depth, and its frame is tiny.
;; This makes the engine's stack run out at about the depth where V8's does.
(func $stringifyValue (param $context i32) (param $state i32) (param $holder i64) (param $value i64) (result i32)
  (local $status i32)
  (global.set $global$0 (i32.sub (global.get $global$0) (i32.const 768)))
  (local.set $status
    (call $stock.stringifyValue (local.get $context) (local.get $state) (local.get $holder) (local.get $value)))
  (global.set $global$0 (i32.add (global.get $global$0) (i32.const 768)))
  (local.get $status))
