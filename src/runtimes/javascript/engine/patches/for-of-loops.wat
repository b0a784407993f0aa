;; Two faults in how `for…of` and `for await…of` are compiled. In `$parseStatement`, for such a loop:
;;   $0  the parser          $7  it is `of`, not `in`      $1  it has no `await`
;;   $3  the C frame, with the loop's `Block` at 80 and room for another at 112
;;   $6, $17, $18  the labels for `continue`, for `break`, and for binding the next item
(@expect $parseStatement (@find (i32.store offset=80+Block.continueLabel (local.get $3) (local.get $6))))
(@expect $parseStatement (@find (i32.store offset=80+Block.breakLabel (local.get $3) (local.get $17))))
(@expect $parseStatement (@find (i32.store offset=80+Block.finallyLabel (local.get $3) (local.get $4))) (@times 2))
(@expect $parseStatement
  (@find
    (i32.store offset=80+Block.outer (local.get $3)
      (i32.load offset=FunctionDraft.innermostBlock (local.tee $5 (i32.load offset=Parser.function (local.get $0)))))))

;; 1. `for (x of yield)` did not compile. The loop's block said that it held an iterator before the expression that makes
;;    one was parsed, and a `yield` compiles a `return` that closes each such iterator. Now that is said afterwards.
(@edit $parseStatement (@find (i32.store8 offset=80+Block.flags (local.get $3) (i32.or _ (i32.const 1)))) (@with))
(@edit $parseStatement (@find (i32.store offset=80+Block.dropCount (local.get $3) (i32.add _ (i32.const 2)))) (@with))

(@prepend $parseStatement (local $stepLabel i32))
(@edit $parseStatement
  (@find (drop (call $emitJump (local.get $0) (i32.const Op.goto) (local.get $6))))
  (@with
    (if (local.get $1)
      (then
        (if (local.get $7)
          (then (call $holdIterator (i32.add (local.get $3) (i32.const 80)))))
        (@found))
      (else (local.set $stepLabel (call $beginForAwait (local.get $0) (i32.add (local.get $3) (i32.const 80))))))))

;; An iterator takes three places on the stack: itself, its `next`, and a marker that closes it if an error passes.
(func $holdIterator (param $block i32)
  (i32.store8 offset=Block.flags (local.get $block) (i32.const 1))
  (i32.store offset=Block.dropCount (local.get $block) (i32.const 3)))

;; 2. `for await` closed its iterator as `for…of` does: without waiting for `return()`, so the code after the loop ran
;;    before a generator's `finally`. It even did so after the last item. Now the body is compiled as a `try` whose
;;    `finally` awaits the closing. While it runs, the stack is: iterator, next, item, catch marker.
(@edit $parseStatement
  (@find (local.set $1 (block $block79 ...))) ;; The stock code for the end of a loop starts here.
  (@with
    (if (i32.eqz (local.get $1))
      (then
        (call $endForAwait
          (local.get $0) (i32.add (local.get $3) (i32.const 80)) (local.get $stepLabel) (local.get $18))
        (br $block28)))
    (@found)))

;; Follows `for_await_of_start`. Gives the label of the code that fetches an item.
(func $beginForAwait (param $parser i32) (param $block i32) (result i32)
  (local $outer i32)
  ;; A jump out of the loop drops the catch marker and runs the `finally`. A second block then drops the other three.
  (local.set $outer (i32.add (local.get $block) (i32.const Block.size)))
  (memory.copy (local.get $outer) (local.get $block) (i32.const Block.size))
  (i32.store offset=Block.breakLabel (local.get $outer) (i32.const -1))
  (i32.store offset=Block.continueLabel (local.get $outer) (i32.const -1))
  (i32.store offset=Block.dropCount (local.get $outer) (i32.const 3))
  (i32.store offset=Block.outer (local.get $block) (local.get $outer))
  (i32.store offset=Block.finallyLabel (local.get $block) (call $newLabel (local.get $parser)))
  (call $emitOp (local.get $parser) (i32.const Op.drop)) ;; The stock marker.
  (call $emitForwardJump (local.get $parser) (i32.const Op.goto)))

