;; The support module: what compiled code and the interpreter call, but a hello world does without. The build joins the
;; .wat files of this folder, this one first, and fills in the numbers of records.ts and of the engine's layout.ts.
;; It is not metered, so each loop in it has a fixed bound.

(import "engine" "memory" (memory 1))
(import "engine" "table" (table 1 funcref))
(import "engine" "handedWatch" (global $handedWatch (mut i32)))
(import "engine" "interpret" (func $interpret (param i32 i64 i64 i64 i32 i32 i32) (result i64)))
(import "engine" "tierUp" (func $tierUp (param i32 i32 i32) (result i32)))
(import "engine" "interruptNow" (func $interruptNow (param i32) (result i32)))
(import "engine" "engineRealloc" (func $engineRealloc (param i32 i32 i32) (result i32)))
(import "engine" "freeValue" (func $freeValue (param i32 i64)))
(import "engine" "setProperty" (func $setProperty (param i32 i64 i32 i64 i64 i32) (result i32)))
(import "engine" "defineValue" (func $defineValue (param i32 i64 i32 i64 i32) (result i32)))
(import "engine" "getElement" (func $getElement (param i32 i64 i64) (result i64)))
(import "engine" "compareStrictly" (func $compareStrictly (param i32 i64 i64 i32) (result i32)))
(import "engine" "toBoolean" (func $toBoolean (param i32 i64) (result i32)))
;; How many arrivals at a site make it hot, and how often its code may give up before it is compiled anew.
(import "engine" "hotCount" (global $hotCount i32))
(import "engine" "maxFailures" (global $maxFailures i32))

(func $isObject (param $value i64) (result i32)
  (i64.ge_u (local.get $value) (i64.const Boxed.object)))

(func $classOf (param $object i32) (result i32)
  (i32.load16_u offset=JsObject.classId (local.get $object)))

(func $isTypedArray (param $object i32) (result i32)
  (i32.le_u
    (i32.sub (call $classOf (local.get $object)) (i32.const TypedClass.uint8Clamped))
    (i32.sub (i32.const TypedClass.float64) (i32.const TypedClass.uint8Clamped))))

(func $keep (param $value i64) (result i64)
  (if (i64.ge_u (local.get $value) (i64.const Boxed.counted))
    (then (call $keepPointer (i32.wrap_i64 (local.get $value)))))
  (local.get $value))

(func $keepPointer (param $pointer i32)
  (i32.store (local.get $pointer) (i32.add (i32.load (local.get $pointer)) (i32.const 1))))

;; A native function's `Native` number.
(func $nativeOf (param $function i32) (result i32)
  (i32.or
    (i32.load offset=NativeFunction.code (local.get $function))
    (i32.shl (i32.load8_u offset=NativeFunction.variant (local.get $function)) (i32.const NATIVE_VARIANT_SHIFT))))
