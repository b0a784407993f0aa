;; V8 ends a date's text with the name of the time zone, and the engine does not. The zone is always UTC here.
(data (i32.const ZONE_NAME) " (Coordinated Universal Time)\00")

;; $4 says which text to make: 18 is `toTimeString`, and 19 is `toString` or `Date()`.
(@prepend $formatDate
  (local $hasZone i32)
  (local.set $hasZone (i32.eq (i32.or (local.get $4) (i32.const 1)) (i32.const 19))))
(@edit $formatDate
  (@find (local.set $11 (call $newString ...)))
  (@with
    (@found)
    (if (i32.and (local.get $hasZone) (i64.ne (local.get $11) (i64.const Boxed.exception)))
      (then
        (local.set $11
          (call $surroundString
            (local.get $0) (i32.const 29+ZONE_NAME) (local.get $11) (i32.const ZONE_NAME))))))) ;; Nothing before it.
