;; The interpreter's side of the second tier, which docs/second-tier.md explains. All else of it loads on first need.

;; An offset of -1 says that a function has grown warm, and gives its record or 0. Any other asks to compile from there.
(import "host" "tierUp" (func $host.tierUp (param i32 i32 i32) (result i32)))

;; The heat at which the host first hears of a function, beside `WARM_HEAT`. It is 0 if all are to be compiled at once.
(global $eagerHeat (export "eagerHeat") (mut i32) (i32.const -1))
;; What `$watch` starts as in a frame that compiled code hands over.
(global $handedWatch (export "handedWatch") (mut i32) (i32.const 0))

;; A function that has no compiled code has the slot 0, so a caller need not ask which kind it calls.
(elem (i32.const 0) $interpret)
(export "table" (table $0))

(func $tierUp (export "tierUp") (param $function i32) (param $offset i32) (param $depth i32) (result i32)
  (i32.wrap_i64 (call $serve (call $host.tierUp (local.get $function) (local.get $offset) (local.get $depth)))))

(func $interruptNow (export "interruptNow") (param $context i32) (result i32)
  (if (i32.eqz (call $onInterrupt (i32.const 0) (i32.const 0))) (then (return (i32.const 0))))
  (call $throwInterrupted (local.get $context))
  (i32.const 1))

;; Counts a call or a backward jump. Gives the function's record if it has one, and else 0.
(func $heatUp (param $function i32) (result i32)
  (local $bytecode i32) (local $heat i32)
  (local.set $bytecode (i32.load offset=JsObject.data (local.get $function)))
  (local.set $heat (i32.load16_u offset=FunctionCode.heat (local.get $bytecode)))
  (if (i32.ge_u (local.get $heat) (i32.const FIRST_RECORD))
    (then
      (return (i32.load offset=Scratch.records (i32.shl (i32.sub (local.get $heat) (i32.const FIRST_RECORD)) (i32.const 2))))))
  (i32.store16 offset=FunctionCode.heat (local.get $bytecode) (i32.add (local.get $heat) (i32.const 1)))
  (if (result i32)
    (i32.or (i32.eq (local.get $heat) (i32.const WARM_HEAT)) (i32.eq (local.get $heat) (global.get $eagerHeat)))
    (then (call $tierUp (local.get $function) (i32.const -1) (i32.const 0)))
    (else (i32.const 0))))

;; `$watch` is 0 while nothing is to happen between two instructions. Else it is the address of a record, in which each
;; instruction is then noted, or `Watch` bits, or both.
(@prepend $interpret (local $watch i32) (local $flags i32) (local $slot i32))

;; A call goes to compiled code if there is some. This comes after the move to a new stack, which happens at different
;; depths on different hosts, and so must neither count nor cost anything.
(@edit $interpret
  (@find (local.set $24 (local.tee $21 _)))
  (@with
    (local.set $flags (local.get $6))
    (if (i32.and (i64.ge_u (local.get $1) (i64.const Boxed.object)) (i32.lt_u (local.get $6) (i32.const CallFlag.interpreted)))
      (then
        (local.set $37 (i32.wrap_i64 (local.get $1)))
        (if (i32.eq (i32.load16_u offset=JsObject.classId (local.get $37)) (i32.const ClassId.bytecodeFunction))
          (then
            (local.set $28 (i32.load offset=JsObject.data (local.get $37)))
            (if (i32.eqz (i32.load16_u offset=FunctionCode.tableSlot (local.get $28)))
              (then
                (if (local.tee $watch (call $heatUp (local.get $37)))
                  (then
                    (local.set $watch
                      (call_indirect (param i32 i32) (result i32) (local.get $watch) (local.get $37) (i32.const Slot.atCall)))))))
            (if (local.tee $slot (i32.load16_u offset=FunctionCode.tableSlot (local.get $28)))
              (then
                (return
                  (call_indirect (param i32 i64 i64 i64 i32 i32 i32) (result i64)
                    (local.get $0) (local.get $1) (local.get $2) (local.get $3) (local.get $4) (local.get $5) (local.get $6)
                    (local.get $slot)))))))))
    (@found)))

;; Compiled code hands a frame over as if it were a generator's. That frame is the interpreter's to unwind, so no
;; interruption may come before it has it. A generator keeps "throw on resuming" just below its frame.
(@edit $interpret
  (@find (br_if $block (call $poll (local.get $0))))
  (@with (if (i32.eqz (i32.and (local.get $flags) (i32.const CallFlag.handedOver))) (then (@found)))))
