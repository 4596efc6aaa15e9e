"""Cut files, hostile paths, and a system that runs out of things. See Documentation/limits.md."""

import os
import resource
import signal
import subprocess
import time

import pytest
from fixture import containers
from fixture.abi import Feature, Sample, UserRecord
from fixture.commands import READING_COMMANDS, busy_program
from fixture.recording import MEM_SAMPLE, Recording
from fixture.spe import SpeRecording

FAILED, PARTIAL = 1, 3
every_command = pytest.mark.parametrize("command", READING_COMMANDS)


def cap(kind, limit):
    return lambda: resource.setrlimit(kind, (limit, limit))


def start(memperf, *arguments, stdin=subprocess.DEVNULL):
    pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*memperf.command, *arguments], cwd=memperf.folder, **pipes)


def numbered(count, spe=False, **options):
    """The recording, and the bytes that end each sample. Sample N is at the address N + 1."""
    r = SpeRecording(**options) if spe else Recording(**options)
    if spe:
        ends = [r.record(n + 1, va=0x2000) for n in range(count)]
        r.trace(*ends[:2])
        r.trace(*ends[2:], cpu=1)
        return r, ends
    r.event()
    for n in range(count):
        r.sample(ip=n + 1)
    return r, r.records


def read_addresses(memperf, data):
    (memperf.folder / "perf.data").write_bytes(data)
    result = memperf.run("script", "--itrace=M", "-F", "ip")
    return [int(word, 16) for word in result.stdout.split()], result


@pytest.mark.parametrize("spe", [False, True])
@pytest.mark.parametrize("form", ["file", "killed", "pipe", "swapped"])
def test_every_truncation_gives_every_whole_sample(memperf, spe, form):
    r, samples = numbered(4, spe, order=">" if form == "swapped" else "<")
    data = {"killed": containers.killed(r), "pipe": r.pipe_bytes()}.get(form, r.file_bytes())
    ends = [data.index(sample) + len(sample) for sample in samples]
    # Nothing tells a pipe that ends between two records from a whole one.
    between_records = {data.index(record) + len(record) for record in r.records}
    cuts = [*range(ends[1] - 9, min(ends[2] + 9, len(data))), *range(ends[3], len(data), 197)]
    for cut in cuts:
        found, result = read_addresses(memperf, data[:cut])
        assert found == [n + 1 for n, end in enumerate(ends) if end <= cut], cut
        if form != "pipe" or cut not in between_records:
            assert (result.returncode, result.stderr.count("\n")) == (PARTIAL, 1), (cut, result)


def test_compressed_records_that_the_header_hides_are_counted(memperf):
    r, samples = numbered(2)
    r.records[1:] = containers.pack_records(r, samples[1])
    found, result = read_addresses(memperf, r.file_bytes())
    assert (found, result.returncode) == ([1], PARTIAL)


@pytest.mark.parametrize("arrived", [3, 20, 65535 + 4, 70003, 70020])
def test_a_pipe_that_pauses_within_damage(memperf, arrived):
    r, samples = numbered(4)
    r.records = [*samples[:2], b"\xfe" * 70000, *samples[2:]]
    data = r.pipe_bytes()
    pause = data.index(r.records[2]) + arrived
    with start(memperf, "script", "-F", "ip", stdin=subprocess.PIPE) as process:
        process.stdin.write(data[:pause])
        process.stdin.flush()
        time.sleep(0.15)
        text, message = process.communicate(data[pause:], timeout=60)
    assert text.split() == [b"1", b"2", b"3", b"4"]
    assert message == b"memperf: -: 70000 damaged bytes skipped; every whole record was read\n"


def test_a_late_event_s_samples_go_to_no_other(memperf):
    r, _ = numbered(1)
    opening, r.records = r.pipe_bytes(), []
    late = r.event("late")
    r.raw(UserRecord.ATTR, r.attr(late) + r.words(late.ids))
    r.sample(late, ip=7)
    r.sample(ip=2)
    found, result = read_addresses(memperf, opening + b"".join(r.records))
    assert (found, result.returncode) == ([1, 2], PARTIAL) and "left out" in result.stderr


def test_a_file_cut_before_its_records_gives_one_message(memperf):
    r, samples = numbered(1, spe=True)
    data = r.file_bytes()
    for cut in range(0, data.index(samples[0]), 7):
        found, result = read_addresses(memperf, data[:cut])
        assert result.returncode in (FAILED, PARTIAL) and not found, (cut, result)
        assert result.stderr.count("memperf:") == 1, (cut, result)


@pytest.mark.parametrize("command", [c for c in READING_COMMANDS if "--header-only" not in c])
def test_every_command_says_that_its_result_is_partial(memperf, command):
    (memperf.folder / "perf.data").write_bytes(containers.killed(busy_program(200))[:-20])
    result = memperf.run(*command.split())
    assert result.returncode == PARTIAL and result.stdout
    assert result.stderr.count("did not finish") == max(1, command.count("perf.data"))


