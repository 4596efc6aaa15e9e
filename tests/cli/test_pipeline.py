"""The timeline, the index and the filters, seen through `script`."""

import random
import struct

import pytest
from fixture.abi import Record, Sample
from fixture.recording import MEM_SAMPLE, PID, Recording

CODE = 0x400000


@pytest.fixture
def recording():
    recording = Recording()
    recording.event()
    return recording


def rows(program, recording, fields, *options, status=0):
    recording.write(program.folder / "perf.data")
    text = program("script", "-i", "perf.data", "-F", fields, *options, status=status)
    return [" ".join(line.split()) for line in text.splitlines()]


def test_mappings_follow_fork_overlap_and_pid_reuse(memperf, recording):
    recording.comm("parent")
    recording.mmap("/a", CODE, 0x3000)
    recording.fork(2000)
    recording.mmap("/b", CODE + 0x1000, 0x1000)
    for offset in (0, 0x1000, 0x2000):
        recording.sample(ip=CODE + offset)
    recording.sample(ip=CODE + 0x1000, pid=2000)
    recording.exit(2000)
    recording.comm("other", pid=3000)
    recording.fork(2000, ppid=3000)
    recording.sample(ip=CODE + 0x1000, pid=2000)
    assert rows(memperf, recording, "comm,ip,dso") == [
        "parent 400000 (/a)",
        "parent 401000 (/b)",
        "parent 402000 (/a)",
        "parent 401000 (/a)",
        "other 401000 ([unknown])",
    ]


def test_time_decides_and_position_breaks_a_tie(memperf, recording):
    recording.sample(ip=CODE, time=300)
    recording.sample(ip=CODE + 1, time=100)
    recording.sample(ip=CODE + 2, time=200)
    recording.mmap("/a", CODE, 0x1000, time=200)
    recording.sample(ip=CODE + 3, time=200)
    assert rows(memperf, recording, "ip,dso") == [
        "400001 ([unknown])",
        "400002 ([unknown])",
        "400003 (/a)",
        "400000 (/a)",
    ]


def test_position_stands_in_for_time(memperf):
    recording = Recording()
    recording.event(sample_type=MEM_SAMPLE & ~Sample.TIME)
    for path in ("/a", "/b"):
        recording.mmap(path, CODE, 0x1000)
        recording.sample(ip=CODE)
    assert rows(memperf, recording, "ip,dso") == ["400000 (/a)", "400000 (/b)"]


def random_history(seed):
    """Processes that fork, exec, rename and remap, with their records shuffled within rounds."""
    rng = random.Random(seed)
    recording = Recording()
    recording.event()
    recording.comm("init")
    threads = [(PID, PID)]
    for number in range(20):
        start = len(recording.records)
        for _ in range(100):
            pid, tid = rng.choice(threads)
            action = rng.random()
            if action < 0.03:
                child = 2000 + len(threads)
                threads.append(rng.choice([(pid, child), (child, child)]))
                recording.fork(*threads[-1], ppid=pid, ptid=tid)
            elif action < 0.06:
                recording.comm(f"name{number}", pid, tid, exec=pid == tid and action < 0.045)
            elif action < 0.35:
                address, size = CODE + 0x1000 * rng.randrange(64), 0x1000 * rng.randint(1, 9)
                recording.mmap(f"/lib{rng.randrange(50)}", address, size, pid=pid)
            else:
                recording.sample(pid=pid, tid=tid, ip=CODE + rng.randrange(0x48000))
        recording.records[start:] = rng.sample(recording.records[start:], 100)
        recording.finish_round()
    return recording


@pytest.mark.parametrize("seed", range(4))
def test_random_histories_resolve_as_in_perf(memperf, perf, seed):
    recording, fields = random_history(seed), "comm,pid,tid,time,ip,dso"
    assert rows(memperf, recording, fields) == rows(perf, recording, fields)


def test_counter_values_become_periods(memperf, perf):
    recording = Recording()
    attributes = {"sample_type": MEM_SAMPLE | Sample.READ, "read_format": 4 | 8}
    leader, member = recording.event("a", **attributes), recording.event("b", **attributes)
    values = [0, 0]
    for i in range(3000):
        values = [values[0] + 100 + i, values[1] + i % 3]
        recording.sample(read=[2, values[0], leader.ids[0], values[1], member.ids[0]])
    found = rows(memperf, recording, "event,period")
    assert found[:3] == ["100 a:", "101 a:", "1 b:"]
    assert found == rows(perf, recording, "event,period")


