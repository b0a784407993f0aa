;; Many comparison functions are inconsistent: `(a, b) => a > b`, `a.age > b.age ? 1 : -1`, or a difference that is
;; sometimes NaN. The order then depends on the algorithm, and a program that passes on Node must pass here.
;; So this is the TimSort of Node 20's V8, and makes the same comparisons in the same order. It finds the runs that are
;; already sorted, lengthens short ones by insertion, and merges neighbours of like size.
;; Without a function the stock quicksort stays, since the order of strings is consistent.

;; $2 is the list of slots, $10 their count and $5 the function. The word at 28 in the frame, $8, says "it threw".
(@edit $sortArray
  (@find (call $quickSort ...))
  (@with
    (if (i64.eq (local.get $5) (i64.const Boxed.undefined))
      (then (@found))
      (else
        (i32.store offset=28 (local.get $8)
          (call $sortSlots (local.get $0) (local.get $2) (local.get $10) (local.get $5)))))))

;; The stock code did not write back an item that had not moved, so sorting a frozen array could pass without an error.
(@edit $sortArray (@find (if (i64.eq (local.get $4) (i64.load offset=16 (local.get $3))) _)) (@with))

;; A slot is 24 bytes: a value, its cached string and its index. The values are packed together for the sort, which
;; leaves twice their size free for the merges. Gives 1 if the function threw.
(func $sortSlots (param $context i32) (param $slots i32) (param $count i32) (param $function i64) (result i32)
  (local $sort i32) (local $index i32) (local $slot i32)
  (if (i32.lt_u (local.get $count) (i32.const 2)) (then (return (i32.const 0))))
  (loop $pack
    (i64.store
      (call $itemAt (local.get $slots) (local.get $index))
      (i64.load (i32.add (local.get $slots) (i32.mul (local.get $index) (i32.const 24)))))
    (br_if $pack (i32.lt_u (local.tee $index (i32.add (local.get $index) (i32.const 1))) (local.get $count))))
  (local.set $sort (call $beginSort (local.get $context) (local.get $function)))
  (i32.store offset=Sort.spare (local.get $sort) (call $itemAt (local.get $slots) (local.get $count)))
  (call $timSort (local.get $sort) (local.get $slots) (local.get $count))
  (loop $unpack
    (local.set $index (i32.sub (local.get $index) (i32.const 1)))
    (local.set $slot (i32.add (local.get $slots) (i32.mul (local.get $index) (i32.const 24))))
    (i64.store (local.get $slot) (i64.load (call $itemAt (local.get $slots) (local.get $index))))
    (i32.store offset=8 (local.get $slot) (i32.const 0))
    (br_if $unpack (local.get $index)))
  (call $endSort (local.get $sort)))

(func $itemAt (param $items i32) (param $index i32) (result i32)
  (i32.add (local.get $items) (i32.shl (local.get $index) (i32.const 3))))

;; Makes a `Sort` on the C stack.
(func $beginSort (param $context i32) (param $function i64) (result i32)
  (global.set $global$0 (i32.sub (global.get $global$0) (i32.const Sort.size)))
  (i32.store offset=Sort.context (global.get $global$0) (local.get $context))
  (i64.store offset=Sort.function (global.get $global$0) (local.get $function))
  (i32.store offset=Sort.hasFailed (global.get $global$0) (i32.const 0))
  (i32.store offset=Sort.minGallop (global.get $global$0) (i32.const 7))
  (global.get $global$0))

;; Gives 1 if the function threw.
(func $endSort (param $sort i32) (result i32)
  (global.set $global$0 (i32.add (local.get $sort) (i32.const Sort.size)))
  (i32.load offset=Sort.hasFailed (local.get $sort)))

