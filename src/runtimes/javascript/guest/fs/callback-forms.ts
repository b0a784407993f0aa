import type { AnyFunction } from "../core/validate.ts";
import {
  appendFile,
  close,
  cp,
  exists,
  read,
  readFile,
  type SyncCall,
  transferWithCallback,
  withCallback,
  writeFile,
} from "./callbacks.ts";
import { readvSync, writeSync, writevSync } from "./contents.ts";

const SPECIAL: Record<string, AnyFunction> = {
  appendFile,
  close,
  cp,
  exists,
  read,
  readFile,
  writeFile,
  readv: transferWithCallback(readvSync, "bytesRead", "buffers"),
  write: transferWithCallback(writeSync, "bytesWritten", "buffer"),
  writev: transferWithCallback(writevSync, "bytesWritten", "buffer"),
};

/** The callback form of a synchronous call of `fs`. */
export function callbackForm(name: string, sync: SyncCall): AnyFunction {
  const form = SPECIAL[name] ?? withCallback(name, sync);
  return "native" in sync ? Object.assign(form, { native: withCallback(name, sync.native as SyncCall) }) : form;
}
