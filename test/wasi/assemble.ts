import loadWabt from "wabt";

const wabt = await loadWabt();

const FEATURES = { exceptions: true, tail_call: true, threads: true, multi_memory: true, memory64: true };

/** Text to binary. It is not validated, so that tests can make invalid modules. */
export function assemble(text) {
  const module = wabt.parseWat("test.wat", text, FEATURES);
  const bytes = new Uint8Array(module.toBinary({}).buffer);
  module.destroy();
  return bytes;
}
