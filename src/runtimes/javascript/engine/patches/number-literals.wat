;; `0xff.toString(2)` was a syntax error. The scanner took the dot for the start of a fraction, whatever the radix, and
;; then refused a fraction that was not decimal. This treats every other radix ($3) as the flag "integers only" ($4).
(@edit $parseNumber
  (@find (br_if $block26 (i32.and (local.get $4) (i32.const 1))))
  (@with (@found) (br_if $block26 (i32.ne (local.get $3) (i32.const 10)))))
