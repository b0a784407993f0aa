;; An async generator queues the calls of `next`, `return` and `throw`, and `$resumeAsyncGenerator` loops over them.

;; Answering a call looks up `then` on the result, so a getter can call `next` from inside the loop. That starts the
;; generator, which may stop at an `await`. The outer loop then saw "executing" and resumed it too soon, and the real
;; end of the `await` failed an assertion. Only the loop's first round, which that end starts, may resume it.
(@prepend $resumeAsyncGenerator (local $isLaterRound i32))
(@edit $resumeAsyncGenerator
  (@find (br_if $block (i32.eq (local.tee $2 _) (local.get $6)))) ;; Leaves if the queue is empty.
  (@with
    (@found)
    (br_if $block
      (i32.and
        (local.get $isLaterRound)
        (i32.eq (i32.load offset=AsyncGenerator.state (local.get $1)) (i32.const AsyncGeneratorState.executing))))
    (local.set $isLaterRound (i32.const 1))))

;; Once the generator had finished, the loop answered one more call and left. Any behind it waited for ever, so a
;; program with several consumers of one generator ended early and silently.
(func $resumeAsyncGenerator (param $context i32) (param $generator i32)
  (local $queue i32)
  (local.set $queue (i32.add (local.get $generator) (i32.const AsyncGenerator.queue)))
  (loop $answer
    (call $stock.resumeAsyncGenerator (local.get $context) (local.get $generator))
    (br_if $answer
      (i32.and
        (i32.eq (i32.load offset=AsyncGenerator.state (local.get $generator)) (i32.const AsyncGeneratorState.completed))
        (i32.ne (i32.load offset=LIST_NEXT (local.get $queue)) (local.get $queue))))))

;; So did the calls behind a `return` whose value had to be awaited. $2 is the generator.
(@edit $settleAsyncGenerator
  (@find (call $resolveAsyncGenerator ...))
  (@with (@found) (call $resumeAsyncGenerator (local.get $0) (local.get $2))))
(@edit $settleAsyncGenerator
  (@find (call $rejectAsyncGenerator ...))
  (@with (@found) (call $resumeAsyncGenerator (local.get $0) (local.get $2))))
