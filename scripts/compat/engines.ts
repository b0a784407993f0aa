import { readdirSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import binaryen from "binaryen";
import { hasWasmMagic } from "../../src/limits/wasm/module.ts";
import { splitEngineAsset, unpackFrame } from "../../src/runtimes/python/engine/zstd.ts";

const ASSETS = "dist/assets";
/** It is no module as it stands, but a decoder and then the engine, packed. */
const PYTHON_ASSET = /^python-[\da-f]{8}\.bin$/;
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

interface Engine {
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** Every WebAssembly module in the built assets. */
export function builtEngines(): Engine[] {
  return readdirSync(ASSETS).flatMap((name): Engine[] => {
    const bytes = gunzipSync(readFileSync(`${ASSETS}/${name}`));
    if (!PYTHON_ASSET.test(name)) return hasWasmMagic(bytes) ? [{ name, bytes }] : [];
    const [decoder, frame] = splitEngineAsset(bytes);
    return [
      { name: `The decoder in ${name}`, bytes: decoder },
      { name, bytes: unpackFrame(new WebAssembly.Module(decoder), frame) },
    ];
  });
}

/** The built engines that are not valid with only the proposals that `isEverywhere` allows. */
export function enginesTooNew(isEverywhere: (path: string) => boolean): string[] {
  const allowed = Object.entries(PROPOSALS).filter(([name]) => isEverywhere(`webassembly.${name}`));
  const features = allowed.reduce((all, [, flags]) => all | flags, Features.MutableGlobals);
  const engines = builtEngines();
  if (engines.length === 0) throw new Error(`${ASSETS} has no engines. Build first.`);
  return engines.flatMap(({ name, bytes }) => {
    const module = binaryen.readBinary(bytes);
    module.setFeatures(features);
    const isValid = module.validate();
    module.dispose();
    return isValid ? [] : name;
  });
}
