;; `Math.acosh(-30000)` was a number. The C library leaves an argument below 1 to turn into NaN on the way, and rounding
;; spoils that for some negative ones.
(@prepend $acosh (if (f64.lt (local.get $0) (f64.const 1)) (then (return (f64.const nan)))))
