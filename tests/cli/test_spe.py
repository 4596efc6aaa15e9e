"""SPE traces whose right result perf cannot give."""

import random

import pytest
from fixture import spe
from fixture.abi import Record
from fixture.places import CASES
from fixture.spe import SpeRecording

PARTIAL, USAGE = 3, 2
AUX_PARTIAL = 4


def rows(text):
    return [" ".join(line.split()) for line in text.splitlines() if line and line[0] != "#"]


def levels(text):
    """Of each row, what precedes data_src, then its operation, level and snoop."""
    parts = (row.split("|") for row in rows(text))
    return [(part[0].split()[0], *(words[3:].strip() for words in part[1:4])) for part in parts]


def script(memperf, path, fields, *options, **arguments):
    return memperf.run("script", "-i", path, "--itrace=M", "-F", fields, *options, **arguments)


def program(**options):
    recording = SpeRecording(**options)
    recording.comm("prog")
    recording.mmap("/example/prog", 0x1000, 0x1000)
    return recording


def ram_load(offset):
    return (f"7f00000000{offset:02x}", "LOAD", "RAM hit", "None")


@pytest.mark.parametrize(
    "case, expected, messages",
    [
        ("no-data-source", [("7f0000000000", "LOAD", "L3 miss", "N/A"), ram_load(0)], []),
        ("simd-arithmetic", [("0", "N/A", "N/A", "N/A")] * 2 + [ram_load(0)], []),
        ("calls-and-returns", [ram_load(0)], []),
        ("bad-byte", [ram_load(0x40), ram_load(0xC0)], ["1 damaged record"]),
        ("packet-across-buffers", [ram_load(0x40), ram_load(0x80), ram_load(0xC0)], []),
        ("gap-between-buffers", [ram_load(0x40)], ["1 gap in the trace"]),
    ],
)
def test_case(memperf, case, expected, messages):
    result = script(memperf, CASES / f"spe-{case}.data", "addr,data_src")
    assert levels(result.stdout) == expected
    assert all(message in result.stderr for message in messages)
    assert messages or (result.returncode == 0 and "damaged" not in result.stderr)


def test_case_timeless_remap(memperf):
    first, second = rows(script(memperf, CASES / "spe-timeless-remap.data", "ip,dso").stdout)
    assert first.endswith("/prog)") and second.endswith("/later.so)")


def test_case_per_thread_context(memperf):
    result = script(memperf, CASES / "spe-per-thread-context.data", "comm,tid")
    assert rows(result.stdout) == ["p1000 1000"] * 3


def test_no_branch_is_a_memory_sample(memperf, tmp_path):
    recording = program()
    recording.trace(*(recording.record(0x1000, (2, payload)) for payload in range(256)))
    text = memperf("script", "-i", recording.write(tmp_path / "x"), "-F", "event")
    assert rows(text) == ["branch:", "instructions:"] * 256


def test_records_without_timestamps_resolve_by_position(memperf, tmp_path):
    recording = program()
    recording.trace(recording.record(0x1000, time=None))
    recording.mmap("/example/later.so", 0x1000, 0x1000)
    recording.trace(recording.record(0x1004, time=None), recording.record(0x1008))
    path = recording.write(tmp_path / "x")
    expected = ["1000 (/example/prog)", "1004 (/example/later.so)", "1008 (/example/later.so)"]
    assert rows(script(memperf, path, "ip,dso").stdout) == expected
    assert rows(script(memperf, path, "ip,dso", "--time", "1,2").stdout) == expected[:2]


def test_whose_record_it_is(memperf, tmp_path):
    """The context packet, else the thread switched in, else the buffer's."""
    recording = program()
    for tid in (1001, 1002, 1003):
        recording.fork(1000, tid=tid)
    records = [recording.record(tid=None)]
    recording.switch(tid=1001)
    records += [recording.record(tid=None), recording.record(tid=1003), recording.record(tid=None)]
    recording.switch(tid=1001, out=True)
    recording.switch(tid=1002)
    recording.trace(*records, recording.record(tid=None), tid=1000)
    result = script(memperf, recording.write(tmp_path / "x"), "pid,tid")
    assert rows(result.stdout) == [f"1000/{tid}" for tid in (1000, 1001, 1003, 1001, 1002)]


