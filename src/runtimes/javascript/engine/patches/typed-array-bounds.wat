;; A guest's getter or `valueOf` can shrink or detach a buffer after the engine has checked a length against it.
;; The engine then read and wrote past the buffer's end. (So did `sort`, which typed-array-sort.wat replaces.)

;; `new Uint8Array(buffer, offset, length)` read its prototype, which can run a getter, after its checks.
;; So the last step checks again. $2 is the buffer, $3 the offset, $4 the length, and $5 says that the array follows the
;; buffer's length. By here $1 is the log of an item's size.
(@edit $initTypedArray
  (@find (local.set $1 (i64.load8_u _)))
  (@with
    (@found)
    (local.set $4
      (call $lengthThatFits
        (local.get $0) (i32.load offset=JsObject.data (i32.wrap_i64 (local.get $2)))
        (local.get $3) (local.get $4) (local.get $1) (local.get $5)))
    (if (i64.lt_s (local.get $4) (i64.const 0))
      (then (call $freeValue (local.get $0) (local.get $2)) (return (i32.const -1))))))

;; Throws and gives -1 if there is none.
(func $lengthThatFits
  (param $context i32) (param $buffer i32) (param $offset i64) (param $length i64) (param $sizeLog i64)
  (param $followsBuffer i32) (result i64)
  (local $room i64)
  (if (i32.load8_u offset=JsArrayBuffer.isDetached (local.get $buffer))
    (then (call $throwDetached (local.get $context)) (return (i64.const -1))))
  (local.set $room
    (i64.shr_s
      (i64.sub (i64.load32_u offset=JsArrayBuffer.length (local.get $buffer)) (local.get $offset))
      (local.get $sizeLog)))
  (if (local.get $followsBuffer) (then (local.set $length (local.get $room))))
  (if (i32.or (i64.lt_s (local.get $room) (i64.const 0)) (i64.gt_s (local.get $length) (local.get $room)))
    (then (call $throwOutOfBounds (local.get $context)) (return (i64.const -1))))
  (local.get $length))

;; `with` and `new Uint8Array(other)` copied the bytes of a length ($4) that the source ($8) might no longer have.
;; Then the items now go one by one, as they do between two types of array.
(@edit $copyTypedArray
  (@find (i32.ne (i32.load16_u offset=JsObject.classId (local.get $8)) (local.get $3)))
  (@with (i32.or (@found) (i32.lt_u (i32.load offset=JsObject.count (local.get $8)) (local.get $4)))))
