"""`mem report -D` and `report -D`, where they differ from perf's."""

import pytest
from fixture.abi import data_src
from fixture.recording import Recording


@pytest.fixture
def recording(tmp_path):
    recording = Recording()
    recording.event()
    recording.comm("prog")
    recording.mmap("/nowhere/prog", 0x400000, 0x1000)
    recording.sample(ip=0x400010, addr=0xA0, weight=5)
    recording.sample(ip=0x400020, addr=0xB0, cpu=1, data_src=data_src("store"))
    recording.sample(ip=0x30, addr=0xC0, pid=2000)
    recording.write(tmp_path / "perf.data")
    return recording


def test_the_first_row_is_like_the_others(memperf, recording):
    assert memperf("mem", "report", "-D") == (
        "# PID, TID, IP, ADDR, LOCAL WEIGHT, DSRC, SYMBOL\n"
        "1000 1000 0x400010 0xa0 5 0x10004100142 /nowhere/prog:???\n"
        "1000 1000 0x400020 0xb0 0 0x10004100144 /nowhere/prog:???\n"
        "2000 2000 0x30 0xc0 0 0x10004100142 ???:???\n"
    )


@pytest.mark.parametrize(
    "options, addresses",
    [
        ("-C 1", "0xb0"),
        ("--pid 2000", "0xc0"),
        ("--tid 1000", "0xa0 0xb0"),
        ("--comms prog", "0xa0 0xb0"),
        ("--dsos prog", "0xa0 0xb0"),
        ("--time 1000.000004,", "0xb0 0xc0"),
        ("-U", ""),
    ],
)
def test_filters(memperf, recording, options, addresses):
    rows = memperf("mem", "report", "-D", *options.split()).splitlines()[1:]
    assert [row.split()[3] for row in rows] == addresses.split()
    lines = memperf("report", "-D", *options.split()).splitlines()
    assert [line.split()[-1] for line in lines if "RECORD_SAMPLE" in line] == addresses.split()


def test_loads_only(memperf, recording):
    rows = memperf("mem", "report", "-D", "-t", "load").splitlines()[1:]
    assert [row.split()[3] for row in rows] == ["0xa0", "0xc0"]