def test_out_of_order_records_see_the_mappings_of_their_time(memperf, tmp_path):
    recording = program()
    early = recording.record(0x1000)
    recording.mmap("/example/later.so", 0x1000, 0x1000)
    recording.trace(recording.record(0x1004), early)
    result = script(memperf, recording.write(tmp_path / "x"), "ip,dso")
    assert rows(result.stdout) == ["1000 (/example/prog)", "1004 (/example/later.so)"]


def test_what_perf_drops_becomes_fields(memperf, tmp_path):
    cases = [
        (spe.LOAD, {"issue": 0, "translation": 7}, "gp no 0 7 N/A RETIRED"),
        ((1, 0x17), {"issue": 65535}, "gp atomic,acquire-release 65535 N/A N/A RETIRED"),
        ((1, 0x0A), {"events": 0x1006}, "gp exclusive N/A N/A N/A RETIRED,L1D-ACCESS,IMPDEF:12"),
        ((1, 0x04), {"events": None}, "simd no N/A N/A N/A N/A"),
        ((1, 0x38), {}, "sve no N/A N/A 256 RETIRED"),
        ((1, 0x20), {}, "memcpy no N/A N/A N/A RETIRED"),
        ((1, 0x25), {}, "memset no N/A N/A N/A RETIRED"),
        ((1, 0x14), {}, "mte no N/A N/A N/A RETIRED"),
        ((1, 0x41), {}, "gcs no N/A N/A N/A RETIRED"),
        ((0, 0x9C), {}, "sme N/A N/A N/A 1024 RETIRED"),
        (spe.CALL, {}, "branch N/A N/A N/A N/A RETIRED"),
        (None, {}, "N/A N/A N/A N/A N/A RETIRED"),
    ]
    recording = program()
    recording.trace(*(recording.record(0x1000, op, **fields) for op, fields, _ in cases))
    path = recording.write(tmp_path / "x")
    keys = "op_class,atomic,issue_lat,xlat_lat,vector_len,spe_events"
    expected = [text for _, _, text in cases]
    assert rows(memperf("script", "-i", path, "--itrace=i", "-F", keys)) == expected
    report = rows(memperf("report", "-i", path, "--itrace=i", "--stdio", "-s", keys))
    assert sorted(report) == sorted(f"8.33% {text}" for text in expected)


def test_older_metadata_and_several_pmus(memperf, tmp_path):
    recording = program(midr=[spe.NEOVERSE_N1, spe.AMPERE_ONE])
    recording.event("arm_spe_1//", type=10, sample_type=spe.SPE_SAMPLE)
    cpus = [
        spe.CPU_MAGIC,
        0,
        3,
        spe.NEOVERSE_N1,
        9,
        256,
        spe.CPU_MAGIC,
        1,
        3,
        spe.AMPERE_ONE,
        10,
        256,
    ]
    recording.records[recording.metadata_index] = recording.metadata([2, 4, 9, 2, *cpus])
    for cpu in range(2):
        recording.trace(recording.record(va=cpu, source=0), cpu=cpu)
    result = script(memperf, recording.write(tmp_path / "x"), "addr,data_src")
    assert [row[2] for row in levels(result.stdout)] == ["L1 hit", "L2 hit"]


@pytest.mark.parametrize(
    "words",
    [
        [],
        [2, 4, 9],
        [2, 0, 9, 1],
        [2, -1, 9, 1],
        [2, 4, 9, -1],
        [2, 4, 9, 1, 0, 0, 0],
        [2, 4, 9, 1, spe.CPU_MAGIC, 0, -2],
        [2, 4, 9, 2, spe.CPU_MAGIC, 0, 1, 0],
    ],
)
def test_damaged_metadata(memperf, tmp_path, words):
    recording = program()
    recording.records[recording.metadata_index] = recording.metadata(words)
    recording.trace(recording.record())
    result = script(memperf, recording.write(tmp_path / "x"), "ip")
    assert result.returncode == 1
    assert "SPE metadata is damaged" in result.stderr and str(tmp_path) in result.stderr


@pytest.mark.parametrize(
    "itrace, reason",
    [("Mg", "'g' means nothing"), ("i100us", "in records"), ("i5", "in records"), ("l", "no kind")],
)
def test_itrace_refusals(memperf, itrace, reason):
    result = memperf.run("script", "-i", CASES / "spe-bad-byte.data", f"--itrace={itrace}")
    assert result.returncode == USAGE and reason in result.stderr


