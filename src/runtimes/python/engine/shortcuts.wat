;; Quicker ways through what the stock binary does most. Each gives the result that the stock code would.

;; ---- The parser ----

;; The grammar has a rule for each level of precedence, so a lone name passes through fourteen of them, and those that
;; are left-recursive parse it twice. Most operands have no operator, so these go straight to the operand's own rule,
;; and take the long way only if an operator follows. That rule remembers its results, so nothing is parsed again.
;; The pass that words a syntax error always takes the long way.

;; The type of the next token, or -1 for an error.
(func $peekToken (param $parser i32) (result i32)
  (local $place i32)
  (local.set $place (i32.load offset=@Parser.mark (local.get $parser)))
  (if (i32.eq (local.get $place) (i32.load offset=@Parser.tokenCount (local.get $parser)))
    (then
      (if (i32.lt_s (call $stock.readToken (local.get $parser)) (i32.const 0))
        (then
          (i32.store offset=@Parser.hasFailed (local.get $parser) (i32.const 1))
          (return (i32.const -1))))))
  (i32.load
    (i32.load
      (i32.add (i32.load offset=@Parser.tokens (local.get $parser)) (i32.shl (local.get $place) (i32.const 2))))))

;; A set has a bit for each type of token below 64. The others, such as keywords, are in none.
(func $isAmong (param $type i32) (param $set i64) (result i32)
  (i32.and
    (i32.lt_u (local.get $type) (i32.const 64))
    (i32.wrap_i64 (i64.shr_u (local.get $set) (i64.extend_i32_u (local.get $type))))))

(func $takesLongWay (param $parser i32) (result i32)
  (i32.or (i32.load offset=@Parser.wordsError (local.get $parser)) (i32.load offset=@Parser.hasFailed (local.get $parser))))

(func (export "replace @StockFunction.parseDisjunction") (param $parser i32) (result i32)
  (local $mark i32) (local $operand i32)
  (local.set $mark (i32.load offset=@Parser.mark (local.get $parser)))
  (if (i32.eqz (call $takesLongWay (local.get $parser)))
    (then
      (if (local.tee $operand (call $stock.parseOperand (local.get $parser)))
        (then
          (if (call $isAmong (call $peekToken (local.get $parser)) (i64.const @Tokens.endExpression))
            (then (return (local.get $operand))))))
      (i32.store offset=@Parser.mark (local.get $parser) (local.get $mark))))
  (call $stock.parseDisjunction (local.get $parser)))

(func (export "replace @StockFunction.parseBitwiseOr") (param $parser i32) (result i32)
  (local $mark i32) (local $operand i32) (local $next i32)
  (local.set $mark (i32.load offset=@Parser.mark (local.get $parser)))
  (if (call $takesLongWay (local.get $parser)) (then (return (call $stock.parseBitwiseOr (local.get $parser)))))
  (local.set $operand (call $stock.parseOperand (local.get $parser)))
  (if (i32.load offset=@Parser.hasFailed (local.get $parser)) (then (return (i32.const 0))))
  (local.set $next (call $peekToken (local.get $parser)))
  (if (i32.lt_s (local.get $next) (i32.const 0)) (then (return (i32.const 0))))
  ;; With no operand this is still the first token, which may be a sign.
  (if (i32.eqz (call $isAmong (local.get $next) (i64.const @Tokens.arithmetic))) (then (return (local.get $operand))))
  (i32.store offset=@Parser.mark (local.get $parser) (local.get $mark))
  (call $stock.parseBitwiseOr (local.get $parser)))

;; Each rule that tries a name decodes and interns it again. So its node is remembered, as a rule's result is, under a
;; number that no rule has.
(func (export "replace @StockFunction.parseName") (param $parser i32) (result i32)
  (local $mark i32) (local $name i32)
  (local.set $mark (i32.load offset=@Parser.mark (local.get $parser)))
  (if (i32.ne (call $peekToken (local.get $parser)) (i32.const @Token.NAME)) (then (return (i32.const 0))))
  (if (call $stock.recall (local.get $parser) (i32.const 1) (i32.const @Address.recalledName))
    (then (return (i32.load (i32.const @Address.recalledName)))))
  (if (i32.eqz (local.tee $name (call $stock.parseName (local.get $parser)))) (then (return (i32.const 0))))
  (if (call $stock.remember (local.get $parser) (local.get $mark) (i32.const 1) (local.get $name))
    (then
      (i32.store offset=@Parser.hasFailed (local.get $parser) (i32.const 1))
      (return (i32.const 0))))
  (local.get $name))

;; ---- The tokenizer ----

;; At each brace of an f-string it measures all the rest of the file, and at an opening one it copies that too.

