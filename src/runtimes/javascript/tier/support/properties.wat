;; Finds and adds properties in the usual cases, without running any of the guest's code.

;; A property's place in its object plus one, or 0 if it has none, or -1 if the search took too long. A shape's hash
;; table lies just below it, and each entry starts with the place of the next in its chain.
(func $placeIn (param $object i32) (param $atom i32) (result i32)
  (local $shape i32) (local $place i32) (local $entry i32) (local $steps i32)
  (local.set $shape (i32.load offset=JsObject.shape (local.get $object)))
  (local.set $place
    (i32.load
      (i32.add
        (local.get $shape)
        (i32.shl (i32.xor (i32.and (i32.load offset=ShapeIndex.mask (local.get $shape)) (local.get $atom)) (i32.const -1)) (i32.const 2)))))
  (loop $next
    (if (i32.eqz (local.get $place)) (then (return (i32.const 0))))
    (local.set $entry (call $entryAt (local.get $shape) (local.get $place)))
    (if (i32.eq (i32.load offset=4 (local.get $entry)) (local.get $atom)) (then (return (local.get $place))))
    (local.set $place (i32.and (i32.load (local.get $entry)) (i32.const NEXT_PLACE_MASK)))
    (br_if $next (i32.lt_u (local.tee $steps (i32.add (local.get $steps) (i32.const 1))) (i32.const MAX_LOOKUP_STEPS))))
  (i32.const -1))

(func $entryAt (param $shape i32) (param $place i32) (result i32)
  (i32.add
    (i32.add (local.get $shape) (i32.shl (local.get $place) (i32.const 3)))
    (i32.sub (i32.const Shape.properties) (i32.const 8))))

(func $flagsAt (param $object i32) (param $place i32) (result i32)
  (i32.shr_u
    (i32.load (call $entryAt (i32.load offset=JsObject.shape (local.get $object)) (local.get $place)))
    (i32.const PropertyFlag.shift)))

(func $valueAt (param $object i32) (param $place i32) (result i32)
  (i32.add (i32.load offset=JsObject.values (local.get $object)) (i32.shl (i32.sub (local.get $place) (i32.const 1)) (i32.const 3))))

(func $prototypeOf (param $object i32) (result i32)
  (i32.load offset=ShapeIndex.prototype (i32.load offset=JsObject.shape (local.get $object))))

;; Whether it may have names that its shape does not list. An array has only indexes, which compiled code never asks for.
(func $hidesPrototype (param $object i32) (result i32)
  (i32.and
    (i32.ne (i32.and (i32.load16_u offset=OBJECT_FLAGS (local.get $object)) (i32.const ObjectFlag.exotic)) (i32.const 0))
    (i32.ne (call $classOf (local.get $object)) (i32.const ClassId.array))))

;; Where the search for a value's property starts, or 0. A string's own `length` is for the caller to think of.
(func $firstHolder (param $context i32) (param $value i64) (result i32)
  (if (call $isObject (local.get $value)) (then (return (i32.wrap_i64 (local.get $value)))))
  (if (i64.ne (i64.shr_s (local.get $value) (i64.const 32)) (i64.const Tag.string)) (then (return (i32.const 0))))
  (i32.load (i32.add (i32.load offset=CLASS_PROTOTYPES (local.get $context)) (i32.shl (i32.const STRING_CLASS) (i32.const 3)))))

;; A plain property's value, borrowed. `Boxed.exception` means that only the engine can tell.
(func $findValue (export "findValue") (param $object i32) (param $atom i32) (result i64)
  (local $place i32) (local $depth i32)
  (loop $upwards
    (local.set $place (call $placeIn (local.get $object) (local.get $atom)))
    (if (i32.gt_s (local.get $place) (i32.const 0))
      (then
        (if (i32.and (call $flagsAt (local.get $object) (local.get $place)) (i32.const PropertyFlag.notPlain))
          (then (return (i64.const Boxed.exception))))
        (return (i64.load (call $valueAt (local.get $object) (local.get $place))))))
    (if (i32.or (local.get $place) (call $hidesPrototype (local.get $object))) (then (return (i64.const Boxed.exception))))
    (if (i32.eqz (local.tee $object (call $prototypeOf (local.get $object)))) (then (return (i64.const Boxed.undefined))))
    (br_if $upwards (i32.lt_u (local.tee $depth (i32.add (local.get $depth) (i32.const 1))) (i32.const MAX_LOOKUP_STEPS))))
  (i64.const Boxed.exception))

