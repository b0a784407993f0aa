;; Each round of a loop has its own `let` and `const` variables. The engine keeps one slot for each in the frame, and
;; "closes" it when its scope is left: closures that refer to the slot then get a copy of their own. Two ways out of a
;; scope missed that, so the closures of all rounds shared one variable.

;; 1. `continue` in `for (let i = 0; …; …)`. A jump closes the scopes inside the one that the loop's `Block` names, and
;;    that was the scope of `i` itself. Now it is the one around the loop, $7. The block is at 28 in the frame.
(@edit $parseStatement
  (@find (i32.store offset=28+Block.scope (local.get $3) (local.get $2)))
  (@with (i32.store offset=28+Block.scope (local.get $3) (local.get $7))))

;; 2. An exception, or a `return` that a `finally` overrides. Neither can know what it leaves, so a scope now also closes
;;    its variables when it is entered. That emits nothing unless a closure uses one, and is needed only inside a loop.
;;    $1 is the function, and $4 the new scope.
(@edit $pushScope
  (@find (i32.const Op.enterScope))
  (@with
    (select
      (i32.const Op.leaveScope) (@found)
      (i32.load offset=FunctionDraft.innermostBlock (local.get $1)))))
(@edit $pushScope
  (@find (call $emitNumber ...))
  (@with
    (@found)
    (if (i32.load offset=FunctionDraft.innermostBlock (local.get $1))
      (then (call $emitOp (local.get $0) (i32.const Op.enterScope)) (@found)))))

;; A `catch` enters the scope of its variable before its label, where that code never runs. This follows the label.
(@edit $parseStatement
  (@find (if (i32.eq (i32.load offset=8 (local.get $0)) (i32.const 123)) (then (call $emitOpInto ...) ...)))
  (@with (call $emitLeaveScope (local.get $0)) (@found)))

(func $emitLeaveScope (param $parser i32)
  (local $function i32)
  (local.set $function (i32.load offset=Parser.function (local.get $parser)))
  (call $emitOpInto (local.get $function) (i32.const Op.leaveScope))
  (call $emitNumber
    (i32.add (local.get $function) (i32.const FunctionDraft.code))
    (i32.load16_u offset=FunctionDraft.scope (local.get $function))))
(@expect $pushScope (@find (i32.store offset=FunctionDraft.scope (local.get $1) (local.get $4))))
(@expect $emitOpInto (@find (call _ (i32.add (local.get $0) (i32.const FunctionDraft.code)) (local.get $1))))
