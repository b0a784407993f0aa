;; With a comparison function, the stock sort read each item from the array when it compared it, so the function could
;; change or free the memory under it. This sorts a copy. It is the merge sort that V8 uses for typed arrays, for the
;; reason that array-sort.wat gives. That file has `$compare` and the `Sort` state.

;; $1 is the array, $4 its length, $10 the function and $9 the result. $block1 ends in success.
(@edit $sortTypedArray
  (@find (if (i64.ne (local.get $11) (i64.const Boxed.undefined)) _))
  (@with
    (if (i64.ne (local.get $11) (i64.const Boxed.undefined))
      (then
        (br_if $block (call $sortTypedArrayBy (local.get $0) (local.get $1) (local.get $4) (local.get $10)))
        (br $block1)))))

;; Gives 1 if something was thrown.
(func $sortTypedArrayBy (param $context i32) (param $array i64) (param $length i32) (param $function i64) (result i32)
  (local $sort i32) (local $items i32) (local $bytes i32) (local $index i32) (local $item i64) (local $failed i32)
  ;; Two lists of values. The size saturates, so that a huge one is refused.
  (local.set $bytes (i32.shl (local.get $length) (i32.const 3)))
  (local.set $items
    (call $allocate
      (local.get $context)
      (select
        (i32.shl (local.get $bytes) (i32.const 1))
        (i32.const 0x7ffffff0)
        (i32.lt_u (local.get $length) (i32.const 0x7ffffff)))))
  (if (i32.eqz (local.get $items)) (then (return (i32.const 1))))
  (local.set $sort (call $beginSort (local.get $context) (local.get $function)))
  (loop $read
    (local.set $item (call $getIndex (local.get $context) (local.get $array) (local.get $index)))
    (if (i64.eq (local.get $item) (i64.const Boxed.exception))
      (then (i32.store offset=Sort.hasFailed (local.get $sort) (i32.const 1))))
    (i64.store (call $itemAt (local.get $items) (local.get $index)) (local.get $item))
    (br_if $read (i32.lt_u (local.tee $index (i32.add (local.get $index) (i32.const 1))) (local.get $length))))

  (memory.copy (i32.add (local.get $items) (local.get $bytes)) (local.get $items) (local.get $bytes))
  (call $mergeSort
    (local.get $sort) (i32.add (local.get $items) (local.get $bytes)) (local.get $items) (local.get $length))
  (local.set $failed (call $endSort (local.get $sort)))

  ;; Setting an item frees it, and does nothing where the array has shrunk.
  (local.set $index (i32.const 0))
  (loop $write
    (local.set $item (i64.load (call $itemAt (local.get $items) (local.get $index))))
    (if (local.get $failed)
      (then (call $freeValue (local.get $context) (local.get $item)))
      (else
        (drop
          (call $setIndex
            (local.get $context) (local.get $array) (i64.extend_i32_u (local.get $index)) (local.get $item)))))
    (br_if $write (i32.lt_u (local.tee $index (i32.add (local.get $index) (i32.const 1))) (local.get $length))))
  (call $engineFree
    (i32.add (i32.load offset=Context.runtime (local.get $context)) (i32.const Runtime.mallocState))
    (local.get $items))
  (local.get $failed))

;; Both lists start with the same items. `target` ends sorted, and `source` is scratch.
(func $mergeSort (param $sort i32) (param $source i32) (param $target i32) (param $length i32)
  (local $half i32) (local $left i32) (local $middle i32) (local $right i32) (local $end i32) (local $takesLeft i32)
  (if (i32.lt_u (local.get $length) (i32.const 2)) (then (return)))
  (local.set $half (i32.shr_u (local.get $length) (i32.const 1)))
  (local.set $left (local.get $source))
  (local.set $right (local.tee $middle (call $itemAt (local.get $source) (local.get $half))))
  (local.set $end (call $itemAt (local.get $source) (local.get $length)))
  (call $mergeSort (local.get $sort) (local.get $target) (local.get $source) (local.get $half))
  (call $mergeSort
    (local.get $sort) (call $itemAt (local.get $target) (local.get $half)) (local.get $middle)
    (i32.sub (local.get $length) (local.get $half)))
  (loop $merge
    (local.set $takesLeft (i32.lt_u (local.get $left) (local.get $middle)))
    (if (i32.and (local.get $takesLeft) (i32.lt_u (local.get $right) (local.get $end)))
      (then
        (local.set $takesLeft
          (i32.eqz
            (f64.gt
              (call $compare (local.get $sort) (i64.load (local.get $left)) (i64.load (local.get $right)))
              (f64.const 0))))))
    (i64.store (local.get $target) (i64.load (select (local.get $left) (local.get $right) (local.get $takesLeft))))
    (local.set $left (call $itemAt (local.get $left) (local.get $takesLeft)))
    (local.set $right (call $itemAt (local.get $right) (i32.eqz (local.get $takesLeft))))
    (local.set $target (call $itemAt (local.get $target) (i32.const 1)))
    (br_if $merge (local.tee $length (i32.sub (local.get $length) (i32.const 1))))))