;; Once the function has thrown, all items are equal. The sort then soon ends, with each item still there once.
(func $compare (param $sort i32) (param $a i64) (param $b i64) (result f64)
  (local $context i32) (local $result i64)
  (if (i32.load offset=Sort.hasFailed (local.get $sort)) (then (return (f64.const 0))))
  (local.set $context (i32.load offset=Sort.context (local.get $sort)))
  (i64.store (local.get $sort) (local.get $a))
  (i64.store offset=8 (local.get $sort) (local.get $b))
  (local.set $result
    (call $call
      (local.get $context) (i64.load offset=Sort.function (local.get $sort)) (i64.const Boxed.undefined)
      (i32.const 2) (local.get $sort)))
  (if (i64.le_u (local.get $result) (i64.const 0xffffffff)) ;; An integer.
    (then (return (f64.convert_i32_s (i32.wrap_i64 (local.get $result))))))
  (if (i64.ne (local.get $result) (i64.const Boxed.exception))
    (then
      (if (i32.eqz (call $toFloat (local.get $context) (local.get $sort) (local.get $result)))
        (then (return (f64.load (local.get $sort)))))))
  (i32.store offset=Sort.hasFailed (local.get $sort) (i32.const 1))
  (f64.const 0))

;; `a` and `b` are addresses.
(func $isLess (param $sort i32) (param $a i32) (param $b i32) (result i32)
  (f64.lt (call $compare (local.get $sort) (i64.load (local.get $a)) (i64.load (local.get $b))) (f64.const 0)))

(func $timSort (param $sort i32) (param $next i32) (param $remaining i32)
  (local $minRun i32) (local $hasRest i32) (local $length i32) (local $top i32)
  ;; From 32 to 64, and such that the number of runs is a power of two or just below one.
  (local.set $minRun (local.get $remaining))
  (loop $halve
    (if (i32.ge_u (local.get $minRun) (i32.const 64))
      (then
        (local.set $hasRest (i32.or (local.get $hasRest) (i32.and (local.get $minRun) (i32.const 1))))
        (local.set $minRun (i32.shr_u (local.get $minRun) (i32.const 1)))
        (br $halve))))
  (local.set $minRun (i32.add (local.get $minRun) (local.get $hasRest)))
  ;; The runs that wait to be merged are neighbours that end at `next`, so a stack of their lengths is enough.
  (local.set $top (i32.add (local.get $sort) (i32.const Sort.runs)))
  (loop $runs
    (local.set $length (call $makeRun (local.get $sort) (local.get $next) (local.get $remaining) (local.get $minRun)))
    (i32.store (local.tee $top (i32.add (local.get $top) (i32.const 4))) (local.get $length))
    (local.set $next (call $itemAt (local.get $next) (local.get $length)))
    (local.set $remaining (i32.sub (local.get $remaining) (local.get $length)))
    (local.set $top (call $collapse (local.get $sort) (local.get $top) (local.get $next) (i32.const 0)))
    (br_if $runs (local.get $remaining)))
  (drop (call $collapse (local.get $sort) (local.get $top) (local.get $next) (i32.const 1))))

