import { readdirSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import binaryen from "binaryen";

const ASSETS = "dist/assets";
const { Features } = binaryen;

/** WebAssembly's proposals, by MDN's name for each. An engine that needs any other fails the check. */
const PROPOSALS: Readonly<Record<string, number>> = {
  "bulk-memory-operations": Features.BulkMemory | Features.BulkMemoryOpt,
  "exception-handling": Features.ExceptionHandling,
  "extended-constant-expressions": Features.ExtendedConst,
  "fixed-width-SIMD": Features.SIMD128,
  "multi-value": Features.Multivalue,
  "non-trapping-float-to-int-conversions": Features.NontrappingFPToInt,
  "reference-types": Features.ReferenceTypes | Features.CallIndirectOverlong,
  "sign-extension-operations": Features.SignExt,
  "tail-calls": Features.TailCall,
};

/** The built engines that are not valid with only the proposals that `isEverywhere` allows. */
export function enginesTooNew(isEverywhere: (path: string) => boolean): string[] {
  const allowed = Object.entries(PROPOSALS).filter(([name]) => isEverywhere(`webassembly.${name}`));
  const features = allowed.reduce((all, [, flags]) => all | flags, Features.MutableGlobals);
  const engines = readdirSync(ASSETS)
    .filter((name) => name.endsWith(".bin"))
    .map((name) => ({ name, bytes: gunzipSync(readFileSync(`${ASSETS}/${name}`)) }))
    .filter(({ bytes }) => bytes.toString("latin1", 0, 4) === "\0asm");
  if (engines.length === 0) throw new Error(`${ASSETS} has no engines. Build first.`);
  return engines.flatMap(({ name, bytes }) => {
    const module = binaryen.readBinary(bytes);
    module.setFeatures(features);
    const isValid = module.validate();
    module.dispose();
    return isValid ? [] : name;
  });
}
