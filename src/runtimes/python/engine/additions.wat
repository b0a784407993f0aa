;; What takes the place of Emscripten's JavaScript. It is WebAssembly because a stack that has a JavaScript frame on it
;; cannot be suspended. A name after @ comes from layout.ts. Error numbers are Emscripten's.

;; Calls made with the stack pointer below this start a new segment of the stack.
(global $segmentEnd (mut i32) (i32.const 0))
(global $hasJspi (mut i32) (i32.const 0))
;; The heap may grow this far unasked, however large an earlier run left the memory.
(global $heapGranted (mut i32) (i32.const 0))
(global $freeingDepth (mut i32) (i32.const 0))
(global $wasWoken (mut i32) (i32.const 0))

;; ---- A process ----

;; Hands the launch to guest/_sandglass/launch.py. An interpreter's cell runs in there, and the engine is then left.
(func $start (export "start") (param $launchBytes i32) (param $hasJspi i32)
  (local $launch i32)
  (global.set $sp (i32.sub (i32.const @Address.heapBase) (i32.const 16)))
  (global.set $hasJspi (local.get $hasJspi))
  (global.set $heapGranted (i32.const 0))
  (global.set $freeingDepth (i32.const 0))
  (call $startSegment (i32.load (i32.const @Variable.threadState)))
  (local.set $launch (call $PyBytes_FromStringAndSize (i32.const 0) (local.get $launchBytes)))
  (if (i32.eqz (local.get $launch)) (then (call $host.exit (i32.const 1))))
  (call $host.describeLaunch (call $PyBytes_AsString (local.get $launch)))
  (if (i32.eqz (call $PyObject_CallOneArg (i32.load (i32.const @Address.startFunction)) (local.get $launch)))
    (then (call $PyErr_Print) (call $exit (i32.const 1))))
  (call $Py_DecRef (local.get $launch)))

(func (export "main") (param $launchBytes i32) (param $hasJspi i32)
  (local $exitCode i32)
  (call $start (local.get $launchBytes) (local.get $hasJspi))
  (call $runProgram (global.get $sp))
  (local.set $exitCode (i32.load (global.get $sp)))
  (if (call $finalize) (then (local.set $exitCode (i32.const 120))))
  (call $exit (select (i32.const 130) (local.get $exitCode) (i32.load (i32.const @Variable.wasInterrupted)))))

;; Py_Finalize would take the whole image apart. The guest's `finish` does only what a program can observe.
(func $finalize (export "replace @StockFunction.finalize") (result i32)
  (local $flushed i32)
  (local.set $flushed (call $PyObject_CallNoArgs (i32.load (i32.const @Address.finishFunction))))
  (if (i32.eqz (local.get $flushed)) (then (return (i32.const 0))))
  (i32.sub (call $PyObject_IsTrue (local.get $flushed)) (i32.const 1)))

(func $exit (export "replace exit") (param $code i32)
  (drop (call $fflush (i32.const 0)))
  (call $host.exit (local.get $code)))

;; A shell's code for SIGABRT.
(func (export "replace _abort_js") (call $host.exit (i32.const 134)))

(func (export "closedDoor") (call $host.closedDoor))

;; ---- Waiting ----

;; Takes a host call to its end. An alarm or a signal ends it with EINTR.
(func $await (param $result i32) (result i32)
  (local $signal i32)
  (loop $again
    (if (i32.eq (local.get $result) (i32.const @Call.waiting))
      (then (call $host.pause) (local.set $result (call $host.resume)) (br $again))))
  (if (i32.eq (local.get $result) (i32.const -27))
    (then
      (call $raiseDueAlarms (f64.const 0))
      (loop $next
        (if (local.tee $signal (call $host.takeSignal)) (then (drop (call $raise (local.get $signal))) (br $next))))))
  (local.get $result))

;; A leaf function keeps its variables below the stack pointer, so an alarm's handler must start further down.
(func $refuel (export "refuel")
  (global.set $sp (i32.sub (global.get $sp) (i32.const 256)))
  (drop (call $await (call $host.refuel)))
  (call $countTurn)
  (global.set $sp (i32.add (global.get $sp) (i32.const 256))))

;; The meter does not see the additions, so one whose work can grow bills it itself.
(func $burn (param $units i32)
  (global.set $fuel (i32.sub (global.get $fuel) (local.get $units)))
  (if (i32.lt_s (global.get $fuel) (i32.const 0)) (then (call $refuel))))

