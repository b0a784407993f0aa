import { isProbablePrime } from "micro-rsa-dsa-dh/primality.js";
import { pow } from "micro-rsa-dsa-dh/utils.js";

const ROUNDS = 5;
const SIEVE_LIMIT = 3000n;

const SMALL_PRIMES: bigint[] = [];
for (let value = 2n; value < SIEVE_LIMIT; value++)
  if (SMALL_PRIMES.every((prime) => value % prime !== 0n)) SMALL_PRIMES.push(value);

/** Far cheaper than a real test, and enough for most that are not prime. */
export const passSieve = (values: readonly bigint[]): boolean =>
  SMALL_PRIMES.every((prime) => values.every((value) => value === prime || value % prime !== 0n));

export const passesFermat = (value: bigint): boolean =>
  value === 2n || (value > 2n && pow(2n, value - 1n, value) === 1n);
export const isPrime = (value: bigint): boolean => isProbablePrime(value, ROUNDS);
