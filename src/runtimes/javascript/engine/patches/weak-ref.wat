;; `new WeakRef({}).deref()` was undefined: the engine counts references, so it freed the target at once. The standard
;; keeps a new target until the promise jobs have run out. Those targets are in a list, each node a value and the next.
(@edit $constructWeakRef
  (@find (local.set $4 (call $newWeakReference (local.get $5))))
  (@with (call $keepTarget (local.get $0) (local.get $5)) (@found)))

(func $keepTarget (param $context i32) (param $target i64)
  (local $node i32) (local $pointer i32)
  (if (i32.eqz (local.tee $node (call $malloc (i32.const 12)))) (then (return)))
  (local.set $pointer (i32.wrap_i64 (local.get $target)))
  (i32.store (local.get $pointer) (i32.add (i32.load (local.get $pointer)) (i32.const 1))) ;; Its count of references.
  (i64.store (local.get $node) (local.get $target))
  (i32.store offset=8 (local.get $node) (i32.load (i32.const Scratch.keptTargets)))
  (i32.store (i32.const Scratch.keptTargets) (local.get $node)))

(func $QTS_ExecutePendingJob (param $runtime i32) (param $maxJobs i32) (param $context i32) (result i32)
  (local $result i32) (local $node i32)
  (local.set $result (call $stock.QTS_ExecutePendingJob (local.get $runtime) (local.get $maxJobs) (local.get $context)))
  (loop $release
    (if (local.tee $node (i32.load (i32.const Scratch.keptTargets)))
      (then
        (i32.store (i32.const Scratch.keptTargets) (i32.load offset=8 (local.get $node)))
        (call $freeRuntimeValue (local.get $runtime) (i64.load (local.get $node)))
        (call $free (local.get $node))
        (br $release))))
  (local.get $result))