;; The address of an own property that may simply be overwritten, or 0.
(func $findWritable (export "findWritable") (param $object i32) (param $atom i32) (result i32)
  (local $place i32)
  (local.set $place (call $placeIn (local.get $object) (local.get $atom)))
  (if (i32.le_s (local.get $place) (i32.const 0)) (then (return (i32.const 0))))
  (select (call $valueAt (local.get $object) (local.get $place)) (i32.const 0)
    (i32.eq
      (i32.and (call $flagsAt (local.get $object) (local.get $place)) (i32.const WRITE_FLAGS_MASK))
      (i32.const PropertyFlag.writable))))

;; A typed array's length, or -1 unless it has the usual getter two prototypes up.
(func (export "typedLength") (param $array i32) (result i32)
  (local $holder i32) (local $place i32)
  (block $unusual
    (br_if $unusual (i32.eqz (call $isTypedArray (local.get $array))))
    (br_if $unusual (i32.load offset=Shape.count (i32.load offset=JsObject.shape (local.get $array))))
    (local.set $holder (local.get $array))
    (loop $upwards
      (br_if $unusual (i32.eqz (local.tee $holder (call $prototypeOf (local.get $holder)))))
      (br_if $unusual (i32.ne (call $classOf (local.get $holder)) (i32.const ClassId.object)))
      (br_if $unusual (i32.gt_u (local.tee $place (i32.add (local.get $place) (i32.const 1))) (i32.const MAX_LOOKUP_STEPS)))
      (br_if $upwards (i32.eqz (call $placeIn (local.get $holder) (i32.const Atom.length)))))
    (br_if $unusual (i32.le_s (local.tee $place (call $placeIn (local.get $holder) (i32.const Atom.length))) (i32.const 0)))
    (br_if $unusual
      (i32.ne
        (i32.and (call $flagsAt (local.get $holder) (local.get $place)) (i32.const PropertyFlag.notPlain))
        (i32.const PropertyFlag.accessor)))
    (br_if $unusual (i32.eqz (local.tee $holder (i32.load (call $valueAt (local.get $holder) (local.get $place))))))
    (br_if $unusual (i32.ne (call $classOf (local.get $holder)) (i32.const ClassId.nativeFunction)))
    (br_if $unusual (i32.ne (call $nativeOf (local.get $holder)) (i32.const Native.typedLength)))
    (return (i32.load offset=JsObject.count (local.get $array))))
  (i32.const -1))

;; Whether no prototype has a say in an assignment of this name.
(func $isFreeName (param $object i32) (param $atom i32) (result i32)
  (local $depth i32) (local $place i32)
  (loop $upwards
    (if (i32.eqz (local.tee $object (call $prototypeOf (local.get $object)))) (then (return (i32.const 1))))
    (if (i32.or (call $hidesPrototype (local.get $object)) (call $placeIn (local.get $object) (local.get $atom)))
      (then (return (i32.const 0))))
    (br_if $upwards (i32.lt_u (local.tee $depth (i32.add (local.get $depth) (i32.const 1))) (i32.const MAX_LOOKUP_STEPS))))
  (i32.const 0))

