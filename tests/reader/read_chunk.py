"""Decodes one chunk of a compressed pack, by docs/pack-compression.md."""

from __future__ import annotations

import io
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate

import zstandard

from encoding import PackError, require


class Stream:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def is_left(self) -> bool:
        return self.at < len(self.data)

    def take(self, length: int) -> bytes:
        self.at += length
        require(self.at <= len(self.data), "a stream ends early")
        return self.data[self.at - length : self.at]

    def byte(self) -> int:
        return self.take(1)[0]

    def number(self) -> int:
        value = 0
        for shift in range(0, 35, 7):
            byte = self.byte()
            value |= (byte & 127) << shift
            if byte < 128:
                return value & 0xFFFFFFFF
        raise PackError("a number has more than five bytes")

    def stream(self) -> Stream:
        return Stream(self.take(self.number()))

    def planes(self, count: int) -> list[int]:
        return [
            int.from_bytes(parts, "little") for parts in zip(*[self.stream().data for _ in range(count)], strict=True)
        ]


def signed(code: int) -> int:
    return -(code + 1) // 2 if code & 1 else code // 2


def undo_words(source: Stream, counts: list[int], parameters: bytes) -> bytes:
    word, columns, _, ranks, order = parameters
    width = 2 if word < 2 else 4
    mask, top = (1 << 8 * width) - 1, 1 << 8 * width - 1
    distances = source.stream().data or bytes(sum(counts))
    novel = [distances[end - count : end].count(0) for count, end in zip(counts, accumulate(counts), strict=True)]
    tables, records = iter(source.planes(4)), [b""] * sum(novel)
    for _ in range(columns):
        keys = [signed(code) & mask for code in source.planes(width)]
        for _ in range(order):
            keys = [total & mask for total in accumulate(keys)]
        if ranks:
            left, keys = iter(keys), []
            for count in novel if ranks == 2 else [sum(novel)]:
                table = list(accumulate([next(tables) for _ in range(next(tables))]))
                keys += [table[next(left)] & mask for _ in range(count)]
        if word in (1, 3):
            keys = [key ^ (mask if word == 3 and key < top else top) for key in keys]
        records = [record + key.to_bytes(width, "little") for record, key in zip(records, keys, strict=True)]
    fresh = iter(records)
    every: list[bytes] = []
    for distance in distances:
        every.append(every[-distance] if distance else next(fresh))
    return b"".join(every)


@dataclass
class History:
    """Both lists have their newest item first."""

    edges: list[tuple[int, int]] = field(default_factory=list)
    vertices: list[int] = field(default_factory=list)
    next: int = 0
    latest: tuple[int, int] = (0, 0)

    def corner(self, code: int, known: list[int], steps: Stream) -> int:
        if code == 1:
            return next(end for start, end in self.edges[:64] if start == known[1])
        if code == 2:
            return next(start for start, end in self.edges[:64] if end == known[0])
        if code >= 5:
            return self.vertices[:64][code - 5]
        vertex = (self.latest[code - 3] + signed(steps.number())) & 0xFFFFFFFF if code else self.next
        self.vertices = [vertex, *self.vertices[:63]]
        self.next = max(self.next, (vertex + 1) & 0xFFFFFFFF)
        return vertex

    def add(self, a: int, b: int, c: int) -> None:
        for start, end in ((a, b), (b, c), (c, a)):
            if (start, end) in self.edges[:64]:
                self.edges.remove((start, end))
            else:
                self.edges.insert(0, (end, start))
        if len(self.edges) > 256:
            del self.edges[64:]


def undo_triangles(source: Stream, counts: list[int], parameters: bytes) -> bytes:
    edges, corners, steps, indices = source.stream(), source.stream(), source.stream(), []
    for count in counts:
        history = History()
        for code in edges.take(count):
            age, turn = divmod(code - 1, 3) if code else (None, 0)
            known = [] if age is None else list(history.edges[:64][age])
            if known:
                history.latest = (known[1], known[0])
            while len(known) < 3:
                known.append(history.corner(corners.byte(), known, steps))
                history.latest = (known[-1], history.latest[0])
            history.add(*known)
            indices += [known[(corner - turn) % 3] for corner in range(3)]
    return b"".join(index.to_bytes(4, "little")[: parameters[0]] for index in indices)


