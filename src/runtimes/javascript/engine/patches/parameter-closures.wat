;; In a function with defaults, the engine keeps each parameter twice: in the parameters' own scope, and for the body.
;; So a closure in a default never saw the body assign to one. The two are apart only if the body declares the name again.

;; That declaration finds the body's copy, and now marks it with a flag that only a class's members otherwise use.
(@edit $defineVariable (@find (call $findVariable ...)) (@with (call $markRedeclared (local.get $1) (@found))))

(func $markRedeclared (param $function i32) (param $index i32) (result i32)
  (local $variable i32)
  (if (i32.ge_s (local.get $index) (i32.const 0))
    (then
      (local.set $variable (call $variableOrArgumentAt (local.get $function) (local.get $index)))
      (i32.store8 offset=VariableDraft.flags (local.get $variable)
        (i32.or (i32.load8_u offset=VariableDraft.flags (local.get $variable)) (i32.const 8)))))
  (local.get $index))

(func $variableOrArgumentAt (param $function i32) (param $index i32) (result i32)
  (if (result i32) (i32.lt_u (local.get $index) (i32.const FIRST_ARGUMENT))
    (then (call $variableAt (local.get $function) (local.get $index)))
    (else
      (i32.add
        (i32.load offset=FunctionDraft.arguments (local.get $function))
        (i32.mul (i32.sub (local.get $index) (i32.const FIRST_ARGUMENT)) (i32.const VariableDraft.size))))))

;; The closures in defaults are compiled first. Once one has captured a parameter, the body's copy loses its name, and
;; the body finds the parameter instead. `eval` looks names up by itself, so a function that calls it is left as it is.
(@edit $createFunction
  (@find (local.tee $20 (call $createFunction ...)))
  (@with (block (result i64) (@found) (call $shareParameters (local.get $0) (local.get $1)))))

(func $shareParameters (param $context i32) (param $function i32)
  (local $index i32) (local $parameter i32) (local $copy i32)
  (if (i32.load offset=FunctionDraft.callsEval (local.get $function)) (then (return)))
  (local.set $index (call $firstParameter (local.get $function)))
  (loop $next
    (if (i32.lt_s (local.get $index) (i32.const 0)) (then (return)))
    (local.set $parameter (call $variableAt (local.get $function) (local.get $index)))
    (local.set $index (i32.load offset=VariableDraft.next (local.get $parameter)))
    (br_if $next (i32.eqz (call $isCapturedParameter (local.get $parameter))))
    (local.set $copy (call $stock.findVariable (local.get $function) (i32.load (local.get $parameter))))
    (br_if $next (i32.lt_s (local.get $copy) (i32.const 0)))
    (local.set $copy (call $variableOrArgumentAt (local.get $function) (local.get $copy)))
    (br_if $next (i32.and (i32.load8_u offset=VariableDraft.flags (local.get $copy)) (i32.const 8)))
    (call $freeAtom (local.get $context) (i32.load (local.get $copy)))
    (i32.store (local.get $copy) (i32.const 0))
    (br $next)))

;; The start of the chain of the parameters' scope, which is the second, or -1 if they have none.
(func $firstParameter (param $function i32) (result i32)
  (if (result i32) (i32.load offset=FunctionDraft.hasDefaults (local.get $function))
    (then (i32.load offset=12 (i32.load offset=FunctionDraft.scopes (local.get $function))))
    (else (i32.const -1))))

;; A variable starts with its name.
(func $isCapturedParameter (param $variable i32) (result i32)
  (i32.and
    (i32.ne (i32.and (i32.load8_u offset=VariableDraft.flags (local.get $variable)) (i32.const Definition.isCaptured)) (i32.const 0))
    (i32.ne (i32.load (local.get $variable)) (i32.const Atom.arguments))))

(func $findVariable (param $function i32) (param $name i32) (result i32)
  (local $index i32) (local $variable i32)
  (local.set $index (call $stock.findVariable (local.get $function) (local.get $name)))
  (if (i32.ge_s (local.get $index) (i32.const 0)) (then (return (local.get $index))))
  (local.set $index (call $firstParameter (local.get $function)))
  (loop $next
    (if (i32.ge_s (local.get $index) (i32.const 0))
      (then
        (local.set $variable (call $variableAt (local.get $function) (local.get $index)))
        (if (i32.and (i32.eq (i32.load (local.get $variable)) (local.get $name)) (call $isCapturedParameter (local.get $variable)))
          (then (return (local.get $index))))
        (local.set $index (i32.load offset=VariableDraft.next (local.get $variable)))
        (br $next))))
  (i32.const -1))

;; Leaving the parameters' scope would cut the closures off from it. This takes back those three bytes of code.
(@edit $parseFunction
  (@find (i32.store offset=FunctionDraft.scope (local.get $6) (i32.const 0)))
  (@with
    (i32.store offset=4+FunctionDraft.code (local.get $6)
      (i32.sub (i32.load offset=4+FunctionDraft.code (local.get $6)) (i32.const 3)))
    (@found)))