;; Takes the run that the items start with, turned round if it descends, and inserts more until it has `minRun`.
(func $makeRun (param $sort i32) (param $items i32) (param $remaining i32) (param $minRun i32) (result i32)
  (local $length i32) (local $descends i32) (local $low i32) (local $high i32) (local $item i64)
  (if (i32.eq (local.get $remaining) (i32.const 1)) (then (return (i32.const 1))))
  (local.set $descends
    (call $isLess (local.get $sort) (call $itemAt (local.get $items) (i32.const 1)) (local.get $items)))
  (local.set $length (i32.const 1))
  (loop $extend
    (local.set $high (call $itemAt (local.get $items) (local.get $length)))
    (if (i32.lt_u (local.tee $length (i32.add (local.get $length) (i32.const 1))) (local.get $remaining))
      (then
        (br_if $extend
          (i32.eq
            (call $isLess (local.get $sort) (call $itemAt (local.get $high) (i32.const 1)) (local.get $high))
            (local.get $descends))))))
  (local.set $low (local.get $items))
  (loop $reverse
    (if (i32.and (local.get $descends) (i32.lt_u (local.get $low) (local.get $high)))
      (then
        (local.set $item (i64.load (local.get $low)))
        (i64.store (local.get $low) (i64.load (local.get $high)))
        (i64.store (local.get $high) (local.get $item))
        (local.set $low (call $itemAt (local.get $low) (i32.const 1)))
        (local.set $high (call $itemAt (local.get $high) (i32.const -1)))
        (br $reverse))))
  (loop $insert
    (if (i32.and (i32.lt_u (local.get $length) (local.get $minRun)) (i32.lt_u (local.get $length) (local.get $remaining)))
      (then
        (local.set $high (call $itemAt (local.get $items) (local.get $length)))
        (local.set $item (i64.load (local.get $high)))
        (local.set $low
          (call $itemAt
            (local.get $items)
            (call $bisect
              (local.get $sort) (local.get $high) (i32.const 1) (local.get $items) (i32.const 0) (local.get $length))))
        (loop $shift
          (if (i32.lt_u (local.get $low) (local.get $high))
            (then
              (i64.store (local.get $high) (i64.load (local.tee $high (call $itemAt (local.get $high) (i32.const -1)))))
              (br $shift))))
        (i64.store (local.get $low) (local.get $item))
        (local.set $length (i32.add (local.get $length) (i32.const 1)))
        (br $insert))))
  (local.get $length))

;; Whether `item` belongs before `key`. Of two equal items, the one from the later run goes last.
(func $precedes (param $sort i32) (param $item i32) (param $key i32) (param $keyIsLater i32) (result i32)
  (if (result i32) (local.get $keyIsLater)
    (then (i32.eqz (call $isLess (local.get $sort) (local.get $key) (local.get $item))))
    (else (call $isLess (local.get $sort) (local.get $item) (local.get $key)))))

;; How many items precede `key`, given that it is from `low` to `high`.
(func $bisect
  (param $sort i32) (param $key i32) (param $keyIsLater i32) (param $items i32) (param $low i32) (param $high i32)
  (result i32)
  (local $middle i32)
  (loop $halve
    (if (i32.lt_s (local.get $low) (local.get $high))
      (then
        (local.set $middle (i32.shr_u (i32.add (local.get $low) (local.get $high)) (i32.const 1)))
        (if (call $precedes
              (local.get $sort) (call $itemAt (local.get $items) (local.get $middle))
              (local.get $key) (local.get $keyIsLater))
          (then (local.set $low (i32.add (local.get $middle) (i32.const 1))))
          (else (local.set $high (local.get $middle))))
        (br $halve))))
  (local.get $low))

;; The same, when it is probably near `hint`: steps away from there in strides that double, and bisects the last one.
(func $gallop
  (param $sort i32) (param $key i32) (param $keyIsLater i32) (param $items i32) (param $length i32) (param $hint i32)
  (result i32)
  (local $goesUp i32) (local $limit i32) (local $near i32) (local $far i32)
  (local.set $goesUp
    (call $precedes
      (local.get $sort) (call $itemAt (local.get $items) (local.get $hint)) (local.get $key) (local.get $keyIsLater)))
  (local.set $limit
    (select (i32.sub (local.get $length) (local.get $hint)) (i32.add (local.get $hint) (i32.const 1)) (local.get $goesUp)))
  (local.set $far (i32.const 1))
  (loop $stride
    (if (i32.ge_u (local.get $far) (local.get $limit))
      (then (local.set $far (local.get $limit)))
      (else
        (if (i32.eq
              (local.get $goesUp)
              (call $precedes
                (local.get $sort)
                (call $itemAt
                  (local.get $items)
                  (select
                    (i32.add (local.get $hint) (local.get $far))
                    (i32.sub (local.get $hint) (local.get $far))
                    (local.get $goesUp)))
                (local.get $key) (local.get $keyIsLater)))
          (then
            (local.set $near (local.get $far))
            (local.set $far (i32.add (i32.shl (local.get $far) (i32.const 1)) (i32.const 1)))
            (br $stride))))))
  (call $bisect
    (local.get $sort) (local.get $key) (local.get $keyIsLater) (local.get $items)
    (i32.add
      (select (i32.add (local.get $hint) (local.get $near)) (i32.sub (local.get $hint) (local.get $far)) (local.get $goesUp))
      (i32.const 1))
    (select (i32.add (local.get $hint) (local.get $far)) (i32.sub (local.get $hint) (local.get $near)) (local.get $goesUp))))

