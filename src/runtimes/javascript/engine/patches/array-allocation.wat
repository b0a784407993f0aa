;; `toReversed`, `toSorted`, `toSpliced` and `with` allocate their result at its full length, and then fill it. A getter
;; or a Proxy could start the collector meanwhile, which read the unfilled items as values. Now they are undefined.
(func $allocateArray (param $context i32) (param $length i64) (result i64)
  (local $array i64) (local $item i32) (local $end i32)
  (local.set $array (call $stock.allocateArray (local.get $context) (local.get $length)))
  (if (i64.ne (local.get $array) (i64.const Boxed.exception))
    (then
      (local.set $item (i32.load offset=JsObject.items (i32.wrap_i64 (local.get $array))))
      (local.set $end (i32.add (local.get $item) (i32.shl (i32.wrap_i64 (local.get $length)) (i32.const 3))))
      (loop $fill
        (if (i32.lt_u (local.get $item) (local.get $end))
          (then
            (i64.store (local.get $item) (i64.const Boxed.undefined))
            (local.set $item (i32.add (local.get $item) (i32.const 8)))
            (br $fill))))))
  (local.get $array))