(func (export "replace emscripten_thread_sleep") (param $ms f64)
  (global.set $wasWoken (call $await (call $host.sleep (local.get $ms)))))

(func (export "replace clock_nanosleep") (param i32 i32 i32 i32) (result i32)
  (global.set $wasWoken (i32.const 0))
  (i32.sub (call $stock.nanosleep (local.get 0) (local.get 1) (local.get 2) (local.get 3)) (global.get $wasWoken)))

(func (export "replace __wrap___syscall_poll") (param i32 i32 i32) (result i32)
  (call $await (call $host.poll (local.get 0) (local.get 1) (local.get 2))))

(func (export "replace __wrap___syscall_fcntl64") (param i32 i32 i32) (result i32)
  (call $await (call $fcntl (local.get 0) (local.get 1) (local.get 2))))

;; C's `system`, which guest/_sandglass/kernel.py uses as its gate to the host.
(func (export "replace _emscripten_system") (param i32) (result i32) (call $await (call $host.control (local.get 0))))

;; ---- Output ----

;; A write to a standard stream only goes to memory, if the host has said that it may: see calls/held-output.ts.
(func (export "replace _Py_write") (param $fd i32) (param $bytes i32) (param $length i32) (result i32)
  (local $held i32)
  (local.set $held (i32.load (i32.const @Address.heldCount)))
  (if (i32.or
        (i32.ne (local.get $fd) (i32.load (i32.const @Address.heldFd)))
        (i32.ge_u (local.get $length) (i32.sub (i32.load (i32.const @Address.heldRoom)) (local.get $held))))
    (then (return (call $stock.write (local.get $fd) (local.get $bytes) (local.get $length)))))
  (memory.copy (i32.add (i32.const @Address.heldBytes) (local.get $held)) (local.get $bytes) (local.get $length))
  (i32.store (i32.const @Address.heldCount) (i32.add (local.get $held) (local.get $length)))
  (local.get $length))

;; ---- The stack ----

;; CPython guards the stack in memory, but the host's own runs out far sooner. So the stack is cut into segments that
;; each fit on one of the host's: C may recurse for 384 KiB, and a Python call past the first 32 KiB starts the next.
;; A browser without JSPI has only one stack. There the host says how much of a segment still fits, so the last ones
;; shrink, and a recursion uses nearly all of that stack before it ends in a RecursionError.
(func $startSegment (param $thread i32)
  (local $bytes i32)
  (local.set $bytes (call $host.grantStack (i32.sub (i32.const @Address.heapBase) (global.get $sp)) (i32.const 0x60000)))
  (global.set $segmentEnd (i32.sub (global.get $sp) (i32.div_u (local.get $bytes) (i32.const 12))))
  (if (i32.le_u (local.get $bytes) (i32.const 0x2000))
    (then (local.set $bytes (i32.const 0x2000)) (global.set $segmentEnd (i32.const 0))))
  ;; The last segment is short, since Python's calls go on filling it.
  (if (i32.lt_u (global.get $sp) (i32.add (i32.const @Address.stackBottom) (i32.const 0x80000)))
    (then
      (if (i32.gt_u (local.get $bytes) (i32.const 0x10000)) (then (local.set $bytes (i32.const 0x10000))))
      (global.set $segmentEnd (i32.const 0))))
  (i32.store offset=@Thread.stackLimit (local.get $thread) (i32.sub (global.get $sp) (local.get $bytes)))
  (i32.store offset=@Thread.stackLimit (i32.add (local.get $thread) (i32.const 4))
    (i32.sub (i32.load offset=@Thread.stackLimit (local.get $thread)) (i32.const 0x4000))))

(func (export "replace _PyEval_EvalFrameDefault")
  (param $thread i32) (param $frame i32) (param $throws i32) (result i32)
  (local $limits i64) (local $segmentEnd i32) (local $result i32)
  (if (i32.ge_u (global.get $sp) (global.get $segmentEnd))
    (then (return (call $stock.evaluate (local.get $thread) (local.get $frame) (local.get $throws)))))
  (local.set $limits (i64.load offset=@Thread.stackLimit (local.get $thread)))
  (local.set $segmentEnd (global.get $segmentEnd))
  (call $startSegment (local.get $thread))
  (local.set $result
    (if (result i32) (global.get $hasJspi)
      (then (call $host.evaluateOnNewStack (local.get $thread) (local.get $frame) (local.get $throws)))
      (else (call $stock.evaluate (local.get $thread) (local.get $frame) (local.get $throws)))))
  (i64.store offset=@Thread.stackLimit (local.get $thread) (local.get $limits))
  (global.set $segmentEnd (local.get $segmentEnd))
  (local.get $result))