def undo_bc4(source: Stream, _: list[int], parameters: bytes) -> bytes:
    channels = []
    for _channel in range(parameters[0]):
        steps, spans, selectors = source.stream(), source.stream(), source.stream()
        ends = zip(accumulate(steps.data), spans.data, strict=True)
        channels.append([bytes([first & 255, (first - span) & 255]) + selectors.take(6) for first, span in ends])
    return b"".join(half for block in zip(*channels, strict=True) for half in block)


def undo_bc7(source: Stream, _counts: list[int], _parameters: bytes) -> bytes:
    kinds, others, uppers, *residuals = (source.stream() for _ in range(11))
    blocks, red_before = [], 0
    for kind in kinds.data:
        if kind == 0:
            blocks.append(others.take(16))
            continue
        d = [residual.byte() for residual in residuals]
        r0 = red_before = (red_before + d[0]) & 127
        r1, g0 = r0 + d[1], r0 + d[2]
        g1, b0 = g0 + r1 - r0 + d[3], g0 + d[4]
        ends = [r0, r1, g0, g1, b0, b0 + g1 - g0 + d[5], d[6], d[7]]
        lower = 0x40 | ((kind - 1) & 1) << 63 | sum((end & 127) << 7 + 7 * at for at, end in enumerate(ends))
        blocks.append(lower.to_bytes(8, "little") + uppers.take(8))
    return b"".join(blocks)


@dataclass
class Filter:
    parameter_bytes: int
    element_bytes: Callable[[bytes], int]
    undo: Callable[[Stream, list[int], bytes], bytes]


FILTERS = [
    Filter(0, lambda _: 1, lambda source, _counts, _parameters: source.stream().data),
    Filter(5, lambda parameters: (2 if parameters[0] < 2 else 4) * parameters[1], undo_words),
    Filter(1, lambda parameters: 3 * parameters[0], undo_triangles),
    Filter(1, lambda parameters: 8 * parameters[0], undo_bc4),
    Filter(0, lambda _: 16, undo_bc7),
]


def decompress(chunk: bytes) -> tuple[int, bytes]:
    """Returns the chunk's plain length and its filtered bytes."""
    require(len(chunk) >= 8, "a chunk ends inside its header")
    plain_length, filtered_length = struct.unpack_from("<II", chunk)
    is_modest = plain_length <= min(16 << 20, 1024 * len(chunk)) and filtered_length <= 2 * plain_length + 64
    require(is_modest, "a chunk claims too many bytes")
    reader = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(chunk[8:]), read_across_frames=True)
    filtered = reader.read(filtered_length + 1)
    require(len(filtered) == filtered_length, "a chunk does not hold what it claims")
    return plain_length, filtered


def read_filters(filters: Stream) -> list[tuple[int, bytes]]:
    found = []
    while filters.is_left():
        kind = filters.byte()
        require(kind < len(FILTERS), "a filter is not a known one")
        found.append((kind, filters.take(FILTERS[kind].parameter_bytes)))
    return found


def unfilter(filtered: bytes) -> bytes:
    source = Stream(filtered)
    groups, listed, rest = read_filters(source.stream()), source.stream(), source.stream()
    runs = []
    while listed.is_left():
        runs.append((listed.number(), listed.number(), listed.number()))
    decoded = [
        Stream(FILTERS[kind].undo(source, [count for _, group, count in runs if group == index], parameters))
        for index, (kind, parameters) in enumerate(groups)
    ]
    require(not source.is_left(), "bytes are left over")
    sizes = [FILTERS[kind].element_bytes(parameters) for kind, parameters in groups]
    parts = [rest.take(gap) + decoded[group].take(count * sizes[group]) for gap, group, count in runs]
    return b"".join(parts) + rest.data[rest.at :]


def read_chunk(chunk: bytes) -> bytes:
    try:
        plain_length, filtered = decompress(chunk)
        plain = unfilter(filtered)
    except (zstandard.ZstdError, IndexError, StopIteration, ValueError) as error:
        raise PackError("a chunk cannot be decoded") from error
    require(len(plain) == plain_length, "a chunk has the wrong length")
    return plain
