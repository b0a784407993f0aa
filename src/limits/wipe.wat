;; Joined to each engine at build time. It makes a range of memory zero between two runs, rounded outwards to 4 KiB.
;;
;; Every byte must be looked at, since a guest that broke its engine could have written anywhere. But most of the range
;; is a stack that no run has reached. The system backs such pages with one shared page of zeros, so reading them is
;; quick, while writing would give each its own memory and push the engine out of the processor's caches.
(func $wipe (export "wipe") (param $from i32) (param $to i32)
  (local $at i32) (local $pageEnd i32)
  (local.set $at (i32.and (local.get $from) (i32.const -4096)))
  (block $done
    (loop $nextPage
      (br_if $done (i32.ge_u (local.get $at) (local.get $to)))
      (local.set $pageEnd (i32.add (local.get $at) (i32.const 4096)))
      (block $dirty
        (loop $nextLine
          (br_if $dirty
            (i64.ne
              (i64.const 0)
              (i64.or
                (i64.or
                  (i64.or (i64.load (local.get $at)) (i64.load offset=8 (local.get $at)))
                  (i64.or (i64.load offset=16 (local.get $at)) (i64.load offset=24 (local.get $at))))
                (i64.or
                  (i64.or (i64.load offset=32 (local.get $at)) (i64.load offset=40 (local.get $at)))
                  (i64.or (i64.load offset=48 (local.get $at)) (i64.load offset=56 (local.get $at)))))))
          (local.set $at (i32.add (local.get $at) (i32.const 64)))
          (br_if $nextLine (i32.ne (local.get $at) (local.get $pageEnd))))
        (br $nextPage))
      (memory.fill (local.get $at) (i32.const 0) (i32.sub (local.get $pageEnd) (local.get $at)))
      (local.set $at (local.get $pageEnd))
      (br $nextPage))))
