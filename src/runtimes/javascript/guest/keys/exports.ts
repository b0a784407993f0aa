// What `node:crypto` has for key pairs.

export {
  createDiffieHellman,
  createECDH,
  DiffieHellman,
  DiffieHellmanGroup,
  diffieHellman,
  ECDH,
  getCurves,
  getDiffieHellman,
  getDiffieHellman as createDiffieHellmanGroup,
} from "./agreement.ts";
export { privateDecrypt, privateEncrypt, publicDecrypt, publicEncrypt } from "./encryption.ts";
export {
  checkPrime,
  checkPrimeSync,
  generateKeyPair,
  generateKeyPairSync,
  generatePrime,
  generatePrimeSync,
} from "./generate.ts";
export { createPrivateKey, createPublicKey } from "./key-objects.ts";
export { createSign, createVerify, Sign, sign, Verify, verify } from "./signatures.ts";
