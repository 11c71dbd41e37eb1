"""The Merkle tree of RFC 6962, grown a leaf at a time."""

import hashlib
from collections.abc import Iterable


class MerkleTree:
    """Only the roots of its full subtrees are kept, so a seal costs only the new records."""

    def __init__(self, count: int = 0, peaks: Iterable[str] = ()) -> None:
        self.count = count
        self._peaks = [bytes.fromhex(peak) for peak in peaks]

    def add(self, leaf: bytes) -> None:
        node, size = hashlib.sha256(b"\0" + leaf).digest(), self.count
        while size & 1:
            node, size = _joined(self._peaks.pop(), node), size >> 1
        self._peaks.append(node)
        self.count += 1

    @property
    def peaks(self) -> tuple[str, ...]:
        return tuple(peak.hex() for peak in self._peaks)

    @property
    def root(self) -> str:
        if not self._peaks:
            return hashlib.sha256().hexdigest()
        node = self._peaks[-1]
        for peak in reversed(self._peaks[:-1]):
            node = _joined(peak, node)
        return node.hex()


def _joined(left: bytes, right: bytes) -> bytes:
    return hashlib.sha256(b"\1" + left + right).digest()
