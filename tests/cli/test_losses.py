"""Every report says what was lost while recording, or to damage."""

import json

import pytest
from fixture import spe
from fixture.abi import Record
from fixture.recording import Recording

AUX_TRUNCATED, AUX_COLLISION = 1, 8
COMMANDS = [
    "report",
    "mem report",
    "mem report --format csv",
    "mem report --format pprof",
    "mem report -i perf.data -i perf.data",
    "script",
    "c2c report",
    "mem summary",
    "mem diff perf.data perf.data",
]


def whole():
    r = Recording()
    r.event()
    for _ in range(3):
        r.sample(addr=0x1000, weight=50)
    return r


def with_lost_samples():
    r = whole()
    r.side_band(Record.LOST_SAMPLES, r.words([23]))
    return r


def with_lossy_trace():
    r = spe.SpeRecording()
    r.trace(r.record(0x400000, va=0x1000, latency=50))
    for flag in (AUX_TRUNCATED, AUX_COLLISION):
        r.side_band(Record.AUX, r.words([0, 0, flag]))
    return r


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("make", "lines"),
    [
        (with_lost_samples, [b"23 samples lost"]),
        (with_lossy_trace, [b"1 trace buffer truncated", b"1 trace buffer with collisions"]),
    ],
)
def test_every_report_tells(memperf, command, make, lines):
    make().write(memperf.folder / "perf.data")
    result = memperf.run(*command.split(), text=False)
    assert result.returncode == 0
    assert all(line in result.stderr for line in lines), result.stderr


def test_a_diff_says_which_side_lost_samples(memperf):
    whole().write(memperf.folder / "before.data")
    with_lost_samples().write(memperf.folder / "after.data")
    assert memperf("mem", "diff", "before.data", "after.data").splitlines()[:3] == [
        "# Before: before.data, 3 samples",
        "# After : after.data, 3 samples",
        "#         23 samples lost while recording",
    ]


def test_the_summary_of_a_cut_file(memperf):
    (memperf.folder / "perf.data").write_bytes(whole().pipe_bytes()[:-20])
    text = memperf.run("mem", "summary").stdout
    assert " - Lost: what was in the damaged part of a recording.\n" in text
    assert json.loads(memperf.run("mem", "summary", "--format=json").stdout)["sampling"]["damaged"]
