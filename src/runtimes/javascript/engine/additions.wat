;; What the host needs of the engine, joined to the QuickJS binary at build time. The files in patches/ mend the engine
;; itself. scripts/build/engine-patches.ts explains the notation. A JavaScript value is an i64, and `$global$0` is the
;; C stack's pointer.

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

;; In the order of `Slot` in layout.ts.
(elem (i32.const Slot.usableSize) $usableSize $onRejection $onResolveModule $onLoadModule $onInterrupt)

;; Performs a host task's steps (`Step` in layout.ts) and returns its result. The operands are in `Register`.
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
                (return (i64.load (i32.const Register.value))))
              (call $host.pause)
              (br $performed))
            (local.set $answer
              (call $interpret
                (i32.load (i32.const Register.word0)) (i64.load (i32.const Register.value))
                (i64.const Boxed.undefined) (i64.const Boxed.undefined) ;; `this` and `new.target` are undefined.
                (i32.load (i32.const Register.word1)) (i32.load (i32.const Register.word2)) (i32.const 2)))
            (br $performed))
          (local.set $answer
            (call $evaluate
              (i32.load (i32.const Register.word0)) (i32.load (i32.const Register.word1))
              (i32.load (i32.const Register.word2)) (i32.load (i32.const Register.word3))
              (i32.load (i32.const Register.word4))))
          (br $performed))
        (local.set $answer
          (i64.extend_i32_u
            (call $QTS_Eval
              (i32.load (i32.const Register.word0)) (i32.load (i32.const Register.word1))
              (i32.load (i32.const Register.word2)) (i32.load (i32.const Register.word3))
              (i32.const 0) (i32.load (i32.const Register.word4)))))
        (br $performed))
      (local.set $answer
        (i64.extend_i32_u
          (call $QTS_ExecutePendingJob
            (i32.load (i32.const Register.word0)) (i32.const -1) (i32.const Register.jobContext)))))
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
  (local $lentBefore i32) (local $result i64)
  (local.set $lentBefore (call $lendFrame (local.get $context))) ;; See patches/original-built-ins.wat.
  (local.set $result (call $serve (call $host.call (local.get $argc) (local.get $argv))))
  (i32.store (i32.const Scratch.lentFrame) (local.get $lentBefore))
  (local.get $result))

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

;; The usual case of the interpreter's poll, small enough for the build to inline.
(func $poll (param $context i32) (result i32)
  (local $left i32)
  (local.set $left (i32.load offset=Context.pollCountdown (local.get $context)))
  (if (result i32) (i32.gt_s (local.get $left) (i32.const 1))
    (then
      (i32.store offset=Context.pollCountdown (local.get $context) (i32.sub (local.get $left) (i32.const 1)))
      (i32.const 0))
    (else (call $stock.poll (local.get $context)))))

;; The interpreter polls only at calls and jumps, so the host must hear of code that can run long between two.
(func $createFunction (param $context i32) (param $definition i32) (result i64)
  (local $function i64) (local $length i32)
  (local.set $function (call $stock.createFunction (local.get $context) (local.get $definition)))
  (if (i64.lt_s (local.get $function) (i64.const 0)) ;; Not an exception.
    (then (local.set $length (i32.load offset=Bytecode.length (i32.wrap_i64 (local.get $function))))))
  (if (i32.gt_u (local.get $length) (global.get $longestFunction))
    (then (global.set $longestFunction (local.get $length)) (call $refuel)))
  (local.get $function))

;; The host decides how far the heap may grow, so `sbrk` must not take whatever memory there happens to be.
(@edit $sbrk (@find (memory.size)) (@with (global.get $heapPages)))

;; Each JSPI stack is small, so a deep recursion goes on on a new one. Without JSPI the host measures its own here.
(@prepend $interpret
  (if (i32.lt_u (global.get $global$0) (global.get $newStackBelow))
    (then
      (return
        (call $host.interpretOnNewStack
          (local.get $0) (local.get $1) (local.get $2) (local.get $3) (local.get $4) (local.get $5) (local.get $6))))))

;; The stock serializers with `allow_bytecode` set, for the guest library alone. The flag is a byte in a larger store.
(@copy $QTS_bjson_decode $readBytecode)
(@edit $readBytecode
  (@find (i64.store offset=40 align=4 (local.get $2) (i64.const 0)))
  (@with (i64.store offset=40 align=4 (local.get $2) (i64.const 0x10000000000))))
(@copy $QTS_bjson_encode $writeBytecode)
(@edit $writeBytecode (@find (i64.const 4295032832)) (@with (i64.const 0x100000001)))
