;; In sloppy code, a function that is declared in a block is also stored in a `var` of its name (Annex B.3.3). The
;; engine emits `fclosure; dup; scope_put_var NAME, 0` for that, and got five things wrong.

;; 1. The `var` got a second closure, so `{ function F() {} F.x = 1 } F.x` was undefined. It now gets the value of the
;;    block's own binding. $14 says that there is to be a `var`, $2 is the name, and $16 that binding or -1.
(@edit $parseFunction
  (@find (if (local.get $14) ...))
  (@with
    (if (i32.and (local.get $14) (i32.ge_s (local.get $16) (i32.const 0)))
      (then (call $emitBindingInstead (local.get $0) (local.get $2))))
    (@found)))

(func $emitBindingInstead (param $parser i32) (param $name i32)
  (local $function i32)
  (local.set $function (i32.load offset=Parser.function (local.get $parser)))
  (call $emitOpInto (local.get $function) (i32.const Op.drop))
  (call $emitOpInto (local.get $function) (i32.const Op.scopeGet))
  (call $emitAtom (local.get $parser) (local.get $name))
  (call $emitNumber
    (i32.add (local.get $function) (i32.const FunctionDraft.code))
    (i32.load16_u offset=FunctionDraft.scope (local.get $function))))

;; 2. A second function of one name in one block counted as a conflict, so the `var` kept the first.
(@edit $parseFunction
  (@find (call $findLexical ...))
  (@with
    (i32.sub
      (call $isDeclaredAround
        (local.get $6) (local.get $11) (i32.load offset=FunctionDraft.lastVariable (local.get $6))
        (i32.load offset=FunctionDraft.scope (local.get $6)))
      (i32.const 1))))

;; Whether a scope around `$scope` has a lexical binding of this name. `$index` starts the chain of `$scope`'s variables.
(func $isDeclaredAround (param $function i32) (param $name i32) (param $index i32) (param $scope i32) (result i32)
  (local $variable i32)
  (block $outside
    (loop $next
      (br_if $outside (i32.lt_s (local.get $index) (i32.const 0)))
      (local.set $variable (call $variableAt (local.get $function) (local.get $index)))
      (br_if $outside (i32.ne (i32.load offset=VariableDraft.scope (local.get $variable)) (local.get $scope)))
      (local.set $index (i32.load offset=VariableDraft.next (local.get $variable)))
      (br $next)))
  (i32.ge_s (call $findLexical (local.get $function) (local.get $name) (local.get $index) (i32.const 0)) (i32.const 0)))

(func $variableAt (param $function i32) (param $index i32) (result i32)
  (i32.add
    (i32.load offset=FunctionDraft.variables (local.get $function))
    (i32.mul (local.get $index) (i32.const VariableDraft.size))))

;; 3. A function named `arguments` was not stored. As in V8, it now replaces the arguments object when its block runs.
(@edit $parseFunction (@find (if (i32.eq (local.get $11) (i32.const Atom.arguments)) ...)) (@with (nop)))
(@edit $parseFunction
  (@find (call $addVariable (local.get $10) (local.get $1) (local.get $2)))
  (@with
    (if (result i32)
      (i32.and
        (i32.eq (local.get $2) (i32.const Atom.arguments))
        (i32.load offset=FunctionDraft.hasArguments (local.get $1)))
      (then (call $addArgumentsVariable (local.get $10) (local.get $1)))
      (else (@found)))))

;; 4. A `let` that came later, in a block around the function's, did not prevent the store. Only now, as names are
;;    resolved, have all been seen. The store is known by the two instructions before it, 15 bytes before its end.
;; 5. In `eval`, the store went to the object of a `with` that had the name. See `$testObject` in sloppy-scopes.wat.
(global $storesBlockFunction (mut i32) (i32.const 0))

(func $resolveVariable
  (param $context i32) (param $function i32) (param $name i32) (param $scope i32) (param $op i32)
  (param $output i32) (param $input i32) (param $label i32) (param $end i32) (result i32)
  (local $read i32) (local $from i32)
  (global.set $storesBlockFunction (i32.const 0))
  (block $ordinary
    (br_if $ordinary (i32.or (local.get $scope) (i32.ne (local.get $op) (i32.const Op.scopePut))))
    (br_if $ordinary (i32.lt_s (local.get $end) (i32.const 15)))
    (local.set $read
      (i32.add (i32.load offset=FunctionDraft.code (local.get $function)) (i32.sub (local.get $end) (i32.const 15))))
    (br_if $ordinary (i32.ne (i32.load8_u (local.get $read)) (i32.const Op.scopeGet)))
    (br_if $ordinary (i32.ne (i32.load offset=1 (local.get $read)) (local.get $name)))
    (br_if $ordinary (i32.ne (i32.load8_u offset=7 (local.get $read)) (i32.const Op.dup)))
    (global.set $storesBlockFunction (i32.const 1))
    (local.set $from (i32.load16_u offset=5 (local.get $read)))
    (br_if $ordinary
      (i32.eqz
        (call $isDeclaredAround
          (local.get $function) (local.get $name)
          ;; Each scope is two words: its parent, and the start of its chain.
          (i32.load offset=4
            (i32.add (i32.load offset=FunctionDraft.scopes (local.get $function)) (i32.shl (local.get $from) (i32.const 3))))
          (local.get $from))))
    (call $emitByte (local.get $output) (i32.const Op.drop))
    (return (local.get $end)))
  (call $stock.resolveVariable
    (local.get $context) (local.get $function) (local.get $name) (local.get $scope) (local.get $op)
    (local.get $output) (local.get $input) (local.get $label) (local.get $end)))
(@expect $resolveVariable (@find (i32.load offset=FunctionDraft.scopes (local.get $1))))