;; Merges the newest runs until each is longer than the two after it together, or with `all`, until one is left.
;; From the newest, their lengths are z, y, x and w. Gives the stack's new top.
(func $collapse (param $sort i32) (param $top i32) (param $end i32) (param $all i32) (result i32)
  (local $count i32) (local $w i32) (local $x i32) (local $y i32) (local $z i32) (local $isUneven i32)
  (loop $merge
    (local.set $count
      (i32.shr_u (i32.sub (local.get $top) (i32.add (local.get $sort) (i32.const Sort.runs))) (i32.const 2)))
    (if (i32.lt_u (local.get $count) (i32.const 2)) (then (return (local.get $top))))
    (local.set $z (i32.load (local.get $top)))
    (local.set $y (i32.load (i32.sub (local.get $top) (i32.const 4))))
    ;; A run that is not there counts as endless.
    (local.set $x
      (select (i32.load (i32.sub (local.get $top) (i32.const 8))) (i32.const 0x40000000) (i32.gt_u (local.get $count) (i32.const 2))))
    (local.set $w
      (select (i32.load (i32.sub (local.get $top) (i32.const 12))) (i32.const -1) (i32.gt_u (local.get $count) (i32.const 3))))
    (local.set $isUneven
      (i32.or
        (local.get $all)
        (i32.or
          (i32.le_u (local.get $x) (i32.add (local.get $y) (local.get $z)))
          (i32.le_u (local.get $w) (i32.add (local.get $x) (local.get $y))))))
    (if (i32.and (i32.eqz (local.get $isUneven)) (i32.gt_u (local.get $y) (local.get $z)))
      (then (return (local.get $top))))
    (local.set $top (i32.sub (local.get $top) (i32.const 4)))
    (if (i32.and (local.get $isUneven) (i32.lt_u (local.get $x) (local.get $z)))
      (then
        (call $mergeRuns
          (local.get $sort)
          (call $itemAt (local.get $end) (i32.sub (i32.const 0) (i32.add (local.get $y) (local.get $z))))
          (local.get $x) (local.get $y))
        (i32.store (i32.sub (local.get $top) (i32.const 4)) (i32.add (local.get $x) (local.get $y)))
        (i32.store (local.get $top) (local.get $z)))
      (else
        (call $mergeRuns
          (local.get $sort) (call $itemAt (local.get $end) (i32.sub (i32.const 0) (local.get $z)))
          (local.get $y) (local.get $z))
        (i32.store (local.get $top) (i32.add (local.get $y) (local.get $z)))))
    (br $merge))
  (unreachable))

