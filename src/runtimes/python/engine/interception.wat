;; Hands some calls of CPython's C functions to guest/_sandglass/interception.py, and costs the others next to nothing.

;; ---- len ----

;; The length that did not fit in C's Py_ssize_t, between the two calls below. `len` makes one right after the other.
(global $wideLength (mut i32) (i32.const 0))

(func (export "patch length") (param $object i32) (result i32)
  (local $length i32)
  (local.set $length (call $PyObject_Size (local.get $object)))
  (if (i32.ge_s (local.get $length) (i32.const 0)) (then (return (local.get $length))))
  (if (i32.eqz (call $PyErr_ExceptionMatches (i32.load (global.get $PyExc_OverflowError))))
    (then (return (i32.const -1))))
  (call $PyErr_Clear)
  (global.set $wideLength (call $PyObject_CallOneArg (i32.load (i32.const @Address.lengthFunction)) (local.get $object)))
  (select (i32.const 0x7fffffff) (i32.const -1) (global.get $wideLength)))

(func (export "patch lengthAsInt") (param $length i32) (result i32)
  (local $int i32)
  (if (i32.eqz (local.tee $int (global.get $wideLength))) (then (return (call $PyLong_FromLong (local.get $length)))))
  (global.set $wideLength (i32.const 0))
  (local.get $int))

;; ---- Interceptors ----

;; Whether a format of `struct` or `array` may have a letter whose size is the machine's: l, L, n, N or P.
(func $isWordFormat (param $format i32) (result i32)
  (local $at i32) (local $letter i32)
  ;; Python looks at anything but a string of ASCII.
  (if (i32.ne (i32.load offset=@Field.objectType (local.get $format)) (global.get $PyUnicode_Type))
    (then (return (i32.const 1))))
  (if (i32.ne (i32.and (i32.load offset=@Field.strState (local.get $format)) (i32.const 96)) (i32.const 96))
    (then (return (i32.const 1))))
  (local.set $at (i32.add (local.get $format) (i32.const @Field.strAsciiData)))
  (loop $letters
    (local.set $letter (i32.load8_u (local.get $at)))
    ;; The end, or one of ! < = >, which choose the standard sizes.
    (if (i32.or
          (i32.or (i32.eqz (local.get $letter)) (i32.eq (local.get $letter) (i32.const 33)))
          (i32.lt_u (i32.sub (local.get $letter) (i32.const 60)) (i32.const 3)))
      (then (return (i32.const 0))))
    ;; The letters L, N, l and n differ only in two bits.
    (if (i32.or
          (i32.eq (i32.or (local.get $letter) (i32.const 34)) (i32.const 110))
          (i32.eq (local.get $letter) (i32.const 80)))
      (then (return (i32.const 1))))
    (local.set $at (i32.add (local.get $at) (i32.const 1)))
    (call $burn (i32.const 8))
    (br $letters))
  (unreachable))

;; Whether a call goes to Python before the C function is tried. `b` and `c` are its second and third arguments.
(func $isTriggered (param $record i32) (param $b i32) (param $c i32) (result i32)
  (local $trigger i32) (local $first i32)
  (local.set $trigger (i32.load offset=@Interceptor.trigger (local.get $record)))
  (if (i32.eq (local.get $trigger) (i32.const @Trigger.error)) (then (return (i32.const 0))))
  (if (i32.eq (local.get $trigger) (i32.const @Trigger.always)) (then (return (i32.const 1))))
  ;; With no positional argument, the one that matters may have been given by name.
  (if (i32.eq (local.get $trigger) (i32.const @Trigger.formatInVector))
    (then
      (if (i32.eqz (local.get $c)) (then (return (i32.const 1))))
      (return (call $isWordFormat (i32.load (local.get $b))))))
  (if (i32.eqz (i32.load offset=@Field.objectSize (local.get $b))) (then (return (i32.const 1))))
  (local.set $first (i32.load offset=@Field.tupleItems (local.get $b)))
  (if (i32.eq (local.get $trigger) (i32.const @Trigger.formatInTuple))
    (then (return (call $isWordFormat (local.get $first)))))
  (i32.eq (i32.load offset=@Field.objectType (local.get $first)) (i32.load offset=@Interceptor.operand (local.get $record))))

