"""The preloaded library without a recorder, which qemu-user cannot run. See util/heap/log.h."""

import fcntl
import os
import shlex
import struct
import subprocess

from fixture.places import BUILD

LARGEST_PAGE = 65536
FREE, ALLOCATE, CALLER = 0, 1, 4


def varint(stream):
    value = shift = 0
    for byte in stream:
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return value


def events(log):
    """Each as (kind, address, size, caller)."""
    at = LARGEST_PAGE
    while at < len(log):
        size, used = struct.unpack_from("<II", log, at)
        stream, address = iter(log[at + 20 : at + 20 + used]), 0
        for kind in stream:
            _, step = varint(stream), varint(stream)
            address += step >> 1 ^ -(step & 1)
            yield kind, address, *((0, 0) if kind == FREE else (varint(stream), varint(stream)))
        at += size


def test_each_allocation_is_logged_with_its_callers(tmp_path):
    runner = shlex.split(os.environ["MEMPERF_RUNNER"])
    library = str(BUILD / "libmemperf-heap.so")
    env = {"QEMU_SET_ENV": f"LD_PRELOAD={library}"} if runner else {"LD_PRELOAD": library}
    path = tmp_path / "log"
    path.write_bytes(struct.pack("<QII", LARGEST_PAGE, 0, 0))
    with open(path) as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        printed = subprocess.check_output(
            [*runner, BUILD / "tests" / "cross" / "two-paths"],
            env=os.environ | env | {"MEMPERF_HEAP_LOG": str(path)},
            text=True,
        )

    chains, logged = {0: []}, []
    for kind, address, size, caller in events(path.read_bytes()):
        if kind == CALLER:
            chains[caller] = [*chains[size], address]
        elif kind == ALLOCATE and size >= 10000:
            logged.append([address, size, *chains[caller][1:3]])
    assert logged == [[int(word, 0) for word in line.split()] for line in printed.splitlines()]
    assert len(logged) == 20000
