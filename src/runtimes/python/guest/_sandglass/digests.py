"""The hashes that CPython has only through OpenSSL, which this build lacks. They are slow, and seldom used."""

import struct
from collections.abc import Buffer, Callable
from copy import copy
from math import isqrt
from typing import Self


class _Hash:
    """A hash that pads its message with its length, and takes it in block by block."""

    name: str
    digest_size: int
    block_size: int
    _word: str
    _length_bytes: int
    _state: list[int]

    def __init__(self, data: Buffer = b"", *, usedforsecurity: bool = True, string: Buffer = b"") -> None:
        self._rest = b""
        self._length = 0
        self.update(data)
        self.update(string)

    def _compress(self, words: tuple[int, ...]) -> list[int]:
        raise NotImplementedError

    def update(self, data: Buffer, /) -> None:
        if isinstance(data, str):
            raise TypeError("Strings must be encoded before hashing")
        added = memoryview(data).tobytes()
        self._length += len(added)
        pending = self._rest + added
        whole = len(pending) - len(pending) % self.block_size
        for words in struct.iter_unpack(f"{self._word[0]}16{self._word[1]}", pending[:whole]):
            self._state = self._compress(words)
        self._rest = pending[whole:]

    def copy(self) -> Self:
        return copy(self)

    def digest(self) -> bytes:
        ending = self.copy()
        zeros = bytes(-(self._length + 1 + self._length_bytes) % self.block_size)
        bits = (8 * self._length).to_bytes(self._length_bytes, "big" if self._word[0] == ">" else "little")
        ending.update(b"\x80" + zeros + bits)
        return b"".join(struct.pack(self._word, word) for word in ending._state)[: self.digest_size]

    def hexdigest(self) -> str:
        return self.digest().hex()


def _cube_root(number: int) -> int:
    root = 1 << number.bit_length() // 3 + 1
    while (lower := (2 * root + number // root**2) // 3) < root:
        root = lower
    return root


# ---- SHA-512/t, of FIPS 180-4 ----

_MASK_64 = 2**64 - 1
_PRIMES = [number for number in range(2, 410) if all(number % factor for factor in range(2, number))]
_ROUND_CONSTANTS = [_cube_root(prime << 192) & _MASK_64 for prime in _PRIMES]


def _rotations(word: int, *distances: int) -> int:
    mixed = 0
    for distance in distances:
        mixed ^= word >> distance | word << 64 - distance
    return mixed & _MASK_64


class _TruncatedSha512(_Hash):
    block_size, _word, _length_bytes = 128, ">Q", 16
    # This state hashes the name of a truncated hash into that one's first state.
    digest_size = 64
    _state = [isqrt(prime << 128) & _MASK_64 ^ 0xA5A5A5A5A5A5A5A5 for prime in _PRIMES[:8]]

    def _compress(self, words: tuple[int, ...]) -> list[int]:
        schedule = list(words)
        while len(schedule) < len(_ROUND_CONSTANTS):
            far, near = schedule[-15], schedule[-2]
            mixed = (_rotations(far, 1, 8) ^ far >> 7) + (_rotations(near, 19, 61) ^ near >> 6)
            schedule.append(schedule[-16] + schedule[-7] + mixed & _MASK_64)
        a, b, c, d, e, f, g, h = self._state
        for constant, word in zip(_ROUND_CONSTANTS, schedule, strict=True):
            first = h + _rotations(e, 14, 18, 41) + (e & f ^ ~e & g) + constant + word
            second = _rotations(a, 28, 34, 39) + (a & b ^ a & c ^ b & c)
            a, b, c, d, e, f, g, h = first + second & _MASK_64, a, b, c, d + first & _MASK_64, e, f, g
        return [old + new & _MASK_64 for old, new in zip(self._state, (a, b, c, d, e, f, g, h), strict=True)]


def _truncated_sha512(bits: int) -> type[_Hash]:
    class Truncated(_TruncatedSha512):
        name, digest_size = f"sha512_{bits}", bits // 8
        _state = list(struct.unpack(">8Q", _TruncatedSha512(b"SHA-512/%d" % bits).digest()))

    return Truncated


# ---- RIPEMD-160, by Dobbertin, Bosselaers and Preneel ----

_MASK_32 = 2**32 - 1
# Each round takes the words in the order of the round before, permuted so.
_PERMUTATION = (7, 4, 13, 1, 10, 6, 15, 3, 12, 0, 9, 5, 2, 14, 11, 8)
# By round and by word, in hexadecimal.
_SHIFTS = ("befc5879bdef6798", "cdbf6997cfbd7877", "dfeb7768dedc5569", "ebce8655fcfe9986", "fcdd9586ebcb8655")
_MIXERS: tuple[Callable[[int, int, int], int], ...] = (
    lambda x, y, z: x ^ y ^ z,
    lambda x, y, z: x & y | ~x & z,
    lambda x, y, z: (x | ~y) ^ z,
    lambda x, y, z: x & z | y & ~z,
    lambda x, y, z: x ^ (y | ~z),
)
# The hash has two lines of work. For each: the first order of the words, and each round's mixer and constant.
_LINES = (
    (list(range(16)), _MIXERS, [0, *(isqrt(prime << 60) for prime in _PRIMES[:4])]),
    ([(9 * at + 5) % 16 for at in range(16)], _MIXERS[::-1], [*(_cube_root(prime << 90) for prime in _PRIMES[:4]), 0]),
)


def _rotate_left(word: int, distance: int) -> int:
    return (word << distance | word >> 32 - distance) & _MASK_32


class _Ripemd160(_Hash):
    name, digest_size, block_size, _word, _length_bytes = "ripemd160", 20, 64, "<I", 8
    _state = [0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0]

    def _compress(self, words: tuple[int, ...]) -> list[int]:
        ends: list[tuple[int, ...]] = []
        for order, mixers, constants in _LINES:
            a, b, c, d, e = self._state
            for shifts, mix, constant in zip(_SHIFTS, mixers, constants, strict=True):
                for at in order:
                    mixed = _rotate_left(a + mix(b, c, d) + words[at] + constant & _MASK_32, int(shifts[at], 16))
                    a, b, c, d, e = e, mixed + e & _MASK_32, b, _rotate_left(c, 10), d
                order = [_PERMUTATION[at] for at in order]
            ends.append((a, b, c, d, e))
        left, right = ends
        return [self._state[(at + 1) % 5] + left[(at + 2) % 5] + right[(at + 3) % 5] & _MASK_32 for at in range(5)]


_BY_NAME = {"ripemd160": _Ripemd160, "sha512224": _truncated_sha512(224), "sha512256": _truncated_sha512(256)}


def constructor_of(name: str) -> type[_Hash]:
    """By any of OpenSSL's spellings."""
    if found := _BY_NAME.get("".join(filter(str.isalnum, name.lower()))):
        return found
    raise ValueError(f"unsupported hash type {name}")
