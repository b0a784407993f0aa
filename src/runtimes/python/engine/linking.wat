;; The guest's half of loading native code. The host's is native/linker.ts. Whatever allocates, or runs a library's own
;; code, happens here, on a stack that can be suspended.

(func $arityOf (param $slot i32) (result i32)
  (i32.load8_u
    (i32.add
      (local.get $slot)
      (select (i32.const @Address.arities) (i32.load (i32.const @Address.allArities))
        (i32.lt_u (local.get $slot) (i32.const @Linking.firstCallback))))))

;; A negative answer is a failure, which the host has put into words.
(func $link (param $request i32) (param $a i32) (param $b i32) (param $c i32) (result i32)
  (local $result i32)
  (local.set $result (call $await (call $host.link (local.get $request) (local.get $a) (local.get $b) (local.get $c))))
  (if (i32.lt_s (local.get $result) (i32.const 0))
    (then (call $setLoaderError (i32.const @Address.loaderError) (i32.const 0))))
  (local.get $result))

;; ---- dlfcn.h ----

;; The stock function would keep a copy of each library's file in memory.
(func (export "replace @StockFunction.openLibrary") (param $path i32) (param $flags i32) (result i32)
  (local $bytes i32) (local $area i32) (local $handle i32) (local $slot i32) (local $end i32)
  (if (i32.eqz (local.get $path)) (then (return (i32.const @Linking.engineHandle))))
  (local.set $bytes (call $link (i32.const @LinkRequest.prepare) (local.get $path) (local.get $flags) (i32.const 0)))
  (if (i32.lt_s (local.get $bytes) (i32.const 0)) (then (return (i32.const 0))))
  (if (local.get $bytes) (then (local.set $area (call $memalign (i32.const 16) (local.get $bytes)))))
  (local.set $handle (call $link (i32.const @LinkRequest.finish) (local.get $area) (i32.const 0) (i32.const 0)))
  (if (i32.lt_s (local.get $handle) (i32.const 0)) (then (return (i32.const 0))))
  (local.set $slot (i32.load (i32.const @Address.initializers)))
  (local.set $end (i32.load offset=4 (i32.const @Address.initializers)))
  (loop $next
    (if (i32.lt_u (local.get $slot) (local.get $end))
      (then
        (call $burn (i32.const 10))
        (call_indirect (local.get $slot))
        (local.set $slot (i32.add (local.get $slot) (i32.const 1)))
        (br $next))))
  (local.get $handle))

(func (export "replace @StockFunction.findSymbol") (param $handle i32) (param $name i32) (result i32)
  (local $address i32)
  (local.set $address (call $link (i32.const @LinkRequest.findSymbol) (local.get $handle) (local.get $name) (i32.const 0)))
  (select (local.get $address) (i32.const 0) (i32.gt_s (local.get $address) (i32.const 0))))

;; All that `dlclose` does. As in musl, a library stays for as long as the process.
(func (export "replace @StockFunction.checkHandle") (param i32) (result i32) (i32.const 0))

(func (export "replace __assert_fail") (param $condition i32) (param $file i32) (param $line i32) (param $function i32)
  (local $frame i32)
  (global.set $sp (local.tee $frame (i32.sub (global.get $sp) (i32.const 64))))
  (i32.store (local.get $frame) (local.get $file))
  (i32.store offset=4 (local.get $frame) (local.get $line))
  (i32.store offset=8 (local.get $frame) (local.get $function))
  (i32.store offset=12 (local.get $frame) (local.get $condition))
  ;; The format "%s:%d: %s: Assertion `%s' failed.\n".
  (i64.store offset=16 (local.get $frame) (i64.const 0x25203a64253a7325))
  (i64.store offset=24 (local.get $frame) (i64.const 0x7265737341203a73))
  (i64.store offset=32 (local.get $frame) (i64.const 0x732560206e6f6974))
  (i64.store offset=40 (local.get $frame) (i64.const 0x64656c6961662027))
  (i32.store offset=48 (local.get $frame) (i32.const 0x0a2e))
  (drop (call $dprintf (i32.const 2) (i32.add (local.get $frame) (i32.const 16)) (local.get $frame)))
  (call $host.exit (i32.const 134)))

