;; Ends the turn of a thread that only computes. guest/_sandglass/preemption.py is the other half.
;;
;; A thread can be left only from Python code that no C function has called: see switching.py. A signal's handler would
;; be called from C. So where the interpreter looks up from its work, at the end of a loop and the start of a function,
;; it is made to go on in a new frame, as if the running code had called `preempt` there.

;; At each refuelling. `turnLeft` is 0 while there is one thread, and -1 once the turn is over.
(func $countTurn
  (local $left i32)
  (if (i32.le_s (local.tee $left (i32.load (i32.const @Address.turnLeft))) (i32.const 0)) (then (return)))
  (local.set $left (i32.sub (local.get $left) (i32.const 1)))
  (i32.store (i32.const @Address.turnLeft) (select (local.get $left) (i32.const -1) (local.get $left)))
  (call $askForBreak))

;; The bit is that of an exception from another thread. The interpreter finds none, and clears it.
(func $askForBreak
  (local $thread i32)
  (if (i32.ge_s (i32.load (i32.const @Address.turnLeft)) (i32.const 0)) (then (return)))
  (local.set $thread (i32.load (i32.const @Variable.threadState)))
  (i32.store offset=@Thread.breaker (local.get $thread)
    (i32.or (i32.load offset=@Thread.breaker (local.get $thread)) (i32.const 8))))

;; It also looks up after calls of C, where a turn cannot end. The request must outlast those.
(func (export "replace _Py_HandlePending") (param $thread i32) (result i32)
  (call $stock.handlePending (local.get $thread))
  (call $askForBreak))

;; Gives the instruction to go on at: `next`, or the first of the new frame. The caller reads the frame anew.
(func $preempt (param $hasFailed i32) (param $next i32) (result i32)
  (local $thread i32) (local $frame i32) (local $callsLeft i32)
  (local.set $thread (i32.load (i32.const @Variable.threadState)))
  (local.set $callsLeft (i32.load offset=@Thread.recursionLeft (local.get $thread)))
  (if (i32.or (local.get $hasFailed) (i32.ge_s (i32.load (i32.const @Address.turnLeft)) (i32.const 0)))
    (then (return (local.get $next))))
  ;; The next refuelling tries again, unless `preempt` starts a new turn.
  (i32.store (i32.const @Address.turnLeft) (i32.const 1))
  (if (i32.lt_s (local.get $callsLeft) (i32.const 20)) (then (return (local.get $next))))
  ;; The low bit marks a reference that is only borrowed.
  (local.set $frame
    (call $pushFrame (local.get $thread) (i32.or (i32.load (i32.const @Address.preemptFunction)) (i32.const 1))
      (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.load offset=@Thread.frame (local.get $thread))))
  (if (i32.eqz (local.get $frame)) (then (call $PyErr_Clear) (return (local.get $next))))
  (i32.store (i32.const @Address.resumeAt) (local.get $next))
  (i32.store offset=@Thread.frame (local.get $thread) (local.get $frame))
  (i32.store offset=@Thread.recursionLeft (local.get $thread) (i32.sub (local.get $callsLeft) (i32.const 1)))
  (i32.load offset=@Frame.instruction (local.get $frame)))

;; JUMP_BACKWARD has yet to jump, by `distance` units of two bytes.
(func (export "patch preemptAtJump") (param $hasFailed i32) (param $next i32) (param $distance i32) (result i32)
  (local.set $distance (i32.shl (local.get $distance) (i32.const 1)))
  (i32.add (call $preempt (local.get $hasFailed) (i32.sub (local.get $next) (local.get $distance))) (local.get $distance)))

;; RESUME also follows a `yield`, where the frame's stack may have no room for the result of a call.
(func (export "patch preemptAtResume") (param $hasFailed i32) (param $next i32) (param $place i32) (result i32)
  (call $preempt (i32.or (local.get $hasFailed) (i32.and (local.get $place) (i32.const 3))) (local.get $next)))
