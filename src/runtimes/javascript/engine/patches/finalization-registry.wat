;; The collector queues a FinalizationRegistry's callback in the middle of its walk. If there was no memory for the job,
;; making the error for that could start the collector again, which freed what the first walk still used.
;; The engine makes no such error while it believes that it is already making one, so the callback is just dropped.
(@edit $collectCycles (@find $enqueueJob) (@with $enqueueJobQuietly))

(func $enqueueJobQuietly (param $context i32) (param $job i32) (param $argc i32) (param $argv i32)
  (local $runtime i32) (local $before i32)
  (local.set $runtime (i32.load offset=Context.runtime (local.get $context)))
  (local.set $before (i32.load8_u offset=Runtime.isOutOfMemory (local.get $runtime)))
  (i32.store8 offset=Runtime.isOutOfMemory (local.get $runtime) (i32.const 1))
  (call $enqueueJob (local.get $context) (local.get $job) (local.get $argc) (local.get $argv))
  (i32.store8 offset=Runtime.isOutOfMemory (local.get $runtime) (local.get $before)))
