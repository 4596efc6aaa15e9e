"""`script --format`, read back by Python's own parsers."""

import random

import pytest
from fixture.abi import Sample
from fixture.exports import table
from fixture.recording import MEM_SAMPLE, Recording

ORIGIN = {"version": 1, "host": "host", "build_id": None}


@pytest.fixture
def export(memperf, tmp_path):
    def export(recording, form, *arguments):
        recording.write(tmp_path / "perf.data")
        return table(memperf, form, "script", *arguments)

    return export


def test_a_memory_sample(export):
    recording = Recording()
    recording.event("cpu/mem-loads,ldlat=30/P")
    recording.comm("prog")
    recording.mmap("/nowhere/prog", 0x400000, 0x1000)
    recording.sample(ip=0x400123, addr=2**64 - 8, weight=(40, 50, 60), period=7, cpu=2)
    row = ORIGIN | {
        "comm": "prog",
        "tid": 1000,
        "cpu": 2,
        "time": 1000_000_003_000,
        "period": 7,
        "event": "cpu/mem-loads,ldlat=30/P",
        "addr": "0xfffffffffffffff8",
        "data_src": "0x10004100142",
        "data_src_op": "LOAD",
        "data_src_level": "L1 hit",
        "data_src_snoop": "None",
        "data_src_tlb": None,
        "data_src_locked": "No",
        "data_src_blocked": None,
        "weight": 40,
        "ins_lat": 50,
        "retire_lat": 60,
        "ip": "0x400123",
        "sym": None,
        "symoff": None,
        "dso": "/nowhere/prog",
    }
    assert export(recording, "jsonl") == [row]
    assert export(recording, "csv") == [{name: str(value or "") for name, value in row.items()}]


def test_every_row_has_every_column(export):
    recording = Recording()
    recording.event("loads", sample_type=MEM_SAMPLE | Sample.CALLCHAIN)
    clock = recording.event("clock", type=1, config=0)
    recording.sample(ip=0x10, weight=9, callchain=[-512, 0x10, 0x20])
    recording.sample(clock)
    assert export(recording, "jsonl", "-F", "raw:weight,ip,socket", "-F", "sw:misc") == [
        ORIGIN
        | {"misc": None, "weight": 9, "ip": "0x10", "socket": None, "callchain": "0x10;0x20"},
        ORIGIN | {"misc": "U", "weight": None, "ip": None, "socket": None, "callchain": None},
    ]


def named(names):
    recording = Recording()
    recording.event()
    for pid, name in enumerate(names, 1):
        recording.comm(name, pid)
        recording.sample(pid=pid)
    return recording


def test_a_name_is_never_a_formula(export):
    names = ["=1+1", "+x", "-x", "@x", "\t=x", "a=b"]
    assert [row["comm"] for row in export(named(names), "csv")] == [
        *(f"'{name}" for name in names[:-1]),
        "a=b",
    ]
    assert [row["comm"] for row in export(named(names), "jsonl")] == names


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_any_bytes_in_a_name(export, form):
    rng = random.Random(1)
    good = ['"', "\\", ",", "\n", "\r", "\x1b", "\x7f", "a", "é", "€", "😀"]
    pieces = [(piece.encode(), piece) for piece in good]
    pieces += [(bad, "\ufffd" * len(bad)) for bad in (b"\xff", b"\xc0\x80", b"\xed\xa0\x80")]
    pieces += [(b"\xe2\x82.", "\ufffd\ufffd."), (b"\xf4\x90\x80\x80", "\ufffd" * 4)]
    choices = [rng.choices(pieces, k=3) for _ in range(300)]
    recording = named([b"n" + b"".join(raw for raw, _ in choice) for choice in choices])
    assert [row["comm"] for row in export(recording, form)] == [
        "n" + "".join(text for _, text in choice) for choice in choices
    ]
