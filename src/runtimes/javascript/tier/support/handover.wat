;; Moves a running function between the interpreter and compiled code. Each function here that gives a `$watch` gives
;; the record, to have the interpreter note what it runs from then on, or 0 not to, or `THROWN`.

(func $bytecodeOf (param $frame i32) (result i32)
  (i32.load offset=JsObject.data (i32.load offset=Frame.function (local.get $frame))))

(func $runtimeOf (param $frame i32) (result i32)
  (i32.load offset=Context.runtime (i32.load offset=FunctionCode.realm (call $bytecodeOf (local.get $frame)))))

(func $siteAt (param $record i32) (param $offset i32) (result i32)
  (i32.add (local.get $record) (i32.mul (local.get $offset) (i32.const Site.size))))

(func $offsetOf (param $frame i32) (result i32)
  (i32.sub
    (i32.load offset=FrameState.pc (local.get $frame))
    (i32.load offset=FunctionCode.code (call $bytecodeOf (local.get $frame)))))

;; Counts an arrival where compiled code could start, and compiles if that makes it hot. Gives the site's slot.
(func $arrive (param $record i32) (param $function i32) (param $offset i32) (param $depth i32) (result i32)
  (local $site i32) (local $count i32)
  (local.set $site (call $siteAt (local.get $record) (local.get $offset)))
  (if (i32.eqz (i32.load16_u offset=Site.slot (local.get $site)))
    (then
      (local.set $count (i32.load16_u offset=Site.count (local.get $site)))
      (i32.store16 offset=Site.count (local.get $site) (i32.add (local.get $count) (i32.const 1)))
      (if (i32.ge_u (local.get $count) (global.get $hotCount))
        (then (drop (call $tierUp (local.get $function) (local.get $offset) (local.get $depth)))))))
  (i32.load16_u offset=Site.slot (local.get $site)))

(func (export "atCall") (param $record i32) (param $function i32) (result i32)
  (select (i32.const 0) (local.get $record)
    (call $arrive
      (local.get $record) (local.get $function)
      (i32.load offset=Bytecode.length (i32.load offset=JsObject.data (local.get $function))) (i32.const 0))))

;; The frame has its pc and the top of its stack, and has them again afterwards.
(func (export "atLoop")
  (param $record i32) (param $frame i32) (param $this i64) (param $newTarget i64) (param $argc i32) (param $argv i32)
  (result i32)
  (local $offset i32) (local $slot i32) (local $top i32) (local $exit i32)
  (local.set $offset (call $offsetOf (local.get $frame)))
  ;; The cycle collector takes a generator's frame that has a top for a suspended one, and reads all of it.
  (local.set $top (i32.load offset=FrameState.top (local.get $frame)))
  (i32.store offset=FrameState.top (local.get $frame) (i32.const 0))
  (local.set $slot
    (call $arrive
      (local.get $record) (i32.load offset=Frame.function (local.get $frame)) (local.get $offset)
      (i32.sub
        (i32.shr_u (i32.sub (local.get $top) (i32.load offset=FrameState.variables (local.get $frame))) (i32.const 3))
        (i32.load16_u offset=FunctionCode.variableCount (call $bytecodeOf (local.get $frame))))))
  (if (i32.or (i32.eqz (local.get $slot)) (i32.eq (local.get $slot) (i32.const REFUSED)))
    (then
      (i32.store offset=FrameState.top (local.get $frame) (local.get $top))
      (return (select (i32.const 0) (local.get $record) (local.get $slot)))))
  (local.set $exit
    (call_indirect (param i32 i64 i64 i32 i32) (result i32)
      (local.get $frame) (local.get $this) (local.get $newTarget) (local.get $argc) (local.get $argv) (local.get $slot)))
  (call $afterExit (local.get $record) (local.get $offset) (local.get $frame) (local.get $exit)))