@every_command
def test_a_failed_write_is_an_error(memperf, command):
    busy_program(200).write(memperf.folder / "perf.data")
    with open("/dev/full", "w") as full:
        result = memperf.run(*command.split(), stdout=full)
    assert result.returncode == FAILED
    assert result.stderr.count("No space left on device") == 1


@every_command
def test_a_closed_pipe_ends_it_quietly(memperf, command):
    busy_program(200).write(memperf.folder / "perf.data")
    reader, writer = os.pipe()
    os.close(reader)
    result = memperf.run(*command.split(), stdout=writer, restore_signals=False)
    os.close(writer)
    assert result.returncode == -signal.SIGPIPE and "pipe" not in result.stderr


def test_a_size_limit_on_a_temporary_file_is_a_message(memperf):
    data, limit = busy_program(200).file_bytes(), cap(resource.RLIMIT_FSIZE, 1000)
    result = memperf.run("script", input=data, text=False, preexec_fn=limit)
    assert result.returncode == FAILED and b"File too large" in result.stderr


def test_an_empty_list_file_is_not_taken_for_no_filter(memperf):
    (memperf.folder / "names").write_text("\n")
    assert "the list is empty" in memperf.run("script", "-S", "file://names").stderr


@pytest.mark.parametrize("command", ["script", "mem report", "c2c report"])
@pytest.mark.parametrize("packed", [False, True])
def test_running_out_of_memory_is_a_message(memperf, command, packed):
    r = busy_program(3000)
    (containers.compressed(r) if packed else r).write(memperf.folder / "perf.data")
    whole, failures = memperf(*command.split()), 0
    for mib in range(8, 72, 4):
        result = memperf.run(*command.split(), preexec_fn=cap(resource.RLIMIT_AS, mib << 20))
        if not result.returncode:
            assert result.stdout == whole
        elif memperf.run("--version", preexec_fn=cap(resource.RLIMIT_AS, mib << 20)).stdout:
            assert result.returncode == FAILED and "memory" in result.stderr, (mib, result.stderr)
            failures += 1
    assert failures


@pytest.mark.parametrize("size", [0, 3 << 20, (3 << 20) + 100])
def test_a_file_that_shrinks_is_a_message(memperf, size):
    r, _ = numbered(1)
    r.records *= 100_000
    path = r.write(memperf.folder / "perf.data")
    with start(memperf, "report", "-D", "--jobs", "2") as process:
        process.stdout.read(1)
        os.truncate(path, size)
        try:
            _, message = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == FAILED and message.count(b"shrank") == 1


@pytest.mark.parametrize(
    "shown",
    [
        "1 / REC->first",
        "REC->first[900000000]",
        "(" * 60000,
        "!" * 60000,
        "1" + "+1" * 30000,
        "1" + "?1:1" * 15000,
    ],
    ids=lambda text: text[:10],
)
def test_a_tracepoint_s_format_cannot_crash_it(memperf, shown):
    r = Recording()
    r.event("a:b", type=2, config=7, sample_type=MEM_SAMPLE | Sample.RAW)
    r.features[Feature.TRACING_DATA] = containers.tracing_data(r, "a", "b", 7, shown=shown)
    r.sample(raw=r.pack("HHII", 7, 0, 0, 0))
    result = memperf.run("script", "-i", r.write(memperf.folder / "x"))
    assert result.returncode == (FAILED if "format" in result.stderr else 0)


@pytest.mark.parametrize("command", ["script -F +srcline,+object", "mem report -T", "c2c report"])
def test_only_regular_files_are_opened(memperf, command):
    """Opening a FIFO, even without blocking, would release the process that waits to write."""
    root, build_id = memperf.folder / "root", bytes(range(20))
    cached = f".debug/.build-id/00/{build_id.hex()[2:]}"
    fifos = ["fifo", "tmp/perf-1000.map", f"{cached}/elf", f"{cached}/debug", "boot/vmlinux"]
    for name in fifos:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        os.link(root / "fifo", root / name) if name != "fifo" else os.mkfifo(root / name)
    (root / "device").symlink_to("/dev/zero")
    (root / "loop").symlink_to("loop")
    r = busy_program(0)
    for n, path in enumerate(["/fifo", "/device", "/tmp", "/loop", "//anon"], 1):
        r.mmap(path, n << 32, 0x1000, prot="rwxp", build_id=build_id if n == 1 else None)
        r.sample(ip=n << 32, addr=n << 32)
    r.sample(ip=0xFFFFFFFF81000010)
    r.features[Feature.BUILD_ID] = containers.build_id_record(r, "/fifo", build_id)
    r.write(memperf.folder / "perf.data")
    with subprocess.Popen(
        ["sh", "-c", "echo; : > root/fifo"], cwd=memperf.folder, stdout=subprocess.PIPE
    ) as writer:
        try:
            writer.stdout.readline()
            assert memperf(*command.split(), "--symfs", root)
            with pytest.raises(subprocess.TimeoutExpired):
                writer.wait(0.1)
        finally:
            writer.kill()