(func $zerosIn (param $word i64) (result i64)
  (i64.and
    (i64.sub (local.get $word) (i64.const 0x0101010101010101))
    (i64.xor (local.get $word) (i64.const -1))))

;; `strlen`, 32 bytes at a time. They are aligned, so none lies beyond the memory's end.
(func (export "patch lengthOfRest") (param $text i32) (result i32)
  (local $at i32)
  (local.set $at (local.get $text))
  (loop $nextByte
    (if (i32.eqz (i32.and (local.get $at) (i32.const 31)))
      (then
        (loop $nextBlock
          (if (i64.eqz
                (i64.and
                  (i64.const 0x8080808080808080)
                  (i64.or
                    (i64.or (call $zerosIn (i64.load (local.get $at))) (call $zerosIn (i64.load offset=8 (local.get $at))))
                    (i64.or
                      (call $zerosIn (i64.load offset=16 (local.get $at)))
                      (call $zerosIn (i64.load offset=24 (local.get $at)))))))
            (then
              (local.set $at (i32.add (local.get $at) (i32.const 32)))
              (br $nextBlock))))))
    (if (i32.load8_u (local.get $at))
      (then
        (local.set $at (i32.add (local.get $at) (i32.const 1)))
        (br $nextByte))))
  (local.set $at (i32.sub (local.get $at) (local.get $text)))
  (call $burn (local.get $at))
  (local.get $at))

;; `strncpy`, for a length that was just measured and paid for.
(func (export "patch copyRest") (param $to i32) (param $from i32) (param $length i32) (result i32)
  (memory.copy (local.get $to) (local.get $from) (local.get $length))
  (local.get $to))

;; ---- Small allocations ----

;; Pyodide builds CPython without its allocator for small objects, so each goes through dlmalloc, which merges and splits
;; its neighbours. Here a freed chunk of up to 256 bytes goes on a list of its size instead, and dlmalloc takes it to be
;; still in use. A chunk's size, a multiple of 8, is in the word before it. A list is its first chunk and its length.

(func (export "replace free") (param $chunk i32)
  (local $size i32) (local $length i32)
  (if (i32.eqz (local.get $chunk)) (then (return)))
  (local.set $size (i32.and (i32.load (i32.sub (local.get $chunk) (i32.const 4))) (i32.const -8)))
  (block $tooMany
    (br_if $tooMany (i32.gt_u (local.get $size) (i32.const 256)))
    (local.set $length (i32.load offset=@Address.freeListLengths (local.get $size)))
    (br_if $tooMany (i32.ge_u (local.get $length) (i32.const 32)))
    (i32.store offset=@Address.freeListLengths (local.get $size) (i32.add (local.get $length) (i32.const 1)))
    (i32.store (local.get $chunk) (i32.load offset=@Address.freeLists (local.get $size)))
    (i32.store offset=@Address.freeLists (local.get $size) (local.get $chunk))
    (return))
  (call $free (local.get $chunk)))

(func (export "replace malloc") (param $bytes i32) (result i32)
  (local $size i32) (local $chunk i32)
  (if (i32.gt_u (local.get $bytes) (i32.const 252))
    (then
      ;; A chunk on a list could be all that keeps two free stretches apart.
      (if (i32.ge_u (local.get $bytes) (i32.const 0x10000)) (then (call $emptyFreeLists)))
      (return (call $stock.malloc (local.get $bytes)))))
  (local.set $size
    (select
      (i32.const 16)
      (i32.and (i32.add (local.get $bytes) (i32.const 11)) (i32.const -8))
      (i32.lt_u (local.get $bytes) (i32.const 11))))
  (local.set $chunk (i32.load offset=@Address.freeLists (local.get $size)))
  (if (i32.eqz (local.get $chunk)) (then (return (call $stock.malloc (local.get $bytes)))))
  (i32.store offset=@Address.freeLists (local.get $size) (i32.load (local.get $chunk)))
  (i32.store offset=@Address.freeListLengths (local.get $size)
    (i32.sub (i32.load offset=@Address.freeListLengths (local.get $size)) (i32.const 1)))
  (local.get $chunk))

(func $emptyFreeLists
  (local $size i32) (local $chunk i32)
  (local.set $size (i32.const 256))
  (loop $next
    ;; A guest that writes to memory can make a list endless, so each pass burns fuel.
    (call $burn (i32.const 20))
    (if (local.tee $chunk (i32.load offset=@Address.freeLists (local.get $size)))
      (then
        (i32.store offset=@Address.freeLists (local.get $size) (i32.load (local.get $chunk)))
        (call $free (local.get $chunk))
        (br $next)))
    (i32.store offset=@Address.freeListLengths (local.get $size) (i32.const 0))
    (br_if $next (local.tee $size (i32.sub (local.get $size) (i32.const 8))))))
