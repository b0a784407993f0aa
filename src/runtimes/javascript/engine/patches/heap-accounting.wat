;; The stock build counts every allocation as 8 bytes, so cycles that hold large buffers are never collected in time.
;; These read the true size from dlmalloc's chunk header.
(func $usableSize (param $pointer i32) (result i32)
  (if (i32.eqz (local.get $pointer)) (then (return (i32.const 0))))
  (i32.sub (i32.and (i32.load (i32.sub (local.get $pointer) (i32.const 4))) (i32.const -8)) (i32.const 4)))

;; The engine collects cycles when its heap has grown by half, which near the limit is too late. So this brings the
;; runtime's threshold down to a quarter of the way to the limit, plus a little.
(func $account (param $state i32) (param $change i32)
  (local $used i32) (local $soonest i32)
  (local.set $used (i32.add (i32.load offset=MallocState.used (local.get $state)) (local.get $change)))
  (i32.store offset=MallocState.used (local.get $state) (local.get $used))
  (local.set $soonest
    (i32.add
      (i32.add (local.get $used) (i32.const 0x40000))
      (i32.shr_s (i32.sub (global.get $heapLimit) (local.get $used)) (i32.const 2))))
  (if (i32.lt_u (local.get $soonest) (i32.load offset=MallocState.collectAt (local.get $state)))
    (then (i32.store offset=MallocState.collectAt (local.get $state) (local.get $soonest)))))

;; Small chunks that were freed wait in a list for their size, since dlmalloc merges and splits them again at some cost.
;; A list's head is at `Scratch.freeLists` plus that size. Each chunk holds the next and the list's bounded length.
(func $engineMalloc (export "engineMalloc") (param $state i32) (param $size i32) (result i32)
  (local $pointer i32) (local $usable i32)
  (if (i32.le_u (local.get $size) (i32.const 252))
    (then
      (local.set $usable (i32.or (i32.add (local.get $size) (i32.const 3)) (i32.const 7)))
      (local.set $usable
        (select (i32.const 12) (i32.sub (local.get $usable) (i32.const 3)) (i32.lt_u (local.get $size) (i32.const 12))))
      (if (local.tee $pointer (i32.load offset=Scratch.freeLists (local.get $usable)))
        (then
          (i32.store offset=Scratch.freeLists (local.get $usable) (i32.load (local.get $pointer)))
          (i32.store offset=MallocState.used (local.get $state)
            (i32.add (i32.load offset=MallocState.used (local.get $state)) (local.get $usable)))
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
      (local.set $next (i32.load offset=Scratch.freeLists (local.get $usable)))
      (local.set $length (select (i32.load offset=4 (local.get $next)) (i32.const 0) (local.get $next)))))
  (if (i32.lt_u (local.get $length) (i32.const 32))
    (then
      (i32.store (local.get $pointer) (local.get $next))
      (i32.store offset=4 (local.get $pointer) (i32.add (local.get $length) (i32.const 1)))
      (i32.store offset=Scratch.freeLists (local.get $usable) (local.get $pointer))
      (i32.store offset=MallocState.used (local.get $state)
        (i32.sub (i32.load offset=MallocState.used (local.get $state)) (local.get $usable)))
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