;; Freeing a long chain recurses until the stack in memory runs low, and then defers the rest. The stock function uses
;; none of that stack, so at a fixed depth we make it look low.
(func (export "replace _Py_Dealloc") (param $object i32)
  (local $depth i32) (local $before i32) (local $low i32) (local $type i32)
  ;; The commonest objects hold no others.
  (local.set $type (i32.load offset=@Field.objectType (local.get $object)))
  (if (i32.or (i32.eq (local.get $type) (global.get $PyLong_Type)) (i32.eq (local.get $type) (global.get $PyUnicode_Type)))
    (then
      (return (call_indirect (param i32) (local.get $object) (i32.load offset=@Field.typeDealloc (local.get $type))))))
  (global.set $freeingDepth (i32.add (local.tee $depth (global.get $freeingDepth)) (i32.const 1)))
  (if (i32.lt_u (local.get $depth) (i32.const 128))
    (then (call $stock.deallocate (local.get $object)))
    (else
      (local.set $before (global.get $sp))
      (local.set $low (i32.load offset=@Thread.stackLimit (i32.load (i32.const @Variable.threadState))))
      (local.set $low (i32.add (local.get $low) (i32.const 0x3f00)))
      (if (i32.lt_u (local.get $low) (local.get $before)) (then (global.set $sp (local.get $low))))
      (call $stock.deallocate (local.get $object))
      (global.set $sp (local.get $before))))
  (global.set $freeingDepth (local.get $depth)))

(func (export "replace emscripten_stack_init")
  (call $setStackLimits (i32.const @Address.heapBase) (i32.const @Address.stackBottom)))

;; ---- Memory ----

(func (export "replace emscripten_get_heap_size") (result i32) (global.get $heapGranted))

(func (export "replace emscripten_resize_heap") (param $end i32) (result i32)
  (local.set $end (call $host.growHeap (local.get $end)))
  (if (local.get $end) (then (global.set $heapGranted (local.get $end))))
  (i32.ne (local.get $end) (i32.const 0)))

(func (export "replace emscripten_get_heap_max") (result i32) (i32.const 0x7fff0000))

(func (export "replace _mmap_js")
  (param $length i32) (param $protection i32) (param $flags i32) (param $fd i32) (param $offset i64)
  (param $isAllocated i32) (param $address i32) (result i32)
  (local $start i32) (local $result i32)
  (local.set $start (call $memalign (i32.const 0x10000) (local.get $length)))
  (if (i32.eqz (local.get $start)) (then (return (i32.const -48))))
  (i32.store (local.get $isAllocated) (i32.const 1))
  (i32.store (local.get $address) (local.get $start))
  (local.set $result
    (call $await
      (call $host.mmap
        (local.get $start) (local.get $length) (local.get $protection) (local.get $flags)
        (local.get $fd) (local.get $offset))))
  (if (local.get $result) (then (call $free (local.get $start))))
  (local.get $result))

;; ---- Calls through pointers ----

;; CPython calls functions with more arguments than they declare, which WebAssembly forbids.
(func $callLoosely (export "replace @StockFunction.trampoline") (param $slot i32) (param $a i32) (param $b i32) (param $c i32) (result i32)
  (block $other
    (block $three
      (block $two
        (block $one
          (block $none
            (br_table $none $one $two $three $other (call $arityOf (local.get $slot))))
          (return (call_indirect (result i32) (local.get $slot))))
        (return (call_indirect (param i32) (result i32) (local.get $a) (local.get $slot))))
      (return (call_indirect (param i32 i32) (result i32) (local.get $a) (local.get $b) (local.get $slot))))
    (return
      (call_indirect (param i32 i32 i32) (result i32) (local.get $a) (local.get $b) (local.get $c) (local.get $slot))))
  (call $host.closedDoor)
  (unreachable))