def numbered_samples(count):
    recording = Recording()
    recording.event()
    recording.comm("prog")
    for number in range(count):
        recording.sample(ip=number)
    return recording


@pytest.mark.parametrize(
    "header",
    [
        struct.pack("<IHH", 0, 0, 0),
        struct.pack("<IHH", Record.SAMPLE, 2, 16),
        struct.pack("<IHH", Record.SAMPLE, 2, 240),
        struct.pack("<IHH", Record.SAMPLE, 2, 0xFFF8),
        struct.pack("<IHH", Record.EXIT, 2, 104),
        struct.pack("<IHH", 71, 0, 80),
        b"\xff" * 8,
    ],
)
def test_only_a_damaged_record_is_skipped(memperf, header):
    recording = numbered_samples(20)
    recording.records[8] = header + recording.records[8][8:]
    assert rows(memperf, recording, "ip", status=3) == [f"{i:x}" for i in range(20) if i != 7]
    assert "80 damaged bytes skipped" in memperf.run("script").stderr


def test_samples_that_look_like_records_do_not_mislead_the_index(memperf):
    """Workers guess where records start. Here most guesses land in a sample's raw data."""
    recording = Recording()
    recording.event(sample_type=MEM_SAMPLE | Sample.RAW)
    recording.sample(ip=0xBAD)
    decoys = bytes(4) + recording.records.pop() * 600
    for number in range(400):
        recording.sample(ip=number, raw=decoys)
    for jobs in (1, 3):
        assert rows(memperf, recording, "ip", "--jobs", jobs) == [f"{i:x}" for i in range(400)]


def test_a_stream_waits_for_side_band_records_of_the_next_round(memperf):
    recording = Recording()
    recording.event(sample_type=MEM_SAMPLE | Sample.RAW)
    for number in range(1, 301):
        recording.mmap(f"/lib{number - 1}", CODE, 0x1000, time=10 * number - 6)
        recording.sample(ip=CODE, time=10 * number + 5, raw=bytes(60000))
        recording.finish_round()
    recording.mmap("/lib300", CODE, 0x1000, time=3004)
    text = memperf("script", "-F", "ip,dso", input=recording.pipe_bytes(), text=False)
    assert text.decode().split()[1::2] == [f"(/lib{number})" for number in range(1, 301)]


@pytest.mark.parametrize(
    ("window", "expected"),
    [
        ("2,3", "2 3"),
        (",1.999999999", "1"),
        (" 4.5 , ", "5"),
        ("1,1 4,4", "1 4"),
        ("50%/1", "1 2"),
        ("0%-10%,75%-100%", "1 4 5"),
    ],
)
def test_time_windows(memperf, recording, window, expected):
    recording.features[21] = recording.words([10**9, 5 * 10**9])
    for second in (5, 1, 3, 2, 4):
        recording.sample(ip=second, time=second * 10**9)
    assert rows(memperf, recording, "ip", "--time", window) == expected.split()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("script --time 3,2", "'3,2' is not a range of time"),
        ("script --time soon", "'soon' is not a range of time"),
        ("script --jobs 0", "'0' is not a number from 1 to 1024"),
        ("script --pid a", "'a' is not a list of numbers"),
        ("script --inptu x", "Did you mean '--input'?"),
        ("script -i", "option '-i' needs a value"),
        ("mem reprot", "Did you mean 'report'?"),
        ("scirpt", "Did you mean 'script'?"),
    ],
)
def test_a_wrong_command_line_is_explained(memperf, recording, arguments, message):
    recording.write(memperf.folder / "perf.data")
    result = memperf.run(*arguments.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_list_may_come_from_a_file_as_an_editor_saves_it(memperf, recording):
    for pid, name in enumerate(["one", "two words", "three"], 1):
        recording.comm(name, pid)
        recording.sample(pid=pid)
    (memperf.folder / "names").write_bytes(b"\xef\xbb\xbfone \r\n\r\n  two words\r\n")
    assert rows(memperf, recording, "comm", "--comms", "file://names") == ["one", "two words"]
