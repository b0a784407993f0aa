;; `Iterator.prototype.map` never freed the item ($1) that it had passed to the mapping function, so a long iteration
;; ran out of memory. Of the helpers' three calls, map's is the one whose result goes to $6.
(@edit $stepIteratorHelper
  (@find (local.set $6 (call $call ...)))
  (@with (@found) (call $freeValue (local.get $0) (local.get $1))))
