;; Corners of `eval`, `with` and `arguments` in which a name meant the wrong thing.

;; The variables that `eval` declares are properties of a hidden object, which is searched as a `with`'s is. A call of
;; one then got that object as its `this`. The object is on the stack, and the search drops it if it lacks the name.
(func $testObject
  (param $context i32) (param $function i32) (param $name i32) (param $op i32) (param $output i32)
  (param $foundLabel i32) (param $isWith i32)
  (local $hidesThis i32)
  (if (i32.and (local.get $isWith) (global.get $storesBlockFunction))
    (then (call $emitByte (local.get $output) (i32.const Op.drop)) (return)))
  (local.set $hidesThis (i32.and (i32.eqz (local.get $isWith)) (i32.eq (local.get $op) (i32.const Op.scopeGetCallee))))
  (if (local.get $hidesThis)
    (then
      (call $emitByte (local.get $output) (i32.const Op.undefined))
      (call $emitByte (local.get $output) (i32.const Op.swap))
      (local.set $op (i32.const Op.scopeGet))))
  (call $stock.testObject
    (local.get $context) (local.get $function) (local.get $name) (local.get $op) (local.get $output)
    (local.get $foundLabel) (local.get $isWith))
  (if (local.get $hidesThis) (then (call $emitByte (local.get $output) (i32.const Op.drop)))))

;; `catch (x) { eval("var x") }` declared nothing, as it found the `catch`'s variable. $2 counts the outer variables,
;; which take 8 bytes each, with their kind in the second.
(@edit $createFunction
  (@find (i32.eq (local.tee $10 (i32.load offset=4 _)) (local.tee $5 (i32.load offset=12 (local.get $13)))))
  (@with
    (i32.and
      (@found)
      (i32.ne
        (i32.and
          (i32.load8_u offset=1
            (i32.add (i32.load offset=FunctionDraft.outerVariables (local.get $1)) (i32.shl (local.get $2) (i32.const 3))))
          (i32.const 15))
        (i32.const CATCH_VARIABLE)))))

;; A closure in a parameter's default saw the body's `var arguments`. The parameters now get a binding of their own, as
;; they already did in a function that calls `eval`. The engine links it into its scope next.
(@prepend $createFunction (call $separateArguments (local.get $0) (local.get $1)))

(func $separateArguments (param $context i32) (param $function i32)
  (local $index i32) (local $variable i32)
  (if (i32.eqz (i32.load offset=FunctionDraft.hasDefaults (local.get $function))) (then (return)))
  (if (i32.lt_s (i32.load offset=FunctionDraft.bodyArguments (local.get $function)) (i32.const 0)) (then (return)))
  (local.set $index (call $addVariable (local.get $context) (local.get $function) (i32.const Atom.arguments)))
  (if (i32.lt_s (local.get $index) (i32.const 0)) (then (return)))
  (local.set $variable (call $variableAt (local.get $function) (local.get $index)))
  (i32.store offset=VariableDraft.scope (local.get $variable) (i32.const 1)) ;; The parameters'.
  (i32.store8 offset=VariableDraft.flags (local.get $variable) (i32.const 2)) ;; Lexical.
  (i32.store offset=FunctionDraft.parameterArguments (local.get $function) (local.get $index)))

;; `new Function` compiles `(function anonymous() {…})`, whose body then saw that name. The first function that is
;; parsed is that one, and now counts as no expression, which is all that gives a function a binding of itself.
(@edit $constructFunction
  (@find (local.set $11 (call $evaluateString ...)))
  (@with
    (i32.store (i32.const Scratch.isMakingFunction) (i32.const 1))
    (@found)
    (i32.store (i32.const Scratch.isMakingFunction) (i32.const 0))))
(@edit $parseFunction
  (@find (call $newFunctionDraft _ _ _ (i32.gt_u (local.get $1) (i32.const 1)) ...))
  (@with (call $hideOwnName (@found))))

(func $hideOwnName (param $function i32) (result i32)
  (if (i32.and (i32.load (i32.const Scratch.isMakingFunction)) (i32.ne (local.get $function) (i32.const 0)))
    (then (i32.store offset=FunctionDraft.isExpression (local.get $function) (i32.const 0))))
  (i32.store (i32.const Scratch.isMakingFunction) (i32.const 0))
  (local.get $function))

;; `for (var f = function () {} in …)` left the function without a name. $7 is the variable's.
(@edit $parseStatement
  (@find (call $parseAssignment (local.get $0) (i32.const 0)))
  (@with
    (if (result i32) (@found)
      (then (i32.const -1))
      (else (if (local.get $7) (then (call $nameFunction (local.get $0) (local.get $7)))) (i32.const 0)))))

;; The value of `eval("try { 1; throw 0 } catch {}")` was the `try` block's. This is at the start of the `catch`.
(@edit $parseStatement
  (@find (if (i32.eq (i32.load offset=8 (local.get $0)) (i32.const 123)) (then (call $emitOpInto ...) ...)))
  (@with (call $emitNoResult (local.get $0)) (@found)))