(func (export "replace __call_sighandler") (param $slot i32) (param $signal i32)
  (call_indirect (param i32) (local.get $signal) (local.get $slot)))

;; ---- Linux's error numbers ----

;; guest/_sandglass/errors.py makes the table: 256 numbers, then 64 bytes for each message.
(func (export "replace PyErr_SetFromErrnoWithFilenameObjects") (param i32 i32 i32) (result i32)
  (local $table i32)
  (if (local.tee $table (i32.load (i32.const @Address.errnoTable)))
    (then
      (i32.store (i32.const @Variable.errno) (i32.load8_u (i32.add (local.get $table) (i32.load8_u (i32.const @Variable.errno)))))))
  (call $stock.raiseErrno (local.get 0) (local.get 1) (local.get 2)))

(func (export "replace strerror") (param $number i32) (result i32)
  (local $table i32)
  (if (i32.eqz (local.tee $table (i32.load (i32.const @Address.errnoTable))))
    (then (return (call $stock.strerror (local.get $number)))))
  (if (i32.gt_u (local.get $number) (i32.const 255)) (then (local.set $number (i32.const 255))))
  (i32.add (i32.add (local.get $table) (i32.const 256)) (i32.shl (local.get $number) (i32.const 6))))

;; ---- Calls that are other calls in another form ----

(func $asWasi (param $result i32) (result i32) (i32.sub (i32.const 0) (call $await (local.get $result))))

(func (export "replace fd_read") (param i32 i32 i32 i32) (result i32)
  (call $asWasi (call $host.read (local.get 0) (local.get 1) (local.get 2) (i64.const -1) (local.get 3))))
(func (export "replace fd_write") (param i32 i32 i32 i32) (result i32)
  (call $asWasi (call $host.write (local.get 0) (local.get 1) (local.get 2) (i64.const -1) (local.get 3))))
(func (export "replace fd_pread") (param i32 i32 i32 i64 i32) (result i32)
  (call $asWasi (call $host.read (local.get 0) (local.get 1) (local.get 2) (local.get 3) (local.get 4))))
(func (export "replace fd_pwrite") (param i32 i32 i32 i64 i32) (result i32)
  (call $asWasi (call $host.write (local.get 0) (local.get 1) (local.get 2) (local.get 3) (local.get 4))))
(func (export "replace fd_seek") (param i32 i64 i32 i32) (result i32)
  (call $asWasi (call $host.seek (local.get 0) (local.get 1) (local.get 2) (local.get 3))))
(func (export "replace fd_close") (param i32) (result i32) (call $asWasi (call $host.close (local.get 0))))
(func (export "replace random_get") (param i32 i32) (result i32)
  (call $asWasi (call $host.random (local.get 0) (local.get 1))))
(func (export "replace clock_time_get") (param i32 i64 i32) (result i32)
  (call $asWasi (call $host.clock (local.get 0) (local.get 2))))

;; The last argument says whether the time is local.
(func (export "replace _gmtime_js") (param i64 i32) (call $host.splitTime (local.get 0) (local.get 1) (i32.const 0)))
(func (export "replace localtime_r") (param $seconds i32) (param $tm i32) (result i32)
  (call $host.splitTime (i64.load (local.get $seconds)) (local.get $tm) (i32.const 1))
  (local.get $tm))
(func (export "replace _timegm_js") (param i32) (result i64) (call $host.joinTime (local.get 0) (i32.const 0)))
(func (export "replace _mktime_js") (param i32) (result i64) (call $host.joinTime (local.get 0) (i32.const 1)))

;; -100 is AT_FDCWD, 0x100 AT_SYMLINK_NOFOLLOW and 0x200 AT_REMOVEDIR.
(func (export "replace __syscall_stat64") (param i32 i32) (result i32)
  (call $stat (i32.const -100) (local.get 0) (local.get 1) (i32.const 0)))
(func (export "replace __syscall_lstat64") (param i32 i32) (result i32)
  (call $stat (i32.const -100) (local.get 0) (local.get 1) (i32.const 0x100)))
(func (export "replace __syscall_chmod") (param i32 i32) (result i32)
  (call $chmod (i32.const -100) (local.get 0) (local.get 1) (i32.const 0)))
(func (export "replace __syscall_rmdir") (param i32) (result i32)
  (call $unlink (i32.const -100) (local.get 0) (i32.const 0x200)))

