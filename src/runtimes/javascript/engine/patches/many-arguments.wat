;; Spread, `apply` and `Reflect.construct` refused more than 65,534 arguments. V8 takes as many as fit on its stack,
;; about 125,000, and then reports a stack overflow. The list ($9 is its length) is on the heap, so we can do the same.
(@edit $listArguments
  (@find (if (i64.ge_s (local.tee $9 _) (i64.const 65535)) _))
  (@with
    (if (i64.gt_s (local.tee $9 (i64.load offset=8 (local.get $5))) (i64.const MAX_ARGUMENTS))
      (then (call $throwStackOverflow (local.get $0)) (br $block)))))

;; A bound function copies its arguments to the C stack. Without JSPI the limit on that stack is small, because it
;; stands in for the host's own, which the copy does not use. So the limit gives way by the size of a large copy.
(func $callBound
  (param $context i32) (param $function i64) (param $this i64) (param $argc i32) (param $argv i32) (param $flags i32)
  (result i64)
  (local $runtime i32) (local $limit i32) (local $lowered i32) (local $result i64)
  (local.set $runtime (i32.load offset=Context.runtime (local.get $context)))
  (local.set $limit (i32.load offset=Runtime.stackLimit (local.get $runtime)))
  (local.set $lowered (i32.sub (local.get $limit) (i32.shl (local.get $argc) (i32.const 3))))
  (if (i32.and
        (i32.gt_u (local.get $argc) (i32.const 1000))
        (i32.gt_s (local.get $lowered) (i32.const LOWEST_STACK_LIMIT)))
    (then (i32.store offset=Runtime.stackLimit (local.get $runtime) (local.get $lowered))))
  (local.set $result
    (call $stock.callBound
      (local.get $context) (local.get $function) (local.get $this)
      (local.get $argc) (local.get $argv) (local.get $flags)))
  (i32.store offset=Runtime.stackLimit (local.get $runtime) (local.get $limit))
  (local.get $result))
