"""Small files made to cost much time or memory, read under caps. See Documentation/limits.md."""

import os
import resource

import pytest
from fixture import containers, spe
from fixture.abi import Feature, Record, Sample, UserRecord, data_src
from fixture.commands import CODE, DATA
from fixture.heap import add_object, add_site
from fixture.recording import MEM_SAMPLE, PID, Recording

CPU_SECONDS, MEMORY = 5, 1 << 30
COMMANDS = ["script -F +object", "mem report", "c2c report", "mem summary"]
# `make test-limits` raises it.
MANY = int(os.environ.get("MEMPERF_MANY", 4000))
HITM = data_src(lvl="l3 hit", snoop="hitm")


def caps():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_FSIZE, (MEMORY // 4, MEMORY // 4))


def run_capped(memperf, command):
    with open(memperf.folder / "out", "w") as out:
        return memperf.run(*command.split(), "--jobs", 2, preexec_fn=caps, stdout=out, timeout=300)


def program(**options):
    r = Recording(**options)
    r.event()
    r.comm("prog")
    r.mmap("/example/prog", CODE, 0x1000)
    return r


def events(count=MANY):
    """In pipe mode, where each is a record."""
    r = Recording(cpus=1)
    event = r.event()
    attr = r.attr(event)
    r.records += [r.encode(UserRecord.ATTR, attr + r.words([2000 + n])) for n in range(count - 1)]
    r.sample(addr=DATA)
    r.records += [
        r.records[-1][:8] + r.words([2000 + n]) + r.records[-1][16:] for n in range(MANY - 1)
    ]
    return r


def one_group():
    r = events()
    r.features[Feature.GROUP_DESC] = containers.counted(r, [r.string("g") + r.pack("II", 0, MANY)])
    for number in range(MANY):
        r.sample(ip=number)
    return r


def cpus(count=65536):
    r = program(cpus=count, nodes=4096)
    for number in range(MANY):
        r.sample(
            cpu=number * 17 % count,
            tid=PID + number % 2,
            addr=DATA + number // 40 * 64,
            data_src=HITM,
        )
    return r


def fork_chain(depth=1024):
    r = program()
    for pid in range(PID + 1, PID + 1 + depth):
        r.fork(pid, ppid=pid - 1)
        r.mmap("//anon", pid << 32, 0x1000, pid=pid, prot="rw-p")
    for number in range(MANY):
        r.sample(pid=pid, ip=CODE, addr=(PID + number % depth << 32) + 0x1000)
    return r


def many_forks_of_many_mappings():
    r = program()
    for pid in range(PID + 1, PID + MANY):
        r.mmap(f"/example/{pid}", pid << 32, 0x1000)
        r.fork(pid)
        r.sample(pid=pid, ip=pid << 32, addr=DATA, data_src=HITM)
    r.features[Feature.BUILD_ID] = b"".join(
        containers.build_id_record(r, f"/example/{pid}", r.pack("Q", pid)) for pid in range(MANY)
    )
    return r


def one_address_remapped():
    r = program()
    for number in range(MANY):
        r.mmap(f"/example/{number % 7}", DATA, 0x1000 * (MANY - number), prot="rw-p")
        r.comm(f"name{number}", exec=True)
        r.sample(addr=DATA + 0x1000 * (number * 7919 % MANY))
    return r


def long_names():
    r = program()
    r.comm("c" * 65000, tid=PID + 1)
    r.mmap("/" + "d" * 65000, DATA, 0x1000)
    r.sample(tid=PID + 1, ip=DATA, addr=DATA)
    # Every row is as wide as the longest name.
    for number in range(MANY // 4):
        r.sample(ip=number, tid=PID + 1)
    return r


def nested_heap_objects():
    r = program()
    r.properties(heap="tracked")
    add_site(r, 1, "f" * 60000, "a.c", 1)
    for number in range(MANY):
        r.sample(addr=DATA + 8 * number)
        add_object(r, 1, DATA, 8 * (MANY - number), born=r.clock)
    return r


def empty_properties():
    r = program()
    r.extension(1, bytes(60000))
    r.records += r.records[-1:] * 900
    r.sample()
    return containers.compressed(r)


def chunks_that_all_overlap():
    r = program()
    for number in range(MANY):
        r.sample(time=1 + number)
        r.sample(time=10**9 - number)
        r.records.append(b"\xff" * 8)
    return r


def trace_streams():
    r = spe.SpeRecording()
    for number in range(MANY):
        r.trace(r.record(CODE, time=number + 1), r.record(CODE, va=DATA), cpu=number)
    return r


def traces_of_damaged_size():
    r = spe.SpeRecording()
    r.trace()
    r.records[-1] = r.records[-1][:8] + r.pack("Q", 1 << 40) + r.records[-1][16:]
    r.records[-1:] = [r.records[-1] + b"\xff" + r.encode(UserRecord.FINISHED_ROUND) * 3] * 100_000
    return r


def plain_records_within_a_compressed_trace():
    r = spe.SpeRecording()
    r.trace(bytes(32 << 20))
    r.records[-1] = r.records[-1][:-8]
    r = containers.compressed(r)
    r.records += [r.encode(UserRecord.FINISHED_ROUND)] * 100_000
    return r


def switches_backwards():
    r = program()
    for number in range(MANY):
        r.switch(time=10**9 - number, cpu=65535 - number % 2)
        r.side_band(Record.CGROUP, r.words([number, 0x41]))
    r.sample()
    return r


def deep_call_chains():
    r = Recording()
    r.event(sample_type=MEM_SAMPLE | Sample.CALLCHAIN)
    for number in range(50):
        r.sample(callchain=range(number << 16, (number << 16) + 8000))
    return r


COSTLY = [
    events,
    one_group,
    cpus,
    fork_chain,
    many_forks_of_many_mappings,
    one_address_remapped,
    long_names,
    nested_heap_objects,
    empty_properties,
    chunks_that_all_overlap,
    trace_streams,
    traces_of_damaged_size,
    plain_records_within_a_compressed_trace,
    switches_backwards,
    deep_call_chains,
]


@pytest.mark.parametrize("make", COSTLY)
def test_within_the_limits_cost_follows_size(memperf, make):
    make().write(memperf.folder / "perf.data", pipe=make in (events, one_group))
    for command in COMMANDS:
        result = run_capped(memperf, command)
        assert result.returncode in (0, 3), (command, result.stderr)


@pytest.mark.parametrize(
    "make, count, message",
    [
        (events, 65536, "more events than the limit of 65535"),
        (cpus, 65537, "65537 CPUs, more than the limit of 65536"),
        (fork_chain, 1025, "forks deeper than the limit of 1024"),
    ],
)
def test_past_a_limit_it_is_refused(memperf, make, count, message):
    make(count).write(memperf.folder / "perf.data", pipe=make is events)
    result = run_capped(memperf, "script")
    assert result.returncode == 1 and message in result.stderr


def test_long_names_are_cut(memperf):
    r = program()
    r.comm("c" * 65000)
    r.mmap("/" + "d" * 65000, CODE, 0x1000)
    r.sample(ip=CODE)
    words = memperf("script", "-F", "comm,ip,dso", "-i", r.write(memperf.folder / "x")).split()
    assert words == ["c" * 255, "400000", f"(/{'d' * 4094})"]


@pytest.mark.skipif("MEMPERF_MANY" not in os.environ, reason="needs 3 GB: make test-limits")
def test_too_many_side_band_records(memperf):
    r = Recording()
    r.event(sample_id_all=0)
    for number in range(1000):
        r.comm(f"{number}")
    r.records = r.records * 1000
    r = containers.compressed(r)
    r.records *= 51
    result = memperf.run("script", "-i", r.write(memperf.folder / "x"), timeout=300)
    assert result.returncode == 1 and "than the limit of 50000000" in result.stderr
