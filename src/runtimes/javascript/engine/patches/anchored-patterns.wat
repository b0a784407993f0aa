;; A pattern that is not sticky is compiled with a loop before it, which tries it at each place in the text. So one that
;; starts with `^`, and fails, still walks all the rest: a lexer that tries such patterns on what is left of its input
;; takes quadratic time. Here that loop's first instruction, a choice between the pattern and the next place, becomes a
;; plain jump to the pattern. The two are of one size, and the program then matches exactly what it did.

;; Whether every way on from this instruction starts with `^`. With the flag `m`, that is another instruction.
(func $isAnchored (param $at i32) (param $stepsLeft i32) (result i32)
  (local $op i32)
  (loop $next
    (if (i32.eqz (local.get $stepsLeft)) (then (return (i32.const 0))))
    (local.set $stepsLeft (i32.sub (local.get $stepsLeft) (i32.const 1)))
    (local.set $op (i32.load8_u (local.get $at)))
    (if (i32.eq (local.get $op) (i32.const RegExpOp.startGroup))
      (then
        (local.set $at (i32.add (local.get $at) (i32.const 2)))
        (br $next)))
    (if (i32.eq (local.get $op) (i32.const RegExpOp.tryNextFirst))
      (then
        (if (i32.eqz (call $isAnchored (i32.add (local.get $at) (i32.const 5)) (local.get $stepsLeft)))
          (then (return (i32.const 0))))
        (local.set $at (i32.add (i32.add (local.get $at) (i32.const 5)) (i32.load offset=1 align=1 (local.get $at))))
        (br $next))))
  (i32.eq (local.get $op) (i32.const RegExpOp.textStart)))

(func $dropNeedlessSearch (param $program i32)
  (if (i32.ne (i32.load8_u offset=RegExpProgram.search (local.get $program)) (i32.const RegExpOp.tryTargetFirst))
    (then (return)))
  (if (call $isAnchored (i32.add (local.get $program) (i32.const RegExpProgram.afterSearch)) (i32.const 10))
    (then (i32.store8 offset=RegExpProgram.search (local.get $program) (i32.const RegExpOp.jump)))))