;; `$start` is the offset of the site at which the code that has exited starts.
(func $afterExit (param $record i32) (param $start i32) (param $frame i32) (param $exit i32) (result i32)
  (local $site i32) (local $count i32)
  (if (i32.eq (local.get $exit) (i32.const Exit.planned)) (then (return (i32.const 0))))
  (if (i32.eq (local.get $exit) (i32.const Exit.thrown)) (then (return (i32.const THROWN))))
  (if (i32.eq (local.get $exit) (i32.const Exit.outOfFuel))
    (then
      (return
        (select (i32.const THROWN) (i32.const 0)
          (call $interruptNow (i32.load offset=FunctionCode.realm (call $bytecodeOf (local.get $frame))))))))
  (if (i32.eq (local.get $exit) (i32.const Exit.failedGuard))
    (then
      (local.set $site (call $siteAt (local.get $record) (call $offsetOf (local.get $frame))))
      (i32.store offset=Site.seen (local.get $site)
        (i32.or (i32.load offset=Site.seen (local.get $site)) (i32.const SiteFlag.failed)))))
  (local.set $site (call $siteAt (local.get $record) (local.get $start)))
  (local.set $count (i32.add (i32.load16_u offset=Site.count (local.get $site)) (i32.const 1)))
  (i32.store16 offset=Site.count (local.get $site) (local.get $count))
  ;; Without code, and with a count that is hot already, the next arrival compiles anew.
  (if (i32.ge_u (local.get $count) (global.get $maxFailures))
    (then
      (if (i32.ne (i32.load16_u offset=Site.slot (local.get $site)) (i32.const REFUSED))
        (then (i32.store16 offset=Site.slot (local.get $site) (i32.const 0))))
      (if (i32.eq (local.get $start) (i32.load offset=Bytecode.length (call $bytecodeOf (local.get $frame))))
        (then (i32.store16 offset=FunctionCode.tableSlot (call $bytecodeOf (local.get $frame)) (i32.const 0))))))
  (local.get $record))

;; The interpreter links the frame in again, and expects it inside a generator's state.
(func $handOver
  (param $frame i32) (param $this i64) (param $newTarget i64) (param $argc i32) (param $argv i32)
  (param $watch i32) (param $flags i32) (result i64)
  (global.set $handedWatch (local.get $watch))
  (i32.store offset=Runtime.frame (call $runtimeOf (local.get $frame)) (i32.load offset=Frame.caller (local.get $frame)))
  (call $interpret
    (i32.load offset=FunctionCode.realm (call $bytecodeOf (local.get $frame)))
    (i64.extend_i32_u (i32.sub (local.get $frame) (i32.const GENERATOR_FRAME)))
    (local.get $this) (local.get $newTarget) (local.get $argc) (local.get $argv)
    (i32.or (local.get $flags) (i32.or (i32.const CallFlag.generator) (i32.const CallFlag.handedOver)))))

;; Has the interpreter run the rest of a call that began in compiled code.
(func (export "finish")
  (param $record i32) (param $frame i32) (param $exit i32)
  (param $this i64) (param $newTarget i64) (param $argc i32) (param $argv i32) (result i64)
  (local $watch i32) (local $throws i32)
  (local.set $watch
    (call $afterExit
      (local.get $record) (i32.load offset=Bytecode.length (call $bytecodeOf (local.get $frame)))
      (local.get $frame) (local.get $exit)))
  (local.set $throws (i32.eq (local.get $watch) (i32.const THROWN)))
  (call $handOver
    (local.get $frame) (local.get $this) (local.get $newTarget) (local.get $argc) (local.get $argv)
    (select (i32.const 0) (local.get $watch) (local.get $throws))
    (select (i32.const CallFlag.throws) (i32.const 0) (local.get $throws))))

;; Has the interpreter run one instruction. Gives 0, or if that threw the top of the stack.
(func (export "step")
  (param $frame i32) (param $pc i32) (param $top i32)
  (param $this i64) (param $newTarget i64) (param $argc i32) (param $argv i32) (result i32)
  (i32.store offset=FrameState.pc (local.get $frame) (local.get $pc))
  (i32.store offset=FrameState.top (local.get $frame) (local.get $top))
  (i32.wrap_i64
    (call $handOver
      (local.get $frame) (local.get $this) (local.get $newTarget) (local.get $argc) (local.get $argv)
      (i32.const Watch.step) (i32.const 0))))