def test_alignment_and_extended_packets(memperf, tmp_path):
    recording = program()
    unknown = spe.address(10, 1) + spe.counter(8, 1)
    recording.trace(
        spe.address(spe.PC, 0x1000, extended=True),
        b"\x23\x00\xff\xff\xff\xff",  # from offset 10 to 16
        spe.operation(spe.LOAD) + spe.counter(spe.TOTAL, 77, extended=True) + unknown + spe.END,
    )
    result = script(memperf, recording.write(tmp_path / "x"), "weight,ip")
    assert (rows(result.stdout), result.returncode) == (["77 1000"], 0)


def test_whole_records_after_a_gap_are_kept(memperf, tmp_path):
    recording = program()
    records = [recording.record(0x1000 + n, va=0x0101B0) for n in range(5)]
    recording.trace(records[0])
    recording.trace(records[1], gap=4096)
    recording.trace(records[2][22:], records[3], records[4], gap=4096)
    result = script(memperf, recording.write(tmp_path / "x"), "ip")
    assert rows(result.stdout) == ["1000", "1001", "1003", "1004"]
    assert "2 gaps" in result.stderr


@pytest.mark.parametrize("cpu", [1, -1])
@pytest.mark.parametrize("one_buffer", [False, True])
def test_a_record_that_the_hardware_cut_spoils_no_other(memperf, tmp_path, cpu, one_buffer):
    recording = program()
    records = [recording.record(0x1000 + n, va=0x0101B0) for n in range(4)]
    before, after = records[0] + records[1][:22], records[2] + records[3]
    recording.side_band(Record.AUX, recording.words([0, len(before), AUX_PARTIAL]), cpu=1)
    for buffer in [before + after] if one_buffer else [before, after]:
        recording.trace(buffer, cpu=cpu, tid=1000, pad=False)
    result = script(memperf, recording.write(tmp_path / "x"), "ip")
    assert rows(result.stdout) == ["1000", "1002", "1003"]
    assert "1 damaged record" in result.stderr


def test_perfs_padding_is_not_part_of_the_stream(memperf, tmp_path):
    recording = program()
    record = recording.record(0x1234)
    recording.trace(record[:3])
    recording.trace(record[3:], gap=-5)
    result = script(memperf, recording.write(tmp_path / "x"), "ip")
    assert (rows(result.stdout), result.returncode) == (["1234"], 0)


@pytest.mark.parametrize("pipe", [False, True])
def test_partial_last_buffer(memperf, tmp_path, pipe):
    recording = program()
    records = [recording.record(0x1000 + n) for n in range(3)]
    recording.trace(*records)
    data = recording.pipe_bytes() if pipe else recording.file_bytes()
    (tmp_path / "x").write_bytes(data[: data.index(records[2]) + 12])
    result = script(memperf, "x", "ip")
    assert (rows(result.stdout), result.returncode) == (["1000", "1001"], PARTIAL)


def test_cuts_pipes_and_jobs_change_nothing(memperf, tmp_path):
    """The stream is long enough for several segments, and for several reads of a pipe."""

    def read(largest, jobs, pipe=False):
        recording, at = program(), 0
        while at < len(stream):
            size = 8 * rng.randint(largest // 2, largest)
            recording.trace(stream[at : at + size])
            recording.finish_round()
            at += size
        command = ["script", "--itrace=i97iM", "-F", "time,addr,ip,dso", "--ns", "--jobs", jobs]
        if pipe:
            return memperf(*command, "-i", "-", input=recording.pipe_bytes(), text=False).decode()
        return memperf(*command, "-i", recording.write(tmp_path / "x"))

    rng, count = random.Random(1), 150_000
    bodies = [
        spe.record(0x1000 + n, tid=1000, va=rng.getrandbits(48), source=n % 2 or None)[:-1]
        for n in range(500)
    ]
    stream = b"".join(rng.choice(bodies) + spe.timestamp(2 * 10**12 + n) for n in range(count))
    whole = read(len(stream), 1)
    assert whole.count("/example/prog") == 2 * (count // 97)
    assert whole == read(len(stream), 3) == read(200, 2) == read(5000, 2, pipe=True)


def test_breakdown_columns(memperf):
    """perf crashes on these."""
    command = ["mem", "report", "--itrace=M", "-F", "op,cache,mem,sample", "-s", "dso"]
    text = memperf(*command, "-i", CASES / "spe-no-data-source.data")
    assert ["#", "Load", "L3", "Other", "RAM", "Other"] in [
        r.split()[:6] for r in text.splitlines()
    ]
    assert rows(text) == ["100.0% 50.0% 50.0% 50.0% 50.0% 2 prog"]
