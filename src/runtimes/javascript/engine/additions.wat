;; Joined to the QuickJS binary at build time, by scripts/build/engine.ts, which also names the stock functions
;; used here. A function here replaces the stock one of the same name. A JavaScript value is an i64.

;; Each hook starts a task on the host, and gets back the task's first step.
(import "host" "call" (func $host.call (param i32 i32) (result i32)))
(import "host" "backtrace" (func $host.backtrace (param i32 i64 i32 i32 i32 i32) (result i32)))
(import "host" "rejection" (func $host.rejection (param i64 i64 i32) (result i32)))
(import "host" "resolveModule" (func $host.resolveModule (param i32 i32) (result i32)))
(import "host" "loadModule" (func $host.loadModule (param i32) (result i32)))
(import "host" "interrupt" (func $host.interrupt (result i32)))
(import "host" "refuel" (func $host.refuel (result i32)))
(import "host" "resume" (func $host.resume (param i64) (result i32)))
;; With JSPI these two suspend.
(import "host" "pause" (func $host.pause))
(import "host" "interpretOnNewStack" (func $host.interpretOnNewStack (param i32 i64 i64 i64 i32 i32 i32) (result i64)))

;; The heap may grow to this many pages unasked, however large an earlier run left the memory.
(global $heapPages (export "heapPages") (mut i32) (i32.const 0))
;; The most that the heap can ever be, in bytes.
(global $heapLimit (export "heapLimit") (mut i32) (i32.const 0x40000000))
;; The bytecode length of the longest function that this process has compiled.
(global $longestFunction (export "longestFunction") (mut i32) (i32.const 0))
;; A call made with the stack pointer below this goes on on a new stack of the host's.
(global $newStackBelow (export "newStackBelow") (mut i32) (i32.const 0))

;; See `Slot` in layout.ts.
(elem (i32.const 471) $usableSize $onRejection $onResolveModule $onLoadModule $onInterrupt)

;; Performs a host task's steps (`Step` in layout.ts) and returns its result. The operands are in `REGISTERS`.
;; Guest code is entered from here, not from the host, because a stack with a host frame on it cannot be suspended.
(func $serve (export "serve") (param $step i32) (result i64)
  (local $answer i64)
  (loop $next
    (block $performed
      (block $runJobs
        (block $runModule
          (block $evaluate
            (block $call
              (block $pause
                (block $done (br_table $done $pause $call $evaluate $runModule $runJobs (local.get $step)))
                (return (i64.load (i32.const 90240))))
              (call $host.pause)
              (br $performed))
            (local.set $answer
              (call $interpret
                (i32.load (i32.const 90248)) (i64.load (i32.const 90240))
                (i64.const 0x300000000) (i64.const 0x300000000) ;; `this` and `new.target` are undefined.
                (i32.load (i32.const 90252)) (i32.load (i32.const 90256)) (i32.const 2)))
            (br $performed))
          (local.set $answer
            (call $evaluate
              (i32.load (i32.const 90248)) (i32.load (i32.const 90252)) (i32.load (i32.const 90256))
              (i32.load (i32.const 90260)) (i32.load (i32.const 90264))))
          (br $performed))
        (local.set $answer
          (i64.extend_i32_u
            (call $QTS_Eval
              (i32.load (i32.const 90248)) (i32.load (i32.const 90252)) (i32.load (i32.const 90256))
              (i32.load (i32.const 90260)) (i32.const 0) (i32.load (i32.const 90264)))))
        (br $performed))
      (local.set $answer
        (i64.extend_i32_u (call $QTS_ExecutePendingJob (i32.load (i32.const 90248)) (i32.const -1) (i32.const 90272)))))
    (local.set $step (call $host.resume (local.get $answer)))
    (br $next))
  (unreachable))

(func $refuel (export "refuel")
  (drop (call $serve (call $host.refuel))))

(func $onInterrupt (param $runtime i32) (param $opaque i32) (result i32)
  (i32.wrap_i64 (call $serve (call $host.interrupt))))

(func $callHostFunction
  (param $context i32) (param $this i64) (param $argc i32) (param $argv i32) (param $magic i32) (param $data i32)
  (result i64)
  (call $serve (call $host.call (local.get $argc) (local.get $argv))))

(func $buildBacktrace
  (param $context i32) (param $error i64) (param $file i32) (param $line i32) (param $column i32) (param $flags i32)
  (drop
    (call $serve
      (call $host.backtrace
        (local.get $context) (local.get $error) (local.get $file)
        (local.get $line) (local.get $column) (local.get $flags)))))

(func $onRejection (param $context i32) (param $promise i64) (param $reason i64) (param $handled i32) (param $opaque i32)
  (drop (call $serve (call $host.rejection (local.get $promise) (local.get $reason) (local.get $handled)))))

(func $onResolveModule (param $context i32) (param $parent i32) (param $specifier i32) (param $opaque i32) (result i32)
  (i32.wrap_i64 (call $serve (call $host.resolveModule (local.get $parent) (local.get $specifier)))))

(func $onLoadModule (param $context i32) (param $name i32) (param $opaque i32) (result i32)
  (i32.wrap_i64 (call $serve (call $host.loadModule (local.get $name)))))

;; The usual case of the interpreter's poll, small enough for the build to inline. 232 is the context's countdown.
(func $poll (param $context i32) (result i32)
  (local $left i32)
  (if (result i32) (i32.gt_s (local.tee $left (i32.load offset=232 (local.get $context))) (i32.const 1))
    (then (i32.store offset=232 (local.get $context) (i32.sub (local.get $left) (i32.const 1))) (i32.const 0))
    (else (call $stock.poll (local.get $context)))))

