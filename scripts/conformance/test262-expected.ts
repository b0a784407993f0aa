import type { TestFile } from "./test262-files.ts";

/** What the engine does not have: proposals, shared memory, and what only a browser or a test shell provides. */
const LEFT_OUT = new Set(
  `Array.fromAsync Atomics Atomics.pause Atomics.waitAsync await-dictionary decorators explicit-resource-management
  host-gc-required immutable-arraybuffer import-bytes import-defer IsHTMLDDA joint-iteration json-parse-with-source
  nonextensible-applies-to-private ShadowRealm source-phase-imports source-phase-imports-module-source
  tail-call-optimization Temporal uint8array-base64`.split(/\s+/),
);

/** `Intl` is the host's own. */
export function isInScope({ id, features }: TestFile): boolean {
  return !id.startsWith("intl402/") && !features.some((feature) => LEFT_OUT.has(feature));
}

/** Each kind of miss that is known, with the starts of its paths. */
const EXCUSES: Readonly<Record<string, string>> = {
  "Node 20 fails it too": `
    annexB/language/function-code/block-decl-func-skip-arguments
    annexB/built-ins/RegExp/legacy-accessors/ annexB/built-ins/RegExp/prototype/compile/this-
    built-ins/Function/prototype/toString/built-in-function-object
    language/expressions/assignment/S11.13.1_A6_ language/expressions/compound-assignment/S11.13.2_A6.
    language/identifier-resolution/assign-to-global-undefined language/module-code/ambiguous-export-bindings/namespace-
    staging/sm/Iterator/from/wrap-next-not-object-throws staging/sm/String/string-upper-lower-mapping
    staging/sm/TypedArray/constructor-buffer-sequence staging/sm/TypedArray/prototype-constructor-identity
    staging/sm/class/superPropOrdering`,
  "it ends with an error, and so gives no wrong result": `
    annexB/language/expressions/assignmenttargettype/ language/module-code/export-expname-from-
    language/module-code/ambiguous-export-bindings/import-and-export-propagates-binding staging/sm/Atomics/
    staging/sm/lexical-environment/block-scoped-functions-annex-b-if`,
  "a faulty program is accepted": `
    staging/sm/Function/invalid-parameter-list staging/sm/async-functions/async-contains-unicode-escape
    staging/sm/async-functions/await-in-arrow-parameters staging/sm/class/strictExecution staging/sm/generators/syntax
    staging/sm/statements/arrow-function-in-for-statement-head staging/sm/regress/regress-1383630
    staging/sm/extensions/quote-string-for-nul-character`,
  "a function's `caller` and `arguments`, which only sloppy code has, differ": `
    built-ins/Function/prototype/arguments/ built-ins/Function/prototype/caller built-ins/ThrowTypeError/unique-per-realm-
    staging/sm/extensions/arguments-property-access-in-function
    staging/sm/extensions/function-caller-skips-eval-frames staging/sm/extensions/function-properties
    staging/sm/regress/regress-699682`,
};

export function excuseFor(id: string): string | undefined {
  const covers = (starts: string): boolean => (starts.match(/\S+/g) ?? []).some((start) => id.startsWith(start));
  return Object.entries(EXCUSES).find(([, starts]) => covers(starts))?.[0];
}
