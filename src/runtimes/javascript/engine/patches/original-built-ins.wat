;; The Node library runs in the program's own realm, and a program may change the built-ins: it replaces
;; `Array.prototype.map` with an exercise of its own, or adds `get` to `Object.prototype`, which then spoils every
;; property descriptor. Node's library guards against that by keeping its own copy of each method. Here the engine does:
;;
;; - At boot each built-in prototype, constructor and namespace gets a number, in `JsObject.builtInNumber`.
;; - Just before one first changes, the host has it copied, and keeps the copy at that number in `Scratch.originals`.
;; - When the library reads, finds or inherits a property, the lookup goes through the copy.
;;
;; Own-property reflection (`Object.keys`, descriptors) and all writes see the real object, so the library can still
;; show a built-in or mock one. Until something has changed, all this costs one test in each access.

(import "host" "builtInWillChange" (func $host.builtInWillChange (param i32) (result i32)))

;; Where an object's copy is kept. Number 0, of all ordinary objects, never has one.
(func $originalOf (param $object i32) (result i32)
  (i32.load offset=Scratch.originals
    (i32.shl (i32.load8_u offset=JsObject.builtInNumber (local.get $object)) (i32.const 2))))

;; Writes

(func $beforeChange (param $object i32)
  (if (i32.load8_u offset=JsObject.builtInNumber (local.get $object))
    (then
      (if (i32.eqz (call $originalOf (local.get $object)))
        (then (drop (call $serve (call $host.builtInWillChange (local.get $object)))))))))

(@prepend $setProperty ;; $4 is the receiver.
  (if (i64.ge_u (local.get $4) (i64.const Boxed.object)) (then (call $beforeChange (i32.wrap_i64 (local.get $4))))))
(@prepend $defineProperty
  (if (i64.ge_u (local.get $1) (i64.const Boxed.object)) (then (call $beforeChange (i32.wrap_i64 (local.get $1))))))
(@prepend $deleteProperty (call $beforeChange (local.get $1)))

;; The interpreter overwrites an existing property of $22 by itself, unless that is a special one.
(@edit $interpret
  (@find (br_if $block312 (i32.ne (i32.and (local.get $20) _) _)))
  (@with (@found) (br_if $block312 (i32.load8_u offset=JsObject.builtInNumber (local.get $22)))))

;; Reads

;; Only the library is compiled without line numbers.
(func $isLibrary (param $bytecode i32) (result i32)
  (i32.eqz (i32.and (i32.load8_u offset=Bytecode.flags (local.get $bytecode)) (i32.const HAS_DEBUG_FLAG))))

;; Whether the library is running, or a native function that it called.
(func $isLibraryRunning (param $context i32) (result i32)
  (local $frame i32) (local $function i32)
  (local.set $frame (i32.load offset=Runtime.frame (i32.load offset=Context.runtime (local.get $context))))
  (loop $outwards
    (if (i32.or (i32.eqz (local.get $frame)) (i32.eq (local.get $frame) (i32.load (i32.const Scratch.lentFrame))))
      (then (return (i32.const 0))))
    (local.set $function (i32.load offset=Frame.function (local.get $frame)))
    (local.set $frame (i32.load offset=Frame.caller (local.get $frame)))
    (br_if $outwards
      (i32.eq (i32.load16_u offset=JsObject.classId (local.get $function)) (i32.const ClassId.nativeFunction))))
  (call $isLibrary (i32.load offset=JsObject.data (local.get $function))))

;; Some of what the library asks for is the program's own work, and must see the program's changes: its promise jobs,
;; and turning its objects into text. For that time the library's frame counts as the program's. Gives the one before.
(func $lendFrame (param $context i32) (result i32)
  (local $before i32)
  (local.set $before (i32.load (i32.const Scratch.lentFrame)))
  (i32.store (i32.const Scratch.lentFrame)
    (i32.load offset=Runtime.frame (i32.load offset=Context.runtime (local.get $context))))
  (local.get $before))

(func $toPrimitive (param $context i32) (param $value i64) (param $hint i32) (result i64)
  (local $before i32)
  (local.set $before (call $lendFrame (local.get $context)))
  (local.set $value (call $stock.toPrimitive (local.get $context) (local.get $value) (local.get $hint)))
  (i32.store (i32.const Scratch.lentFrame) (local.get $before))
  (local.get $value))

;; The object in which to look for a property, once some built-in has changed.
;; A program adds `toJSON` or a symbol to a built-in in order to be heard by libraries, so those are not hidden.
(func $viewOf (param $context i32) (param $object i32) (param $atom i32) (result i32)
  (local $original i32) (local $name i32)
  (block $asItIs
    (br_if $asItIs (i32.eqz (local.tee $original (call $originalOf (local.get $object)))))
    (br_if $asItIs (i32.eq (local.get $atom) (i32.const Atom.toJSON)))
    (br_if $asItIs (i32.eqz (call $isLibraryRunning (local.get $context))))
    (if (i32.ge_s (local.get $atom) (i32.const 0)) ;; Not an index.
      (then
        (local.set $name
          (i32.load
            (i32.add
              (i32.load offset=Runtime.atoms (i32.load offset=Context.runtime (local.get $context)))
              (i32.shl (local.get $atom) (i32.const 2)))))
        (if (i32.ne (i32.shr_u (i32.load offset=JsString.atomKind (local.get $name)) (i32.const 30)) (i32.const 1))
          (then
            (br_if $asItIs
              (i32.eqz
                (call $getOwnProperty (local.get $context) (i32.const 0) (local.get $original) (local.get $atom))))))))
    (return (local.get $original)))
  (local.get $object))

;; Each of the three walks up the prototypes, at the start of a step. The object is $6, $3 and $7, and $2 the name.
(@edit $getProperty
  (@find (local.set $10 (i32.add (local.tee $5 (i32.load offset=JsObject.shape (local.get $6))) _)))
  (@with
    (if (i32.load (i32.const Scratch.hasOriginals))
      (then (local.set $6 (call $viewOf (local.get $0) (local.get $6) (local.get $2)))))
    (@found)))
(@edit $hasProperty
  (@find (block $block ...))
  (@with
    (if (i32.load (i32.const Scratch.hasOriginals))
      (then (local.set $3 (call $viewOf (local.get $0) (local.get $3) (local.get $2)))))
    (@found)))
(@edit $setProperty
  (@find (br_if $block22 (i32.eqz (local.get $7))))
  (@with
    (@found)
    (if (i32.load (i32.const Scratch.hasOriginals))
      (then (local.set $7 (call $viewOf (local.get $0) (local.get $7) (local.get $2)))))))

;; The interpreter has a walk of its own for `a.b`, `a.b()` and `a.length`. The library ($28 is the running bytecode)
;; leaves that for `$getProperty`, just as for a value that is no object.
(func $mustLookUp (param $bytecode i32) (result i32)
  (if (result i32) (i32.load (i32.const Scratch.hasOriginals))
    (then (call $isLibrary (local.get $bytecode)))
    (else (i32.const 0))))
(@edit $interpret
  (@find (br_if $block303 (i64.lt_u (local.get $7) (i64.const -4294967296))))
  (@with (@found) (br_if $block303 (call $mustLookUp (local.get $28)))))
(@edit $interpret
  (@find (br_if $block306 (i64.lt_u (local.get $7) (i64.const -4294967296))))
  (@with (@found) (br_if $block306 (call $mustLookUp (local.get $28)))))
(@edit $interpret
  (@find (br_if $block309 (i64.lt_u (local.get $7) (i64.const -4294967296))))
  (@with (@found) (br_if $block309 (call $mustLookUp (local.get $28)))))