;; Files are in memory, so these only check the descriptor, with F_GETFD.
(func $checkDescriptor (export "replace __syscall_fdatasync") (param $fd i32) (result i32)
  (select (i32.const -8) (i32.const 0)
    (i32.lt_s (call $fcntl (local.get $fd) (i32.const 1) (i32.const 0)) (i32.const 0))))
(func (export "replace fd_sync") (param i32) (result i32) (call $asWasi (call $checkDescriptor (local.get 0))))
(func (export "replace __syscall_fadvise64") (param i32 i64 i64 i32) (result i32) (call $checkDescriptor (local.get 0)))
(func (export "replace fd_fdstat_get") (param $fd i32) (param $stat i32) (result i32)
  ;; Only `isatty` asks. 2 is a character device.
  (i32.store (local.get $stat)
    (select (i32.const 0) (i32.const 2) (call $ioctl (local.get $fd) (i32.const 0) (i32.const 0))))
  (call $asWasi (call $checkDescriptor (local.get $fd))))

;; ---- Fixed answers ----

(func (export "replace __syscall_getuid32_js") (result i32) (i32.const 1000))
;; There is one user, so a change of owner is either no change or EPERM.
(func $chown (export "replace __syscall_fchown32") (param i32) (param $user i32) (param $group i32) (result i32)
  (select (i32.const 0) (i32.const -63)
    (i32.and
      (i32.or (i32.eq (local.get $user) (i32.const 1000)) (i32.eq (local.get $user) (i32.const -1)))
      (i32.or (i32.eq (local.get $group) (i32.const 1000)) (i32.eq (local.get $group) (i32.const -1))))))
(func (export "replace __syscall_fchownat") (param i32 i32 i32 i32 i32) (result i32)
  (call $chown (local.get 0) (local.get 2) (local.get 3)))
(func (export "replace clock_res_get") (param i32 i32) (result i32)
  (i64.store (local.get 1) (i64.const 1000))
  (i32.const 0))
;; C's own variables say UTC. guest/_sandglass/local_time.py sets those of the `time` module.
(func (export "replace _tzset_js") (param i32 i32) (param $standard i32) (param $summer i32)
  (i32.store (local.get $standard) (i32.const 0x435455))
  (i32.store (local.get $summer) (i32.const 0x435455)))
;; The host reads when alarms are due from memory.
(func (export "replace _setitimer_js") (param i32 f64) (result i32) (i32.const 0))
;; The guest fills the environment itself, for each run.
(func (export "replace environ_sizes_get") (param i32 i32) (result i32) (i32.const 52))

;; ENETUNREACH, ENOTSOCK, EAI_FAIL and ENOSYS.
(func (export "replace __syscall_socket") (param i32 i32 i32 i32 i32 i32) (result i32) (i32.const -40))
(func (export "replace __syscall_getsockname") (export "replace __syscall_getsockopt")
  (param i32 i32 i32 i32 i32 i32) (result i32) (i32.const -57))
(func (export "replace getaddrinfo") (param i32 i32 i32 i32) (result i32) (i32.const -4))
(func (export "replace getnameinfo") (param i32 i32 i32 i32 i32 i32 i32) (result i32) (i32.const -4))
(func (export "replace __syscall_mknodat") (param i32 i32 i32 i32) (result i32) (i32.const -52))
(func (export "replace __syscall_fallocate") (param i32 i32 i64 i64) (result i32) (i32.const -52))

;; These find nothing.
(func (export "replace getprotobyname") (export "replace _emscripten_lookup_name") (param i32) (result i32)
  (i32.const 0))
(func (export "replace _Py_emscripten_runtime") (result i32) (i32.const 0))
(func (export "replace _emscripten_get_progname") (param i32 i32))
(func (export "replace _emscripten_runtime_keepalive_clear"))

;; Start-up code for the JavaScript bridge and for C++ streams, neither of which is used.
(func (export "replace __hiwire_deduplicate_new") (result externref) (ref.null extern))
(func (export "replace _hiwire_immortal_add") (param externref) (result i32) (i32.const 0))
(func (export "replace _hiwire_immortal_table_init"))
(func (export "replace _ZNSt3__28ios_base4InitC1Ev") (param i32) (result i32) (local.get 0))
(func (export "replace @StockFunction.pollSignals"))
