// Blobs and keys on their way to another thread.

import { createSecretKey, KeyObject, keyBytes } from "../crypto/keys.ts";
import { type Algorithm, CryptoKey } from "../crypto/web-keys.ts";
import { materialOf, wrapMaterial } from "../keys/key-objects.ts";
import type { Material } from "../keys/material.ts";
import { Blob, contentsOf } from "../web/blob.ts";

type Parts =
  | { readonly blob: Uint8Array; readonly type: string }
  | { readonly secret: Uint8Array }
  | { readonly material: Material }
  | { readonly key: Parts; readonly algorithm: Algorithm; readonly extractable: boolean; readonly usages: string[] };

export function takeApart(value: object): Parts {
  if (value instanceof Blob) return { blob: contentsOf(value), type: value.type };
  if (value instanceof KeyObject)
    return value.type === "secret" ? { secret: keyBytes(value) } : { material: materialOf(value) };
  const { algorithm, extractable, usages } = value as CryptoKey;
  return { key: takeApart(KeyObject.from(value)), algorithm, extractable, usages };
}

export function putTogether(parts: Parts): object {
  if ("blob" in parts) return new Blob([parts.blob], parts);
  if ("secret" in parts) return createSecretKey(parts.secret);
  if ("material" in parts) return wrapMaterial(parts.material);
  return new CryptoKey(putTogether(parts.key) as KeyObject, parts.algorithm, parts.extractable, parts.usages);
}
