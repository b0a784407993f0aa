import { TextReader, Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import { Writer } from "../../src/limits/wasm/writer.ts";
import { assemble } from "../wasi/assemble.ts";

const names = (list) => list.reduce((writer, name) => writer.name(name), new Writer().unsigned(list.length)).view();

/** A shared library as Emscripten would link it, of these imports and definitions. */
export function sideModule(
  fields,
  { imports = "", memory = 1024, slots = 8, needs = [], searchPath = [], weak = [] } = {},
) {
  const module = assemble(`(module
    (import "env" "memory" (memory 1))
    (import "env" "__indirect_function_table" (table $table 0 funcref))
    (import "env" "__memory_base" (global $data i32))
    (import "env" "__table_base" (global $slots i32))
    ${imports} ${fields})`);
  const weakImports = new Writer().unsigned(weak.length);
  for (const name of weak) weakImports.name("env").name(name).byte(1);
  const dylink = new Writer().name("dylink.0");
  dylink.byte(1).sized(new Writer().unsigned(memory).unsigned(4).unsigned(slots).unsigned(0).view());
  dylink.byte(2).sized(names(needs)).byte(4).sized(weakImports.view()).byte(5).sized(names(searchPath));
  return new Writer()
    .bytes(module.subarray(0, 8))
    .byte(0)
    .sized(dylink.view())
    .bytes(module.subarray(8))
    .view()
    .slice();
}

/**
 * An extension module with two functions. `count()` counts its calls in the module's data, and `tally()` in a global,
 * which its start function sets to 100. Both declare fewer arguments than CPython passes, as C code often does.
 */
export function counterModule(name) {
  const at = (offset) => `(i32.add (global.get $data) (i32.const ${offset}))`;
  const store = (offset, value) => `(i32.store ${at(offset)} ${value})`;
  const method = (offset, text, slot) =>
    store(offset, at(text)) +
    store(offset + 4, `(i32.add (global.get $slots) (i32.const ${slot}))`) +
    store(offset + 8, "(i32.const 4)");
  return sideModule(
    `(global $tally (mut i32) (i32.const 0))
     (data (global.get $data) "count\\00tally\\00${name}\\00")
     (elem (global.get $slots) $count $tally)
     (func $count (result i32)
       ${store(96, `(i32.add (i32.load ${at(96)}) (i32.const 1))`)}
       (call $int (i32.load ${at(96)})))
     (func $tally (param i32) (result i32)
       (global.set $tally (i32.add (global.get $tally) (i32.const 1)))
       (call $int (global.get $tally)))
     (func $start (global.set $tally (i32.const 100))) (start $start)
     (func (export "__wasm_apply_data_relocs")
       ${method(128, 0, 0)} ${method(144, 6, 1)}
       ${store(256, "(i32.const 0x70000000)")} ${store(276, at(12))} ${store(284, "(i32.const -1)")} ${store(288, at(128))})
     (func (export "PyInit_${name}") (result i32) (call $create ${at(256)} (i32.const 1013)))`,
    {
      imports: `(import "env" "PyLong_FromLong" (func $int (param i32) (result i32)))
        (import "env" "PyModule_Create2" (func $create (param i32 i32) (result i32)))`,
    },
  );
}

export async function zipOf(files) {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  for (const [path, content] of Object.entries(files)) {
    await zip.add(path, typeof content === "string" ? new TextReader(content) : new Uint8ArrayReader(content));
  }
  return zip.close();
}

/** The files of a folder for `pythonPackages()`. A package provides the module of its own name, unless it says otherwise. */
export async function distributionOf(packages) {
  const folder = new Map();
  const entries = {};
  for (const [name, { files, ...fields }] of Object.entries(packages)) {
    const metadata = { [`${name}-1.2.dist-info/METADATA`]: `Name: ${name}\nVersion: 1.2\n` };
    const bytes = await zipOf({ ...files, ...(!fields.install_dir && metadata) });
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
    const sha256 = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
    const file_name = `${name}-1.2-py3-none-any.whl`;
    folder.set(file_name, bytes);
    entries[name] = { name, version: "1.2", file_name, sha256, imports: [name], depends: [], ...fields };
  }
  return folder.set("pyodide-lock.json", JSON.stringify({ info: { abi_version: "2026_0" }, packages: entries }));
}