;; ---- libffi, for ctypes and cffi. See native/foreign-calls.ts. ----

;; A `cif` is libffi's description of a call. The number of its arguments is at offset 4.
(func $argument (param $cif i32) (param $values i32) (param $index i32) (result i32)
  (if (i32.ge_u (local.get $index) (i32.load offset=4 (local.get $cif))) (then (return (i32.const 0))))
  (i32.load (i32.load (i32.add (local.get $values) (i32.shl (local.get $index) (i32.const 2))))))

(func (export "replace ffi_call_js") (param $cif i32) (param $slot i32) (param $result i32) (param $values i32)
  (local $adapter i32)
  ;; The helpers of ctypes itself, such as `cast` and `memmove`, are not worth fetching the linker for.
  (if (i32.and
        (i32.lt_u (local.get $slot) (i32.const @Linking.firstCallback))
        (i32.eqz (i32.load (i32.const @Address.isLinked))))
    (then
      (i32.store (local.get $result)
        (call $callLoosely
          (local.get $slot)
          (call $argument (local.get $cif) (local.get $values) (i32.const 0))
          (call $argument (local.get $cif) (local.get $values) (i32.const 1))
          (call $argument (local.get $cif) (local.get $values) (i32.const 2))))
      (return)))
  (local.set $adapter (call $link (i32.const @LinkRequest.callAdapter) (local.get $cif) (local.get $slot) (i32.const 0)))
  (if (i32.lt_s (local.get $adapter) (i32.const 0)) (then (call $host.closedDoor)))
  (call_indirect (param i32 i32 i32) (local.get $slot) (local.get $result) (local.get $values) (local.get $adapter)))

;; A closure starts with its slot. ctypes allocates one as it loads, so that much is done without the linker.
(func (export "replace ffi_closure_alloc_js") (param $size i32) (param $code i32) (result i32)
  (local $index i32) (local $closure i32)
  (loop $search
    (call $burn (i32.const 8))
    (if (i32.load8_u offset=@Address.callbacksInUse (local.get $index))
      (then
        (local.set $index (i32.add (local.get $index) (i32.const 1)))
        (br_if $search (i32.lt_u (local.get $index) (i32.const @Linking.maxCallbacks)))
        (return (i32.const 0)))))
  (if (i32.eqz (local.tee $closure (call $memalign (i32.const 8) (local.get $size)))) (then (return (i32.const 0))))
  (i32.store8 offset=@Address.callbacksInUse (local.get $index) (i32.const 1))
  (i32.store (local.get $closure) (i32.add (local.get $index) (i32.const @Linking.firstCallback)))
  (i32.store (local.get $code) (i32.load (local.get $closure)))
  (local.get $closure))

(func (export "replace ffi_closure_free_js") (param $closure i32)
  (i32.store8 offset=@Address.callbacksInUse
    (i32.sub (i32.load (local.get $closure)) (i32.const @Linking.firstCallback))
    (i32.const 0))
  (call $free (local.get $closure)))

;; 1 is FFI_BAD_TYPEDEF.
(func (export "replace ffi_prep_closure_loc_js")
  (param $closure i32) (param $cif i32) (param $handler i32) (param $data i32) (param $slot i32) (result i32)
  (i32.store offset=4 (local.get $closure) (local.get $cif))
  (i32.store offset=8 (local.get $closure) (local.get $handler))
  (i32.store offset=12 (local.get $closure) (local.get $data))
  (i32.lt_s
    (call $link (i32.const @LinkRequest.makeCallback) (local.get $cif) (local.get $slot) (local.get $closure))
    (i32.const 0)))
