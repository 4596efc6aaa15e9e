"""Reads a timer-sampled recording without memperf's reader, as a check on what is in the file."""

import struct
from collections import namedtuple

CLASSES = (None, "exact", "next", "unknown", "none")
OP_LOAD, OP_STORE, LOCKED = 1 << 1, 1 << 2, 1 << 25
RECORD_LOST, RECORD_SAMPLE = 2, 9
# The bit in sample_type and the name of each 8-byte field, in the order of the record.
FIELDS = [(16, "id"), (0, "ip"), (1, "task"), (2, "time"), (3, "addr"), (6, "id"), (7, "cpu")]
FIELDS += [(8, "period"), (5, "chain"), (10, "raw"), (15, "source")]

Sample = namedtuple("Sample", "pid tid ip addr precision size operation chain")


def operation_of(source):
    names = ((OP_LOAD, "load"), (OP_STORE, "store"), (LOCKED, "locked"))
    return " ".join(name for bit, name in names if source & bit)


def parse_sample(words, sample_type):
    fields = {"chain": ()}
    for bit, name in FIELDS:
        if sample_type >> bit & 1:
            fields[name], *words = words
            if name == "chain":
                fields[name], words = words[: fields[name]], words[fields[name] :]
    assert not words, "a sample has more in it than its fields"
    return Sample(
        pid=fields["task"] & 0xFFFFFFFF,
        tid=fields["task"] >> 32,
        ip=fields["ip"],
        addr=fields["addr"],
        precision=CLASSES[fields["raw"] >> 32 & 0xFF],
        size=fields["raw"] >> 48,
        operation=operation_of(fields["source"]),
        chain=fields["chain"],
    )


def read_samples(path):
    data = path.read_bytes()
    attrs, _, at, size = struct.unpack_from("<4Q", data, 24)
    (sample_type,) = struct.unpack_from("<Q", data, attrs + 24)
    samples, end = [], at + size
    while at < end:
        kind, _, length = struct.unpack_from("<IHH", data, at)
        assert kind != RECORD_LOST, "samples were lost"
        if kind == RECORD_SAMPLE:
            words = struct.unpack_from(f"<{length // 8 - 1}Q", data, at + 8)
            samples.append(parse_sample(words, sample_type))
        at += length
    return samples
