;; A bound function has its target's prototype. It had `Function.prototype`, so a bound async function was no longer one.
(@edit $bind (@find (call $newObject ...)) (@with (call $newBoundFunction (local.get $0) (local.get $1))))

(func $newBoundFunction (param $context i32) (param $target i64) (result i64)
  (local $prototype i64) (local $bound i64)
  (local.set $prototype (call $getPrototype (local.get $context) (local.get $target)))
  (if (i64.eq (local.get $prototype) (i64.const Boxed.exception)) (then (return (local.get $prototype))))
  (local.set $bound (call $newObject (local.get $context) (local.get $prototype) (i32.const ClassId.boundFunction)))
  (call $freeValue (local.get $context) (local.get $prototype))
  (local.get $bound))