;; Merges run A, which ends at `middle`, with run B, which starts there. The shorter is moved to the spare room, and the
;; merge starts at the end that this leaves free: upwards if that was A, else downwards.
;; A run under way is a cursor: the address of its next item, and then how many are left.
(func $mergeRuns (param $sort i32) (param $middle i32) (param $lengthA i32) (param $lengthB i32)
  (local $startA i32) (local $spare i32) (local $lastB i32) (local $a i32) (local $b i32)
  ;; A's first items and B's last may be in place already.
  (local.set $lengthA
    (i32.sub
      (local.get $lengthA)
      (call $gallop
        (local.get $sort) (local.get $middle) (i32.const 1)
        (call $itemAt (local.get $middle) (i32.sub (i32.const 0) (local.get $lengthA))) (local.get $lengthA)
        (i32.const 0))))
  (if (i32.eqz (local.get $lengthA)) (then (return)))
  (local.set $lengthB
    (call $gallop
      (local.get $sort) (call $itemAt (local.get $middle) (i32.const -1)) (i32.const 0)
      (local.get $middle) (local.get $lengthB) (i32.sub (local.get $lengthB) (i32.const 1))))
  (if (i32.eqz (local.get $lengthB)) (then (return)))

  (local.set $startA (call $itemAt (local.get $middle) (i32.sub (i32.const 0) (local.get $lengthA))))
  (local.set $lastB (i32.sub (local.get $lengthB) (i32.const 1)))
  (local.set $spare (i32.load offset=Sort.spare (local.get $sort)))
  (local.set $a (i32.add (local.get $sort) (i32.const Sort.cursorA)))
  (local.set $b (i32.add (local.get $sort) (i32.const Sort.cursorB)))
  (i32.store offset=4 (local.get $a) (local.get $lengthA))
  (i32.store offset=4 (local.get $b) (local.get $lengthB))
  (if (i32.le_u (local.get $lengthA) (local.get $lengthB))
    (then
      (memory.copy (local.get $spare) (local.get $startA) (i32.shl (local.get $lengthA) (i32.const 3)))
      (i32.store (local.get $a) (local.get $spare))
      (i32.store (local.get $b) (local.get $middle))
      (i32.store offset=Sort.target (local.get $sort) (local.get $startA))
      (i32.store offset=Sort.step (local.get $sort) (i32.const 8))
      (call $mergeCursors (local.get $sort) (local.get $a) (local.get $b)))
    (else
      (memory.copy (local.get $spare) (local.get $middle) (i32.shl (local.get $lengthB) (i32.const 3)))
      (i32.store (local.get $a) (call $itemAt (local.get $middle) (i32.const -1)))
      (i32.store (local.get $b) (call $itemAt (local.get $spare) (local.get $lastB)))
      (i32.store offset=Sort.target (local.get $sort) (call $itemAt (local.get $middle) (local.get $lastB)))
      (i32.store offset=Sort.step (local.get $sort) (i32.const -8))
      (call $mergeCursors (local.get $sort) (local.get $b) (local.get $a)))))

