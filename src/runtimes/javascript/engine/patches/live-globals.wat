;; The global of a `vm` context must forward everything to an object of the program's. So the library makes a Proxy the
;; context's global (`interceptGlobal` in context-hooks.ts), where the engine expects an object of its own class.
;; The Proxy has no properties in its shape, so every global is "not yet defined" to the compiler, and is looked up
;; each time. The list of such variables stays with the first global, which the Proxy keeps in a spare word.

(func $isProxy (param $value i64) (result i32)
  (if (result i32) (i64.ge_u (local.get $value) (i64.const Boxed.object))
    (then (i32.eq (i32.load16_u offset=JsObject.classId (i32.wrap_i64 (local.get $value))) (i32.const ClassId.proxy)))
    (else (i32.const 0))))

(func $undefinedVariables (param $context i32) (param $given i64) (result i64)
  (if (result i64) (call $isProxy (i64.load offset=Context.global (local.get $context)))
    (then
      (i64.load offset=JsObject.data
        (i32.load offset=JsObject.items (i32.load offset=Context.global (local.get $context)))))
    (else (local.get $given))))
(@prepend $getUndefinedVariable (local.set $1 (call $undefinedVariables (local.get $0) (local.get $1))))
(@prepend $takeUndefinedVariable (local.set $1 (call $undefinedVariables (local.get $0) (local.get $1))))

;; A `var` or function ($9) is declared on the Proxy's target, and then treated as on a global that cannot be extended.
(@edit $makeClosure
  (@find (br_if $block24 _))
  (@with
    (if (call $isProxy (i64.load offset=Context.global (local.get $0)))
      (then
        (br_if $block1 (i32.lt_s (call $declareGlobal (local.get $0) (local.get $6) (local.get $9)) (i32.const 0)))
        (br $block24)))
    (@found)))

;; A declared function is stored straight into its variable. It must be assigned, to reach the Proxy.
;; $1 is the function being compiled, which starts with its context.
(@edit $createFunction
  (@find (i32.const Op.putVarRef))
  (@with
    (select (i32.const Op.putVar) (@found)
      (call $isProxy (i64.load offset=Context.global (i32.load (local.get $1)))))))

(func $declareGlobal (param $context i32) (param $proxy i32) (param $name i32) (result i32)
  (local $target i64)
  (local.set $target (i64.load offset=JsProxy.target (i32.load offset=JsObject.data (local.get $proxy))))
  (if (result i32) (call $hasProperty (local.get $context) (local.get $target) (local.get $name))
    (then (i32.const 0))
    (else
      (call $defineProperty (local.get $context) (local.get $target) (local.get $name)
        (i64.const Boxed.undefined) (i64.const Boxed.undefined) (i64.const Boxed.undefined)
        (i32.const 0x2707))))) ;; A value that is configurable, writable and enumerable.

;; $4 asks for a ReferenceError if there is no such property, which a Proxy's `get` cannot tell.
(@prepend $getProperty
  (if (local.get $4)
    (then
      (if (call $isProxy (local.get $1)) (then (return (call $readGlobal (local.get $0) (local.get $1) (local.get $2))))))))

(func $readGlobal (param $context i32) (param $proxy i64) (param $name i32) (result i64)
  (local $value i64) (local $has i32)
  (local.set $value (call $getProperty (local.get $context) (local.get $proxy) (local.get $name) (local.get $proxy) (i32.const 0)))
  (if (i64.ne (local.get $value) (i64.const Boxed.undefined)) (then (return (local.get $value))))
  (local.set $has (call $hasProperty (local.get $context) (local.get $proxy) (local.get $name)))
  (if (i32.gt_s (local.get $has) (i32.const 0)) (then (return (local.get $value))))
  (if (i32.eqz (local.get $has)) (then (call $throwNotDefined (local.get $context) (local.get $name))))
  (i64.const Boxed.exception))
