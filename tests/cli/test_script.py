"""`script`: its lines, fields and options, on recordings that each test shows."""

import json
import os
import subprocess

import pytest
from fixture import spe
from fixture.abi import Feature, Record, Sample, data_src
from fixture.places import CASES
from fixture.recording import MEM_SAMPLE, Recording, c_string

SECOND = 10**9
START = 1000 * SECOND


def started(**event):
    recording = Recording()
    recording.event("loads", **event)
    recording.comm("prog")
    recording.mmap("/nowhere/prog", 0x400000, 0x1000)
    return recording


@pytest.fixture
def script(memperf, tmp_path):
    """The output for a recording, or for the name of one of the cases."""

    def script(recording, *arguments, **options):
        if isinstance(recording, str):
            path = CASES / f"{recording}.data"
        else:
            path = recording.write(tmp_path / "perf.data")
        return memperf("script", "-f", "-i", path, *arguments, **options)

    return script


def words(output):
    return [" ".join(line.split()) for line in output.splitlines()]


def test_default_line_of_a_memory_sample(script):
    recording = started()
    recording.sample(ip=0x400123, addr=0x7F00, weight=(40, 50, 60), period=7, cpu=2)
    assert script(recording) == (
        "            prog    1000 [002]  1000.000003:          7 loads:             7f00"
        + "     10004100142 |OP LOAD|LVL L1 hit|SNP None|TLB N/A|LCK No|BLK  N/A".ljust(99)
        + "              40              50              60"
        + "           400123 [unknown] (/nowhere/prog)\n"
    )


def test_data_src_has_one_width(script):
    recording = started()
    recording.sample(data_src=0)
    recording.sample(data_src=data_src(lvl="rem_cce2 hit", tlb="l1 l2 walker miss", blk="data"))
    recording.sample(data_src=2**64 - 1)
    assert [len(line) for line in script(recording, "-F", "data_src").splitlines()] == [99] * 3


def test_lines_are_in_time_order_and_ties_in_file_order(script):
    recording = started()
    for period, time in [(1, 9), (2, 5), (3, 9), (4, 5), (5, 7)]:
        recording.sample(period=period, time=START + SECOND + time)
    assert script(recording, "-F", "period").split() == ["2", "4", "5", "1", "3"]


@pytest.mark.parametrize(
    "options, times",
    [
        ([], ["1001.000001:", "1001.000004:", "1003.000004:"]),
        (["--ns"], ["1001.000001999:", "1001.000004999:", "1003.000004999:"]),
        (["--reltime"], ["0.000000:", "0.000003:", "2.000003:"]),
        (["--deltatime"], ["0.000000:", "0.000003:", "2.000000:"]),
    ],
)
def test_times(script, options, times):
    recording = started()
    for time in (SECOND + 1999, SECOND + 4999, 3 * SECOND + 4999):
        recording.sample(time=START + time)
    assert script(recording, "-F", "time", *options).split() == times


def test_time_of_day(script):
    recording = started()
    recording.features[Feature.CLOCK_DATA] = recording.pack("IIQQ", 1, 1, 86400 * SECOND, START)
    recording.sample(time=START + 61 * SECOND + 5000)
    assert script(recording, "-F", "tod", env={"TZ": "UTC"}) == "1970-01-02 00:01:01.000005 \n"


def test_cgroup(script):
    recording = started(sample_type=MEM_SAMPLE | Sample.CGROUP)
    recording.side_band(Record.CGROUP, recording.pack("Q", 7) + c_string("/jobs/a"))
    recording.sample(cgroup=7)
    recording.sample(cgroup=8)
    assert script(recording, "-F", "cgroup") == " /jobs/a\n unknown\n"


def test_fields_are_added_removed_and_chosen_by_type(script):
    recording = started()
    clock = recording.event("clock", type=1, config=0)
    recording.sample(tid=1001, period=5)
    recording.sample(clock, period=6)
    assert words(script(recording, "-F", "period", "-F", "sw:+event")) == ["5", "6 clock:"]
    assert words(script(recording, "-F", "raw:pid,tid", "-F", "sw:")) == ["1000/1001"]
    assert words(script(recording, "-F", "raw:", "-F", "sw:-ip,-time,-cpu,+misc")) == [
        "prog 1000 U 6 clock:"
    ]


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ("-F wieght", 2, "weight"),
        ("-F insn", 2, "does not have perf's field 'insn'"),
        ("-F dso_from", 2, "a key for branches"),
        ("-F +pid,tid", 2, "every field has a + or a -"),
        ("-F ,", 2, "the list is empty"),
        ("-F raw:trace", 2, "'trace' is not a field of raw events"),
        ("-F soft:pid", 2, "not 'soft'"),
        ("-F ip,symoff", 2, "needs the field 'sym'"),
        ("-F srcline", 2, "needs the field 'ip'"),
        ("-F +phys_addr", 1, "the samples of 'loads' do not have the field 'phys_addr'"),
        ("-F tod", 1, "-k CLOCK"),
        ("--reltime --deltatime", 2, "exclude each other"),
        ("--format csv --show-task-events", 2, "only for --format text"),
        ("--format xml", 2, "not text, csv, jsonl or pprof"),
        ("--stitch-lbr", 2, "does not have perf's option '--stitch-lbr'"),
    ],
)
def test_refusals(memperf, tmp_path, arguments, status, message):
    started().write(tmp_path / "perf.data")
    result = memperf.run("script", *arguments.split())
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr


def test_call_chain(script):
    recording = started(sample_type=MEM_SAMPLE | Sample.CALLCHAIN)
    recording.sample(ip=0x400010, callchain=[-512, 0x400010, 0x400020, 0x30])
    frames = [
        "\t          400010 (/nowhere/prog)\n",
        "\t          400020 (/nowhere/prog)\n",
        "\t              30 ([unknown])\n",
    ]
    fields = ["-F", "comm,ip,dso"]
    assert script(recording, *fields) == "prog \n" + "".join(frames) + "\n"
    assert script(recording, *fields, "--max-stack", 1) == f"prog \n{frames[0]}\n"
    assert words(script(recording, *fields, "-G")) == ["prog 400010 (/nowhere/prog)"]


def test_fields_of_the_table(script):
    recording = spe.SpeRecording()
    recording.trace(
        recording.record(0x1000, spe.ATOMIC_LOAD, issue=12), recording.record(0x1004, spe.LOAD)
    )
    first, second = words(script(recording, "--itrace=M", "-F", "ip,issue_lat,atomic"))
    assert first == "12 atomic 1000"
    assert second.startswith("N/A ")


def test_a_field_of_the_table_does_not_depend_on_the_others(script):
    recording = started()
    recording.mmap("/nowhere/data", 0x7000, 0x1000, prot="rw-p")
    recording.sample(ip=0x400123, addr=0x7F00, weight=9, cpu=1)
    names = (
        "symbol symbol_daddr dso_daddr dcacheline mem tgid socket type object object_kind".split()
    )
    together = json.loads(script(recording, "--format=jsonl", "-F", "+" + ",+".join(names)))
    assert together["dso_daddr"] == "data"
    for name in names:
        assert json.loads(script(recording, "--format=jsonl", "-F", name))[name] == together[name]


def test_timer_samples_have_no_weight(script):
    recording = Recording()
    recording.event("cpu-clock", type=1, config=0, sample_type=MEM_SAMPLE | Sample.RAW)
    recording.properties(sampler="timer")
    recording.sample(addr=0x7F00, raw=b"\1\0\x08\0")
    assert words(script(recording, "-F", "addr,weight")) == ["7f00 N/A"]
    assert {"7f00", "exact"} <= set(script(recording).split())


def test_names_stay_text(script):
    assert words(script("odd-names", "-F", "comm")) == [
        'a,b "q"',
        "x\\x1b[31mRED",
        "l1\\nl2",
        "é\\t%s%n",
    ]
    shown = script("odd-names", "--show-task-events", "--show-mmap-events")
    assert "PERF_RECORD_COMM: l1\\nl2:3000/3000\n" in shown
    assert "\x1b" not in shown


def memory_samples(script, case, fields):
    return words(script(case, "--itrace=M", "-F", fields))


def test_spe_load_without_a_data_source(script):
    assert "|LVL L3 miss|" in memory_samples(script, "spe-no-data-source", "data_src")[0]


def test_spe_simd_arithmetic(script):
    lines = memory_samples(script, "spe-simd-arithmetic", "data_src")
    assert sum("|OP N/A|LVL N/A|SNP N/A|" in line for line in lines) == 2


def test_spe_calls_and_returns(script):
    assert memory_samples(script, "spe-calls-and-returns", "addr") == ["7f0000000000"]
    assert words(script("spe-calls-and-returns", "--itrace=b", "-F", "flags,ip")) == [
        "call aaaa00001177",
        "return aaaa000011c0",
    ]


@pytest.mark.parametrize(
    "case, count",
    [("spe-bad-byte", 2), ("spe-gap-between-buffers", 1), ("spe-per-thread-context", 3)],
)
def test_spe_samples_that_remain(script, case, count):
    assert memory_samples(script, case, "tid") == ["1000"] * count


def test_spe_packet_across_buffers(script):
    lines = memory_samples(script, "spe-packet-across-buffers", "addr,data_src")
    assert [line.split()[0][-2:] for line in lines] == ["40", "80", "c0"]
    assert all("|LVL RAM hit|" in line for line in lines)


def test_spe_timeless_remap(script):
    lines = memory_samples(script, "spe-timeless-remap", "ip,dso")
    assert [line.split("/")[-1] for line in lines] == ["prog)", "later.so)"]


@pytest.fixture
def long_recording(tmp_path):
    recording = started()
    recording.sample()
    recording.records += recording.records[-1:] * 50_000
    return recording.write(tmp_path / "perf.data")


@pytest.mark.parametrize("command", ["script", "mem report -D", "report -D"])
def test_a_failed_write_is_an_error(memperf, long_recording, command):
    with open("/dev/full", "w") as full:
        result = memperf.run(*command.split(), "-i", long_recording, stdout=full)
    assert result.returncode == 1
    assert "No space left" in result.stderr


def test_a_closed_pipe_ends_it_quietly(memperf, long_recording):
    reading, writing = os.pipe()
    with subprocess.Popen(["head", "-n", "1"], stdin=reading, stdout=subprocess.PIPE) as head:
        os.close(reading)
        result = memperf.run("script", "-i", long_recording, stdout=writing)
        os.close(writing)
        assert b"prog" in head.stdout.read()
    assert (result.returncode, result.stderr) == (-13, "")