;; The interpreter polls only at calls and jumps, so the host must hear of code that can run long between two.
(func $createFunction (param $context i32) (param $definition i32) (result i64)
  (local $function i64) (local $length i32)
  (local.set $function (call $stock.createFunction (local.get $context) (local.get $definition)))
  (if (i64.lt_s (local.get $function) (i64.const 0)) ;; Not an exception.
    (then (local.set $length (i32.load offset=24 (i32.wrap_i64 (local.get $function))))))
  (if (i32.gt_u (local.get $length) (global.get $longestFunction))
    (then (global.set $longestFunction (local.get $length)) (call $refuel)))
  (local.get $function))

;; JSON.stringify looks for a cycle at each level, so its time is the square of its depth, and its frame is tiny.
;; This makes the engine's stack run out at about the depth where V8's does.
(func $stringifyValue (param $context i32) (param $state i32) (param $holder i64) (param $value i64) (result i32)
  (local $status i32)
  (global.set $global$0 (i32.sub (global.get $global$0) (i32.const 768)))
  (local.set $status
    (call $stock.stringifyValue (local.get $context) (local.get $state) (local.get $holder) (local.get $value)))
  (global.set $global$0 (i32.add (global.get $global$0) (i32.const 768)))
  (local.get $status))

;; The stock build counts every allocation as 8 bytes, so cycles that hold large buffers are never collected in time.
;; These read the true size from dlmalloc's chunk header. The state is { count, bytes }.
(func $usableSize (param $pointer i32) (result i32)
  (if (i32.eqz (local.get $pointer)) (then (return (i32.const 0))))
  (i32.sub (i32.and (i32.load (i32.sub (local.get $pointer) (i32.const 4))) (i32.const -8)) (i32.const 4)))

;; The engine collects cycles when its heap has grown by half, which near the limit is too late. So this brings the
;; runtime's threshold (at offset 92 from the state) down to a quarter of the way to the limit, plus a little.
(func $account (param $state i32) (param $change i32)
  (local $used i32) (local $soonest i32)
  (local.set $used (i32.add (i32.load offset=4 (local.get $state)) (local.get $change)))
  (i32.store offset=4 (local.get $state) (local.get $used))
  (local.set $soonest
    (i32.add
      (i32.add (local.get $used) (i32.const 0x40000))
      (i32.shr_s (i32.sub (global.get $heapLimit) (local.get $used)) (i32.const 2))))
  (if (i32.lt_u (local.get $soonest) (i32.load offset=92 (local.get $state)))
    (then (i32.store offset=92 (local.get $state) (local.get $soonest)))))

;; Small chunks that were freed wait in a list for their size, since dlmalloc merges and splits them again at some cost.
;; A list's head is at 90304 plus that size. Each chunk holds the next, and the list's length, which is bounded.
(func $engineMalloc (export "engineMalloc") (param $state i32) (param $size i32) (result i32)
  (local $pointer i32) (local $usable i32)
  (if (i32.le_u (local.get $size) (i32.const 252))
    (then
      (local.set $usable (i32.or (i32.add (local.get $size) (i32.const 3)) (i32.const 7)))
      (local.set $usable (select (i32.const 12) (i32.sub (local.get $usable) (i32.const 3)) (i32.lt_u (local.get $size) (i32.const 12))))
      (if (local.tee $pointer (i32.load offset=90304 (local.get $usable)))
        (then
          (i32.store offset=90304 (local.get $usable) (i32.load (local.get $pointer)))
          (i32.store offset=4 (local.get $state) (i32.add (i32.load offset=4 (local.get $state)) (local.get $usable)))
          (return (local.get $pointer))))))
  (local.set $pointer (call $malloc (local.get $size)))
  (call $account (local.get $state) (call $usableSize (local.get $pointer)))
  (local.get $pointer))

(func $engineFree (param $state i32) (param $pointer i32)
  (local $usable i32) (local $next i32) (local $length i32)
  (if (i32.eqz (local.get $pointer)) (then (return)))
  (local.set $usable (call $usableSize (local.get $pointer)))
  (local.set $length (i32.const 32))
  (if (i32.le_u (local.get $usable) (i32.const 252))
    (then
      (local.set $next (i32.load offset=90304 (local.get $usable)))
      (local.set $length (select (i32.load offset=4 (local.get $next)) (i32.const 0) (local.get $next)))))
  (if (i32.lt_u (local.get $length) (i32.const 32))
    (then
      (i32.store (local.get $pointer) (local.get $next))
      (i32.store offset=4 (local.get $pointer) (i32.add (local.get $length) (i32.const 1)))
      (i32.store offset=90304 (local.get $usable) (local.get $pointer))
      (i32.store offset=4 (local.get $state) (i32.sub (i32.load offset=4 (local.get $state)) (local.get $usable)))
      (return)))
  (call $account (local.get $state) (i32.sub (i32.const 0) (local.get $usable)))
  (call $free (local.get $pointer)))

(func $engineRealloc (param $state i32) (param $pointer i32) (param $size i32) (result i32)
  (local $before i32)
  (if (i32.eqz (local.get $size))
    (then (call $engineFree (local.get $state) (local.get $pointer)) (return (i32.const 0))))
  (if (i32.eqz (local.get $pointer))
    (then (return (call $engineMalloc (local.get $state) (local.get $size)))))
  (local.set $before (call $usableSize (local.get $pointer)))
  (local.set $pointer (call $realloc (local.get $pointer) (local.get $size)))
  (if (local.get $pointer)
    (then (call $account (local.get $state) (i32.sub (call $usableSize (local.get $pointer)) (local.get $before)))))
  (local.get $pointer))
