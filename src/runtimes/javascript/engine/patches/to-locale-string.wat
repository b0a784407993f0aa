;; The engine has no Intl, so a list's `toLocaleString` did not hand its locales and options on to the items.
;; Both functions reuse the locals of their `argc` and `argv`.

(@prepend $joinArray
  (local $argc i32) (local $argv i32) (local.set $argc (local.get $2)) (local.set $argv (local.get $3)))
(@edit $joinArray
  (@find (call $toLocaleString (local.get $0) (local.get $8)))
  (@with (call $localize (local.get $0) (local.get $8) (local.get $argc) (local.get $argv))))

(@prepend $joinTypedArray
  (local $argc i32) (local $argv i32) (local.set $argc (local.get $2)) (local.set $argv (local.get $3)))
(@edit $joinTypedArray
  (@find (call $toLocaleString (local.get $0) (local.get $11)))
  (@with (call $localize (local.get $0) (local.get $11) (local.get $argc) (local.get $argv))))

;; Frees `item`.
(func $localize (param $context i32) (param $item i64) (param $argc i32) (param $argv i32) (result i64)
  (local $method i64) (local $result i64)
  (local.set $result
    (local.tee $method
      (call $getProperty
        (local.get $context) (local.get $item) (i32.const Atom.toLocaleString) (local.get $item) (i32.const 0))))
  (if (i64.ne (local.get $method) (i64.const Boxed.exception))
    (then
      (local.set $result
        (call $call (local.get $context) (local.get $method) (local.get $item) (local.get $argc) (local.get $argv)))))
  (call $freeValue (local.get $context) (local.get $method))
  (call $freeValue (local.get $context) (local.get $item))
  (local.get $result))
