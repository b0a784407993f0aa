;; `AsyncLocalStorage` needs a value that follows the program across `await` and `then`. The present one is the first
;; property of an object of the library's (guest/core/async-context.ts), so that timers and I/O can carry it without
;; asking the host. Until the library has put that object in `Scratch.asyncHolder`, nothing is carried.
;;
;; A reaction keeps the context in which it was added, and a job that of its reaction, or else the one in which it was
;; queued. Each keeps a counted reference to an object, or zero: a reaction in a word added at its end, at 32, and a
;; job in its padding, at 20.

;; Gives a new reference.
(func $currentContext (result i32)
  (local $holder i32) (local $value i64)
  (if (i32.eqz (local.tee $holder (i32.load (i32.const Scratch.asyncHolder)))) (then (return (i32.const 0))))
  (local.set $value (i64.load (i32.load offset=JsObject.values (local.get $holder))))
  (if (i64.lt_u (local.get $value) (i64.const Boxed.object)) (then (return (i32.const 0))))
  (local.set $holder (i32.wrap_i64 (local.get $value)))
  (i32.store (local.get $holder) (i32.add (i32.load (local.get $holder)) (i32.const 1)))
  (local.get $holder))

(func $boxContext (param $context i32) (result i64)
  (select
    (i64.or (i64.const Boxed.object) (i64.extend_i32_u (local.get $context)))
    (i64.const Boxed.undefined)
    (local.get $context)))

;; Takes over the reference.
(func $enterContext (param $runtime i32) (param $context i32)
  (local $slot i32) (local $before i64)
  (if (i32.eqz (local.tee $slot (i32.load (i32.const Scratch.asyncHolder)))) (then (return)))
  (local.set $before (i64.load (local.tee $slot (i32.load offset=JsObject.values (local.get $slot)))))
  (i64.store (local.get $slot) (call $boxContext (local.get $context)))
  (call $freeRuntimeValue (local.get $runtime) (local.get $before)))

;; Reactions. The new one is $8, and the one being marked for the cycle collector is $3.
(@edit $addReaction (@find (call _ (local.get $0) (i32.const 32))) (@with (call $allocateZeroed (local.get $0) (i32.const 40))))
(@edit $addReaction
  (@find (i64.store offset=24 (local.get $8) (local.get $12)))
  (@with (@found) (i32.store offset=32 (local.get $8) (call $currentContext))))
(@prepend $freeReaction
  (if (i32.load offset=32 (local.get $1))
    (then (call $freeRuntimeValue (local.get $0) (call $boxContext (i32.load offset=32 (local.get $1)))))))
(@edit $markPromise
  (@find (br_if $label (i64.lt_u (local.tee $1 (i64.load offset=24 (local.get $3))) _)))
  (@with
    (if (i32.load offset=32 (local.get $3))
      (then (call_indirect (type $0) (local.get $0) (i32.load offset=32 (local.get $3)) (local.get $2))))
    (@found)))

;; Jobs. When a promise settles, each reaction ($4) hands its context to the job that was just put last in the queue.
(@edit $enqueueJob
  (@find (i32.store offset=16 (local.get $4) (local.get $2)))
  (@with (@found) (i32.store offset=20 (local.get $4) (call $currentContext))))
(@edit $settlePromise
  (@find (call $enqueueJob ...))
  (@with
    (local.set $9 (i32.load offset=168 (i32.load offset=Context.runtime (local.get $0))))
    (@found)
    (local.set $10 (i32.load offset=168 (i32.load offset=Context.runtime (local.get $0))))
    (if (i32.ne (local.get $9) (local.get $10)) ;; There was memory for it.
      (then
        (local.set $9 (i32.load offset=20 (local.get $10)))
        (i32.store offset=20 (local.get $10) (i32.load offset=32 (local.get $4)))
        (i32.store offset=32 (local.get $4) (local.get $9))))))
(@edit $QTS_ExecutePendingJob
  (@find (i64.store align=4 (local.get $3) (i64.const 0)))
  (@with (@found) (call $enterContext (local.get $0) (i32.load offset=20 (local.get $3)))))