;; Follows the body and the label for `continue`. The comments show the stack.
(func $endForAwait (param $parser i32) (param $block i32) (param $step i32) (param $bind i32)
  (local $done i32) (local $thrown i32) (local $rethrow i32) (local $finally i32)
  (local.set $finally (i32.load offset=Block.finallyLabel (local.get $block)))
  (call $emitOps (local.get $parser) (i32.const Op.drop) (i32.const Op.drop))

  ;; Fetches an item. An error in that does not close the iterator.
  (call $emitLabel (local.get $parser) (local.get $step)) ;; iterator next
  (call $emitOps (local.get $parser) (i32.const Op.undefined) (i32.const Op.forAwaitOfNext))
  (call $emitOps (local.get $parser) (i32.const Op.await) (i32.const Op.iteratorGetValueDone))
  (call $emitOp (local.get $parser) (i32.const Op.nip1)) ;; iterator next item isDone
  (local.set $done (call $emitForwardJump (local.get $parser) (i32.const Op.ifTrue)))
  (local.set $thrown (call $emitForwardJump (local.get $parser) (i32.const Op.catch)))
  (call $emitOps (local.get $parser) (i32.const Op.dup2) (i32.const Op.drop)) ;; iterator next item marker item
  (drop (call $emitJump (local.get $parser) (i32.const Op.goto) (local.get $bind)))

  ;; The body threw. That error wins over any from closing.
  (call $emitLabel (local.get $parser) (local.get $thrown)) ;; iterator next item error
  (call $emitOps (local.get $parser) (i32.const Op.nip) (i32.const Op.nip))
  (call $emitOp (local.get $parser) (i32.const Op.swap))
  (local.set $rethrow (call $emitForwardJump (local.get $parser) (i32.const Op.catch)))
  (call $emitOps (local.get $parser) (i32.const Op.dup2) (i32.const Op.drop)) ;; error iterator marker iterator
  (call $emitAwaitedClose (local.get $parser))
  (call $emitOps (local.get $parser) (i32.const Op.drop) (i32.const Op.undefined))
  (call $emitLabel (local.get $parser) (local.get $rethrow)) ;; error iterator ignored
  (call $emitOps (local.get $parser) (i32.const Op.drop) (i32.const Op.drop))
  (call $emitOp (local.get $parser) (i32.const Op.throw))

  ;; The `finally`, a subroutine. It must leave the stack as deep as it found it.
  (call $emitLabel (local.get $parser) (local.get $finally)) ;; iterator next item result address
  (call $emitOp (local.get $parser) (i32.const Op.rot5l))
  (call $emitAwaitedClose (local.get $parser))
  (call $emitOps (local.get $parser) (i32.const Op.undefined) (i32.const Op.rot3r))
  (call $emitOp (local.get $parser) (i32.const Op.ret))

  (call $emitLabel (local.get $parser) (i32.load offset=Block.breakLabel (local.get $block)))
  (call $emitOps (local.get $parser) (i32.const Op.drop) (i32.const Op.undefined))
  (drop (call $emitJump (local.get $parser) (i32.const Op.gosub) (local.get $finally)))
  (call $emitOp (local.get $parser) (i32.const Op.drop))
  (call $emitLabel (local.get $parser) (local.get $done)) ;; iterator next item
  (call $emitOps (local.get $parser) (i32.const Op.drop) (i32.const Op.drop))
  (call $emitOp (local.get $parser) (i32.const Op.drop))

  ;; Leaves both blocks.
  (i32.store offset=FunctionDraft.innermostBlock
    (i32.load offset=Parser.function (local.get $parser))
    (i32.load offset=Block.outer (i32.load offset=Block.outer (local.get $block)))))

;; Takes the iterator off the top of the stack, and awaits its `return()` if it has one.
(func $emitAwaitedClose (param $parser i32)
  (local $absent i32) (local $end i32)
  (call $emitOp (local.get $parser) (i32.const Op.getField2))
  (call $emitAtom (local.get $parser) (i32.const Atom.return)) ;; iterator method
  (call $emitOps (local.get $parser) (i32.const Op.dup) (i32.const Op.isUndefinedOrNull))
  (local.set $absent (call $emitForwardJump (local.get $parser) (i32.const Op.ifTrue)))
  (call $emitOp (local.get $parser) (i32.const Op.callMethod))
  (call $emitOps (local.get $parser) (i32.const 0) (i32.const 0)) ;; Its count of arguments, in two bytes.
  (call $emitOps (local.get $parser) (i32.const Op.await) (i32.const Op.iteratorCheckObject))
  (local.set $end (call $emitForwardJump (local.get $parser) (i32.const Op.goto)))
  (call $emitLabel (local.get $parser) (local.get $absent))
  (call $emitOp (local.get $parser) (i32.const Op.drop))
  (call $emitLabel (local.get $parser) (local.get $end))
  (call $emitOp (local.get $parser) (i32.const Op.drop)))

(func $emitOp (param $parser i32) (param $op i32)
  (call $emitOpInto (i32.load offset=Parser.function (local.get $parser)) (local.get $op)))

(func $emitOps (param $parser i32) (param $first i32) (param $second i32)
  (call $emitOp (local.get $parser) (local.get $first))
  (call $emitOp (local.get $parser) (local.get $second)))

;; Gives a new label, which the caller must place.
(func $emitForwardJump (param $parser i32) (param $op i32) (result i32)
  (call $emitJump (local.get $parser) (local.get $op) (i32.const -1)))
