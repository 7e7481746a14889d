"""Boosted decision trees, applied to all blocks of a page at once.

Each feature is a byte, so a column of them is a `bytes` and a test on it is one `translate`.
The outcomes are then one large integer with a byte for each block, and choosing between the two
sides of a branch takes three operations on such integers, however many blocks there are.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

_UP_TO = [b"\xff" * (limit + 1) + b"\x00" * (255 - limit) for limit in range(256)]


class Forest(NamedTuple):
    """`tests` are (feature, limit), and are true of a value up to the limit.

    A tree is written children first: a number from 0 to 255 is a leaf, and ~N is a branch on test
    N, whose true and false sides are the two subtrees before it. A block's log-odds is
    `offset + scale * the sum of its leaves`. A sum has 16 bits, so there are at most 257 trees.
    """

    tests: list[list[int]]
    trees: list[list[int]]
    scale: float
    offset: float

    def log_odds(self, columns: Sequence[bytes]) -> list[float]:
        count = len(columns[0])
        number = int.from_bytes
        outcomes = [number(columns[f].translate(_UP_TO[limit])) for f, limit in self.tests]
        ones = number(b"\x01" * count)
        leaves = [ones * value for value in range(256)]
        # Alternate bytes are added apart, so that each sum has room for its carry.
        alternate = number(b"\x00\xff" * (count // 2 + 1))
        even = odd = 0
        stack: list[int] = []
        push, pop = stack.append, stack.pop
        for tree in self.trees:
            for node in tree:
                if node >= 0:
                    push(leaves[node])
                else:
                    if_false = pop()
                    push(if_false ^ ((pop() ^ if_false) & outcomes[~node]))
            values = pop()
            even += values & alternate
            odd += (values >> 8) & alternate
        sums: list[int] = [0] * count
        sums[::2] = _pairs_of_bytes(even, (count + 1) // 2)
        sums[1::2] = _pairs_of_bytes(odd, count // 2)
        return [self.offset + self.scale * each for each in reversed(sums)]


def _pairs_of_bytes(number: int, count: int) -> tuple[int, ...]:
    return struct.unpack(f"<{count}H", number.to_bytes(2 * count, "little"))