(@edit $interpret
  (@find (br_if $block2 (i32.eqz (i32.load offset=28 (local.get $6)))))
  (@with
    (if (i32.and (local.get $flags) (i32.const CallFlag.handedOver))
      (then
        (local.set $1 (i64.load offset=Frame.function (local.get $25)))
        (local.set $watch (global.get $handedWatch))
        (br_if $block2 (i32.eqz (i32.and (local.get $flags) (i32.const CallFlag.throws))))
        (br $block3)))
    (@found)))

;; After a jump, $6 is where it was and $21 where it goes.
(@edit $interpret
  (@find (br_if $label4 (i32.eqz (call $poll (local.get $18)))))
  (@times 7)
  (@with
    (local.set $watch (i32.or (local.get $watch) (i32.lt_u (local.get $21) (local.get $6)))) ;; `Watch.jumpedBack`
    (@found)))

;; Before each instruction. $25 is the frame, $37 the function, $21 the instruction, $19 the top of the operand stack and
;; $35 its bottom. $7 is the result for `$block`, which returns and leaves the frame as it is.
(@edit $interpret
  (@find (local.set $21 (i32.add (local.tee $6 (local.get $21)) (i32.const 1))))
  (@with
    (if (local.get $watch)
      (then
        (block $watched
          (if (i32.and (local.get $watch) (i32.const Watch.stepped))
            (then
              (local.set $7 (i64.const 0))
              (br $block)))
          (if (i32.and (local.get $watch) (i32.const Watch.step))
            (then (local.set $watch (i32.const Watch.stepped)) (br $watched)))
          (if (i32.and (local.get $watch) (i32.const Watch.jumpedBack))
            (then
              (br_if $watched (i32.eqz (local.tee $watch (call $heatUp (local.get $37)))))
              (i32.store offset=FrameState.pc (local.get $25) (local.get $21))
              (i32.store offset=FrameState.top (local.get $25) (local.get $19))
              (local.set $watch
                (call_indirect (param i32 i32 i64 i64 i32 i32) (result i32)
                  (local.get $watch) (local.get $25) (local.get $2) (local.get $3) (local.get $4) (local.get $5)
                  (i32.const Slot.atLoop)))
              (local.set $21 (i32.load offset=FrameState.pc (local.get $25)))
              (local.set $17 (local.tee $19 (i32.load offset=FrameState.top (local.get $25))))
              (i32.store offset=FrameState.top (local.get $25) (i32.const 0))
              (br_if $watched (i32.eqz (local.get $watch)))
              (if (i32.eq (local.get $watch) (i32.const THROWN))
                (then (local.set $watch (i32.const 0)) (br $block230)))))
          (call_indirect (param i32 i32 i32 i32 i32)
            (local.get $watch) (local.get $28) (local.get $21) (local.get $19) (local.get $35) (i32.const Slot.observe)))))
    (@found)))

;; A single step that throws leaves the unwinding for later, when compiled code has put the rest of the frame in order.
(@edit $interpret
  (@find (block $block438 ...))
  (@with
    (if (i32.and (local.get $watch) (i32.const Watch.stepped))
      (then
        (local.set $7 (i64.extend_i32_u (local.get $17)))
        (br $block)))
    (@found)))

;; The offsets that only the second tier uses.
(@expect $interpret (@find (local.set $34 (i32.load8_u offset=FunctionCode.mode (local.get $28)))))
(@expect $interpret (@find (local.set $21 (i32.load offset=FunctionCode.code (local.get $28)))))
(@expect $interpret (@find (local.set $18 (i32.load offset=FunctionCode.realm (local.get $28)))))
(@expect $interpret (@find (local.tee $19 (i32.load16_u offset=FunctionCode.argumentCount (local.get $28)))))
(@expect $interpret (@find (local.tee $20 (i32.load16_u offset=FunctionCode.variableCount (local.get $28)))))
(@expect $interpret (@find (local.tee $22 (i32.load16_u offset=FunctionCode.stackSize _))))
(@expect $interpret (@find (local.tee $23 (i32.load16_u offset=FunctionCode.capturedCount (local.get $28)))))
(@expect $interpret (@find (i32.load offset=FunctionCode.constants (local.get $28))) (@times 4))
(@expect $interpret (@find (i32.load offset=FunctionCode.definitions (local.get $28))))
(@expect $interpret (@find (local.set $32 (i32.load offset=56+FrameState.arguments (local.get $6)))))
(@expect $interpret (@find (local.set $29 (i32.load offset=56+FrameState.variables (local.get $6)))))
(@expect $interpret (@find (local.set $21 (i32.load offset=56+FrameState.pc (local.get $6)))))
(@expect $interpret (@find (i32.store offset=24+FrameState.captured (local.get $24) _)))
(@expect $interpret (@find (i32.store offset=24+FrameState.mode (local.get $24) _)))
(@expect $interpret (@find (i32.store offset=FrameState.top (local.get $25) (local.get $17))))
