"""Changes a pack's bytes by the specification, with checksums to match, as a faulty writer would."""

import random
import struct

import xxhash


def sections(pack: bytes) -> list[tuple[int, int, int]]:
    """Returns, for each section, where its entry lies, and its own offset and length."""
    (table,) = struct.unpack_from("<Q", pack, 24)
    places = {entry: struct.unpack_from("<QQ", pack, entry + 16) for entry in range(table, len(pack), 40)}
    return [(entry, start, length) for entry, (start, length) in places.items()]


def resealed(pack: bytes) -> bytes:
    changed = bytearray(pack)
    (table,) = struct.unpack_from("<Q", pack, 24)
    sums = [(entry + 32, start, start + length) for entry, start, length in sections(pack)]
    for at, start, end in [*sums, (32, table, len(pack)), (56, 0, 56)]:
        struct.pack_into("<Q", changed, at, xxhash.xxh3_64_intdigest(bytes(changed[start:end])))
    return bytes(changed)


def edited(pack: bytes, tag: bytes, offset: int, data: bytes) -> bytes:
    at = offset + next(start for entry, start, _ in sections(pack) if pack[entry : entry + 4] == tag)
    return resealed(pack[:at] + data + pack[at + len(data) :])


def corrupted(pack: bytes, chance: random.Random) -> bytes:
    """Changes a byte or a word of one section, often to a value that breaks things."""
    _, start, length = chance.choice(sections(pack))
    at = start + chance.randrange(length)
    choices = [chance.randbytes(1), bytes([(pack[at] + 1) % 256]), bytes(4), b"\xff" * 4, b"\xff\xff\x7f\x7f"]
    data = chance.choice(choices)[: start + length - at]
    return resealed(pack[:at] + data + pack[at + len(data) :])