;; `target.name = value`, or with `$defines` a field of a literal or a class. It takes the value, and is below 0 if it threw.
;;
;; The engine changes a shape in place if only one object has it, and frees one that no object has. So the shapes of a
;; half-made object are made anew for each. The site keeps a reference to the two around it, which ends both.
(func (export "storeProperty")
  (param $context i32) (param $target i64) (param $atom i32) (param $value i64) (param $site i32) (param $defines i32)
  (result i32)
  (local $object i32) (local $shape i32) (local $address i32) (local $old i64) (local $result i32) (local $learns i32)
  (block $inEngine
    (br_if $inEngine (i32.eqz (call $isObject (local.get $target))))
    (local.set $object (i32.wrap_i64 (local.get $target)))
    (br_if $inEngine (i32.load8_u offset=JsObject.builtInNumber (local.get $object)))
    (local.set $shape (i32.load offset=JsObject.shape (local.get $object)))
    (if (i32.eq (local.get $shape) (i32.load offset=Site.fromShape (local.get $site)))
      (then
        (if (i32.eqz (local.get $defines))
          (then (br_if $inEngine (i32.eqz (call $isFreeName (local.get $object) (local.get $atom))))))
        (br_if $inEngine
          (i32.eqz
            (call $extend (local.get $context) (local.get $object) (i32.load offset=Site.toShape (local.get $site)) (local.get $value))))
        (return (i32.const 0))))
    (if (i32.eqz (local.get $defines))
      (then
        (if (local.tee $address (call $findWritable (local.get $object) (local.get $atom)))
          (then
            (local.set $old (i64.load (local.get $address)))
            (i64.store (local.get $address) (local.get $value))
            (call $freeValue (local.get $context) (local.get $old))
            (return (i32.const 0))))))
    (br_if $inEngine (i32.load offset=Site.fromShape (local.get $site)))
    (br_if $inEngine (i32.eqz (i32.load8_u offset=ShapeIndex.isShared (local.get $shape))))
    (br_if $inEngine (call $placeIn (local.get $object) (local.get $atom)))
    ;; Then the engine runs none of the guest's code, and adding this property is all that it can do to the shape.
    (br_if $inEngine (i32.ne (call $classOf (local.get $object)) (i32.const ClassId.object)))
    (br_if $inEngine (i32.eqz (i32.or (local.get $defines) (call $isFreeName (local.get $object) (local.get $atom)))))
    (local.set $learns (i32.const 1))
    (call $keepPointer (local.get $shape))
    (i32.store offset=Site.fromShape (local.get $site) (local.get $shape)))
  (local.set $result
    (if (result i32) (local.get $defines)
      (then (call $defineValue (local.get $context) (local.get $target) (local.get $atom) (local.get $value) (i32.const DEFINE_FIELD_FLAGS)))
      (else
        (call $setProperty
          (local.get $context) (local.get $target) (local.get $atom) (local.get $value) (local.get $target) (i32.const ASSIGN_FLAGS)))))
  (if (i32.and (local.get $learns) (i32.gt_s (local.get $result) (i32.const 0)))
    (then
      (local.set $shape (i32.load offset=JsObject.shape (local.get $object)))
      (if (i32.load8_u offset=ShapeIndex.isShared (local.get $shape))
        (then (call $keepPointer (local.get $shape)) (i32.store offset=Site.toShape (local.get $site) (local.get $shape))))))
  (local.get $result))

;; Gives an object the shape that has one more property. 0 if it cannot.
(func $extend (param $context i32) (param $object i32) (param $to i32) (param $value i64) (result i32)
  (local $from i32) (local $values i32)
  (block $cannot
    (br_if $cannot (i32.eqz (local.get $to)))
    (br_if $cannot (i32.ne (call $classOf (local.get $object)) (i32.const ClassId.object)))
    (br_if $cannot (i32.eqz (i32.and (i32.load16_u offset=OBJECT_FLAGS (local.get $object)) (i32.const ObjectFlag.extensible))))
    (local.set $from (i32.load offset=JsObject.shape (local.get $object)))
    (if (i32.ne (i32.load offset=ShapeIndex.capacity (local.get $from)) (i32.load offset=ShapeIndex.capacity (local.get $to)))
      (then
        (local.set $values
          (call $engineRealloc
            (i32.add (i32.load offset=Context.runtime (local.get $context)) (i32.const Runtime.mallocState))
            (i32.load offset=JsObject.values (local.get $object))
            (i32.shl (i32.load offset=ShapeIndex.capacity (local.get $to)) (i32.const 3))))
        (br_if $cannot (i32.eqz (local.get $values)))
        (i32.store offset=JsObject.values (local.get $object) (local.get $values))))
    ;; The site's own reference keeps this above 0.
    (i32.store (local.get $from) (i32.sub (i32.load (local.get $from)) (i32.const 1)))
    (call $keepPointer (local.get $to))
    (i32.store offset=JsObject.shape (local.get $object) (local.get $to))
    (i64.store (call $valueAt (local.get $object) (i32.load offset=Shape.count (local.get $to))) (local.get $value))
    (return (i32.const 1)))
  (i32.const 0))
