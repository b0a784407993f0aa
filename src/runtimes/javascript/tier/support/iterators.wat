;; `for…of` and destructuring over an array, while its iterator is the engine's own. Each function takes the address of
;; the loop's operands in the frame: the iterator, its `next`, and a marker. It gives 0, with nothing done, in any other case.
;;
;; To make and free the iterator is most of what `const [x, y] = pair` costs. So one that nothing else has seen is kept
;; for the next loop, in `Scratch.spareIterators`: a count, and then the objects.

(func $isNative (param $value i64) (param $native i32) (result i32)
  (if (i32.eqz (call $isObject (local.get $value))) (then (return (i32.const 0))))
  (if (i32.ne (call $classOf (i32.wrap_i64 (local.get $value))) (i32.const ClassId.nativeFunction)) (then (return (i32.const 0))))
  (i32.eq (call $nativeOf (i32.wrap_i64 (local.get $value))) (local.get $native)))

(func $iteratorPrototype (param $context i32) (result i32)
  (i32.load
    (i32.add (i32.load offset=CLASS_PROTOTYPES (local.get $context)) (i32.shl (i32.const ARRAY_ITERATOR_CLASS) (i32.const 3)))))

(func (export "startArray") (param $context i32) (param $operands i32) (result i32)
  (local $array i64) (local $method i64) (local $count i32) (local $iterator i32) (local $state i32)
  (block $unusual
    (br_if $unusual (i32.load (i32.const Scratch.hasOriginals)))
    (br_if $unusual (i32.eqz (local.tee $count (i32.load (i32.const Scratch.spareIterators)))))
    (br_if $unusual (i32.eqz (call $isObject (local.tee $array (i64.load (local.get $operands))))))
    (local.set $method (call $findValue (i32.wrap_i64 (local.get $array)) (i32.const ITERATOR_ATOM)))
    (br_if $unusual (i32.eqz (call $isNative (local.get $method) (i32.const Native.values))))
    (local.set $iterator (i32.load offset=Scratch.spareIterators (i32.shl (local.get $count) (i32.const 2))))
    ;; A native function's data is its context.
    (br_if $unusual
      (i32.ne
        (call $prototypeOf (local.get $iterator))
        (call $iteratorPrototype (i32.load offset=JsObject.data (i32.wrap_i64 (local.get $method))))))
    (local.set $method (call $findValue (local.get $iterator) (i32.const Atom.next)))
    (br_if $unusual (i32.eqz (call $isNative (local.get $method) (i32.const Native.nextItem))))
    (i32.store (i32.const Scratch.spareIterators) (i32.sub (local.get $count) (i32.const 1)))
    (local.set $state (i32.load offset=JsObject.data (local.get $iterator)))
    (i64.store offset=ArrayIterator.source (local.get $state) (local.get $array))
    (i32.store offset=ArrayIterator.kind (local.get $state) (i32.const ITERATES_VALUES))
    (i32.store offset=ArrayIterator.index (local.get $state) (i32.const 0))
    (i64.store (local.get $operands) (i64.or (i64.const Boxed.object) (i64.extend_i32_u (local.get $iterator))))
    (i64.store offset=8 (local.get $operands) (call $keep (local.get $method)))
    (return (i32.const 1)))
  (i32.const 0))

;; Takes an array's iterator off the stack. With `$isDone` it has given its last item, and lets go of the array in any case.
(func $dropIterator (export "dropIterator") (param $context i32) (param $operands i32) (param $isDone i32)
  (local $value i64) (local $iterator i32) (local $count i32) (local $isSpare i32) (local $state i32) (local $array i64)
  (local.set $iterator (i32.wrap_i64 (local.tee $value (i64.load (local.get $operands)))))
  (i64.store (local.get $operands) (i64.const Boxed.undefined))
  (local.set $count (i32.load (i32.const Scratch.spareIterators)))
  (local.set $isSpare
    (i32.and
      (i32.and (i32.eq (i32.load (local.get $iterator)) (i32.const 1)) (i32.lt_u (local.get $count) (i32.const MAX_SPARE_ITERATORS)))
      (i32.and
        (i32.eqz
          (i32.or
            (i32.load offset=WEAK_COUNT (local.get $iterator))
            (i32.load offset=Shape.count (i32.load offset=JsObject.shape (local.get $iterator)))))
        (i32.eq (call $prototypeOf (local.get $iterator)) (call $iteratorPrototype (local.get $context))))))
  (if (i32.or (local.get $isSpare) (local.get $isDone))
    (then
      (local.set $array (i64.load offset=ArrayIterator.source (local.tee $state (i32.load offset=JsObject.data (local.get $iterator)))))
      (i64.store offset=ArrayIterator.source (local.get $state) (i64.const Boxed.undefined))
      (call $freeValue (local.get $context) (local.get $array))))
  (if (i32.eqz (local.get $isSpare)) (then (call $freeValue (local.get $context) (local.get $value)) (return)))
  (i32.store (i32.const Scratch.spareIterators) (local.tee $count (i32.add (local.get $count) (i32.const 1))))
  (i32.store offset=Scratch.spareIterators (i32.shl (local.get $count) (i32.const 2)) (local.get $iterator)))

;; The end of a loop or a pattern, if there is no `return` to call. The iterator is undefined once it is done.
(func (export "closeArray") (param $context i32) (param $operands i32) (result i32)
  (local $iterator i64)
  (if (i64.ne (local.tee $iterator (i64.load (local.get $operands))) (i64.const Boxed.undefined))
    (then
      (if (i32.or (i32.load (i32.const Scratch.hasOriginals)) (i32.eqz (call $isObject (local.get $iterator))))
        (then (return (i32.const 0))))
      (if (i32.ne (call $classOf (i32.wrap_i64 (local.get $iterator))) (i32.const ARRAY_ITERATOR_CLASS)) (then (return (i32.const 0))))
      (if (i64.ne (call $findValue (i32.wrap_i64 (local.get $iterator)) (i32.const Atom.return)) (i64.const Boxed.undefined))
        (then (return (i32.const 0))))
      (call $dropIterator (local.get $context) (local.get $operands) (i32.const 0))))
  (call $freeValue (local.get $context) (i64.load offset=8 (local.get $operands)))
  (i32.const 1))
