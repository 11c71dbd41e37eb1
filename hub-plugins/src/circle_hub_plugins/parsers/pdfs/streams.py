"""The unpacked size of a PDF, measured before PDFium unpacks a stream whole."""

import re
import zlib
from contextlib import suppress

from ..original import Original

_DEFLATED = re.compile(rb">>\s*stream\r?\n(?=[\x08\x18\x28\x38\x48\x58\x68\x78])")
_IMAGE = re.compile(rb"/Subtype\s*/Image")
_LONGEST_DICTIONARY = 4096
_STEP = 16_384


def check_unpacked_size(original: Original) -> None:
    """Enforce the limit on unpacked size.

    Images are skipped, since they are never unpacked. Only the worker's memory limit protects
    against encrypted streams.
    """
    data, size, at = original.data, 0, 0
    while found := _DEFLATED.search(data, at):
        before = data[max(at, found.start() - _LONGEST_DICTIONARY) : found.start()]
        at = found.end()
        if _IMAGE.search(before.rpartition(b" obj")[2]):
            continue
        unpacker = zlib.decompressobj()
        with suppress(zlib.error):
            while not unpacker.eof and at < len(data):
                piece = data[at : at + _STEP]
                size += len(unpacker.decompress(piece))
                at += len(piece) - len(unpacker.unused_data)
                original.limits.hold("unpacked", size)
