;; `-42n < -(2 ** 63)` was true. Given a BigInt and a float of one sign, the engine took the one with the larger exponent
;; for the greater, which is backwards if they are negative. $3 is their sign.
(@edit $compareBigIntToFloat
  (@find (select (i32.const -1) (i32.const 1) _))
  (@with (i32.mul (@found) (select (i32.const -1) (i32.const 1) (local.get $3)))))
