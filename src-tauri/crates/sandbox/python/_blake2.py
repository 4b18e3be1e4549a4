"""Stands in for RustPython's `_blake2`, adding `digest_size`, `key`, `salt` and `person` (RFC 7693)."""

import _hashlib
import math

_ORDERS = [
    [int(digit, 16) for digit in order]
    for order in """
        0123456789abcdef ea489fd61c02b753 b8c052fdae367194 7931dcbe265a40f8 905724afe1bc683d
        2c6a0b834d75fe19 c51fed4a0763928b db7ec13950f4862a 6fe9b308c2d714a5 a2847615fb9e3cd0
    """.split()
]
# The four columns of the state, then its four diagonals.
_LANES = [[int(digit, 16) for digit in lane] for lane in "048c 159d 26ae 37bf 05af 16bc 278d 349e".split()]


class _Hash:
    name: str
    _word_bytes: int
    _rounds: int
    _rotations: tuple[int, int, int, int]

    def __new__(cls, data: bytes = b"", *, usedforsecurity: bool = True, **options: object) -> "_Hash":
        # The native hash is far quicker, but takes no options.
        return super().__new__(cls) if options else _hashlib.new(cls.name, data)  # type: ignore[return-value]

    def __init__(
        self,
        data: bytes = b"",
        *,
        digest_size: int | None = None,
        key: bytes = b"",
        salt: bytes = b"",
        person: bytes = b"",
        usedforsecurity: bool = True,
    ) -> None:
        word = self._word_bytes
        self.digest_size, self.block_size = 8 * word if digest_size is None else digest_size, 16 * word
        if not 1 <= self.digest_size <= 8 * word:
            raise ValueError(f"digest_size must be between 1 and {8 * word} bytes")
        for name, value, limit in [
            ("key", key, 8 * word),
            ("salt", salt, 2 * word),
            ("person", person, 2 * word),
        ]:
            if len(value) > limit:
                raise ValueError(f"maximum {name} length is {limit} bytes")
        sizes = bytes([self.digest_size, len(key), 1, 1]).ljust(4 * word, b"\0")
        self._parameters = sizes + salt.ljust(2 * word, b"\0") + person.ljust(2 * word, b"\0")
        self._data = bytearray(key and key.ljust(self.block_size, b"\0"))
        self.update(data)

    def update(self, data: bytes) -> None:
        if isinstance(data, str):
            raise TypeError("Strings must be encoded before hashing")
        self._data += data

    def copy(self) -> "_Hash":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _data=self._data.copy())
        return twin

    def hexdigest(self) -> str:
        return self.digest().hex()

    def digest(self) -> bytes:
        bits = 8 * self._word_bytes
        mask = (1 << bits) - 1
        initial = [math.isqrt(prime << 2 * bits) & mask for prime in (2, 3, 5, 7, 11, 13, 17, 19)]
        state = [a ^ b for a, b in zip(initial, self._words(self._parameters), strict=True)]
        for start in range(0, len(self._data) or 1, self.block_size):
            end = min(start + self.block_size, len(self._data))
            work = state + initial
            work[12] ^= end
            if end == len(self._data):
                work[14] ^= mask
            self._mix(work, self._words(bytes(self._data[start:end]).ljust(self.block_size, b"\0")))
            state = [state[index] ^ work[index] ^ work[index + 8] for index in range(8)]
        return b"".join(word.to_bytes(self._word_bytes, "little") for word in state)[: self.digest_size]

    def _words(self, data: bytes) -> list[int]:
        size = self._word_bytes
        return [int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size)]

    def _mix(self, work: list[int], block: list[int]) -> None:
        bits = 8 * self._word_bytes
        mask = (1 << bits) - 1
        halves = self._rotations[:2], self._rotations[2:]
        for order in (_ORDERS * 2)[: self._rounds]:
            words = iter(order)
            for i, j, k, m in _LANES:
                a, b, c, d = work[i], work[j], work[k], work[m]
                for first, second in halves:
                    a = (a + b + block[next(words)]) & mask
                    d ^= a
                    d = (d >> first | d << bits - first) & mask
                    c = (c + d) & mask
                    b ^= c
                    b = (b >> second | b << bits - second) & mask
                work[i], work[j], work[k], work[m] = a, b, c, d


class blake2b(_Hash):
    name, _word_bytes, _rounds, _rotations = "blake2b", 8, 12, (32, 24, 16, 63)


class blake2s(_Hash):
    name, _word_bytes, _rounds, _rotations = "blake2s", 4, 10, (16, 12, 8, 7)