;; The trimming above showed that the first item is from the run that stayed, and the last from the one that moved.
(func $mergeCursors (param $sort i32) (param $moved i32) (param $stayed i32)
  (local $a i32) (local $b i32) (local $winner i32) (local $next i32) (local $wins i32) (local $minGallop i32)
  (local $fromA i32) (local $fromB i32)
  (local.set $a (i32.add (local.get $sort) (i32.const Sort.cursorA)))
  (local.set $b (i32.add (local.get $sort) (i32.const Sort.cursorB)))
  (i32.store offset=4 (local.get $moved) (i32.sub (i32.load offset=4 (local.get $moved)) (i32.const 1)))
  (local.set $minGallop (i32.load offset=Sort.minGallop (local.get $sort)))
  ;; The cursor's count is now one short, so each run has ended when its count is no longer positive.
  (block $ended
    (br_if $ended (call $take (local.get $sort) (local.get $stayed) (i32.const 1)))
    (br_if $ended (i32.eqz (i32.load offset=4 (local.get $moved))))
    (loop $modes
      ;; One item at a time, until one run has won often enough in a row.
      (local.set $wins (i32.const 0))
      (loop $singly
        (local.set $next
          (select
            (local.get $stayed) (local.get $moved)
            (call $isLess (local.get $sort) (i32.load (local.get $b)) (i32.load (local.get $a)))))
        (br_if $ended (call $take (local.get $sort) (local.get $next) (i32.const 1)))
        (local.set $wins
          (select (i32.add (local.get $wins) (i32.const 1)) (i32.const 1) (i32.eq (local.get $next) (local.get $winner))))
        (local.set $winner (local.get $next))
        (br_if $singly (i32.lt_u (local.get $wins) (local.get $minGallop))))
      ;; Then whole stretches, for as long as those are long. The better that goes, the sooner it is tried again.
      (local.set $minGallop (i32.add (local.get $minGallop) (i32.const 1)))
      (loop $galloping
        (local.set $minGallop (i32.sub (local.get $minGallop) (i32.gt_u (local.get $minGallop) (i32.const 1))))
        (local.set $fromA
          (call $stretch (local.get $sort) (local.get $a) (local.get $b) (i32.eq (local.get $a) (local.get $moved))))
        (br_if $ended (call $take (local.get $sort) (local.get $a) (local.get $fromA)))
        (br_if $ended (call $take (local.get $sort) (local.get $b) (i32.const 1)))
        (local.set $fromB
          (call $stretch (local.get $sort) (local.get $b) (local.get $a) (i32.eq (local.get $b) (local.get $moved))))
        (br_if $ended (call $take (local.get $sort) (local.get $b) (local.get $fromB)))
        (br_if $ended (call $take (local.get $sort) (local.get $a) (i32.const 1)))
        (br_if $galloping
          (i32.or (i32.ge_u (local.get $fromA) (i32.const 7)) (i32.ge_u (local.get $fromB) (i32.const 7)))))
      (local.set $minGallop (i32.add (local.get $minGallop) (i32.const 1)))
      (br $modes)))
  (i32.store offset=Sort.minGallop (local.get $sort) (local.get $minGallop))
  (drop (call $take (local.get $sort) (local.get $stayed) (i32.load offset=4 (local.get $stayed))))
  (drop (call $take (local.get $sort) (local.get $moved) (i32.add (i32.load offset=4 (local.get $moved)) (i32.const 1)))))

;; How many of a run's items come before the other run's next, in the direction of the merge.
(func $stretch (param $sort i32) (param $run i32) (param $other i32) (param $isOneShort i32) (result i32)
  (local $length i32) (local $hint i32) (local $preceding i32) (local $isUpward i32)
  (local.set $isUpward (i32.gt_s (i32.load offset=Sort.step (local.get $sort)) (i32.const 0)))
  (local.set $length (i32.add (i32.load offset=4 (local.get $run)) (local.get $isOneShort)))
  (local.set $hint (select (i32.const 0) (i32.sub (local.get $length) (i32.const 1)) (local.get $isUpward)))
  (local.set $preceding
    (call $gallop
      (local.get $sort) (i32.load (local.get $other)) (i32.gt_u (local.get $other) (local.get $run))
      (call $itemAt (i32.load (local.get $run)) (i32.sub (i32.const 0) (local.get $hint)))
      (local.get $length) (local.get $hint)))
  (select (local.get $preceding) (i32.sub (local.get $length) (local.get $preceding)) (local.get $isUpward)))

;; Moves a run's next items to the merged list. Gives 1 if the run has ended.
(func $take (param $sort i32) (param $run i32) (param $count i32) (result i32)
  (local $from i32) (local $to i32) (local $step i32) (local $left i32)
  (local.set $left (i32.sub (i32.load offset=4 (local.get $run)) (local.get $count)))
  (local.set $from (i32.load (local.get $run)))
  (local.set $to (i32.load offset=Sort.target (local.get $sort)))
  (local.set $step (i32.load offset=Sort.step (local.get $sort)))
  (loop $move
    (if (local.get $count)
      (then
        (i64.store (local.get $to) (i64.load (local.get $from)))
        (local.set $from (i32.add (local.get $from) (local.get $step)))
        (local.set $to (i32.add (local.get $to) (local.get $step)))
        (local.set $count (i32.sub (local.get $count) (i32.const 1)))
        (br $move))))
  (i32.store (local.get $run) (local.get $from))
  (i32.store offset=4 (local.get $run) (local.get $left))
  (i32.store offset=Sort.target (local.get $sort) (local.get $to))
  (i32.le_s (local.get $left) (i32.const 0)))
