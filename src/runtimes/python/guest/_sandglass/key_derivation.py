"""The parts of hashlib that CPython takes from OpenSSL, which this build lacks."""

from _collections_abc import Buffer
from _operator import index


def pbkdf2_hmac(hash_name: str, password: Buffer, salt: Buffer, iterations: int, dklen: int | None = None) -> bytes:
    """PBKDF2 of RFC 8018, with HMAC as its pseudorandom function."""
    import hashlib

    key, salt = memoryview(password).tobytes(), memoryview(salt).tobytes()
    inner, outer = hashlib.new(hash_name), hashlib.new(hash_name)
    length = outer.digest_size if dklen is None else index(dklen)
    if index(iterations) < 1:
        raise ValueError("iteration value must be greater than 0.")
    if length < 1:
        raise ValueError("key length must be greater than 0.")
    if not outer.digest_size:
        raise ValueError(f"unsupported hash type {hash_name}")
    if len(key) > inner.block_size:
        key = hashlib.new(hash_name, key).digest()
    for state, pad in ((inner, 0x36), (outer, 0x5C)):
        state.update(bytes(byte ^ pad for byte in key.ljust(state.block_size, b"\0")))

    blocks = []
    for number in range(1, -(-length // outer.digest_size) + 1):
        message, mixed = salt + number.to_bytes(4), 0
        for _ in range(iterations):
            first, second = inner.copy(), outer.copy()
            first.update(message)
            second.update(first.digest())
            message = second.digest()
            mixed ^= int.from_bytes(message)
        blocks.append(mixed.to_bytes(outer.digest_size))
    return b"".join(blocks)[:length]


def scrypt(password: Buffer, **parameters: object) -> bytes:
    raise NotImplementedError("hashlib.scrypt is not available in this sandbox; hashlib.pbkdf2_hmac is")