;; Calls the handler with the address of the exception, if there is one, and the five arguments, all as numbers.
(func $callHandler
  (param $record i32) (param $error i32) (param $a i32) (param $b i32) (param $c i32) (param $d i32) (param $e i32)
  (result i32)
  (local $frame i32) (local $result i32)
  (global.set $sp (local.tee $frame (i32.sub (global.get $sp) (i32.const 32))))
  (i32.store (local.get $frame) (local.get $error))
  (i32.store offset=4 (local.get $frame) (local.get $a))
  (i32.store offset=8 (local.get $frame) (local.get $b))
  (i32.store offset=12 (local.get $frame) (local.get $c))
  (i32.store offset=16 (local.get $frame) (local.get $d))
  (i32.store offset=20 (local.get $frame) (local.get $e))
  ;; The format "iiiiii".
  (i64.store offset=24 (local.get $frame) (i64.const 0x696969696969))
  (local.set $result
    (call $PyObject_CallFunction
      (i32.load offset=@Interceptor.handler (local.get $record))
      (i32.add (local.get $frame) (i32.const 24))
      (local.get $frame)))
  (global.set $sp (i32.add (local.get $frame) (i32.const 32)))
  (call $Py_DecRef (local.get $error))
  (if (i32.eqz (i32.load offset=@Interceptor.failure (local.get $record))) (then (return (local.get $result))))
  ;; A type's `__init__` gives 0 or -1.
  (call $Py_DecRef (local.get $result))
  (select (i32.const 0) (i32.const -1) (local.get $result)))

;; The build makes a function for each of INTERCEPTOR_ARITIES, which calls this with its own record and arity.
(func $intercept
  (param $record i32) (param $arity i32) (param $a i32) (param $b i32) (param $c i32) (param $d i32) (param $e i32)
  (result i32)
  (local $original i32) (local $result i32) (local $error i32)
  (block $handle
    (if (i32.load offset=@Interceptor.skipsNext (local.get $record))
      (then (i32.store offset=@Interceptor.skipsNext (local.get $record) (i32.const 0)))
      (else
        (br_if $handle (call $isTriggered (local.get $record) (local.get $b) (local.get $c)))
        (if (i32.eq (i32.load offset=@Interceptor.trigger (local.get $record)) (i32.const @Trigger.error))
          (then (local.set $error (i32.load offset=@Interceptor.operand (local.get $record)))))))
    (local.set $original (i32.load offset=@Interceptor.original (local.get $record)))
    (local.set $result
      (if (result i32) (i32.eq (local.get $arity) (i32.const 4))
        (then
          (call_indirect (param i32 i32 i32 i32) (result i32)
            (local.get $a) (local.get $b) (local.get $c) (local.get $d) (local.get $original)))
        (else
          (if (result i32) (i32.eq (local.get $arity) (i32.const 5))
            (then
              (call_indirect (param i32 i32 i32 i32 i32) (result i32)
                (local.get $a) (local.get $b) (local.get $c) (local.get $d) (local.get $e) (local.get $original)))
            (else (call $callLoosely (local.get $original) (local.get $a) (local.get $b) (local.get $c)))))))
    (if (i32.or
          (i32.ne (local.get $result) (i32.load offset=@Interceptor.failure (local.get $record)))
          (i32.eqz (local.get $error)))
      (then (return (local.get $result))))
    (if (i32.eqz (call $PyErr_ExceptionMatches (local.get $error))) (then (return (local.get $result))))
    (local.set $error (call $PyErr_GetRaisedException)))
  (call $callHandler (local.get $record) (local.get $error)
    (local.get $a) (local.get $b) (local.get $c) (local.get $d) (local.get $e)))
