"""Seeded SPE traces, read by memperf and by perf. They steer clear of what perf gets wrong."""

import random
import re

import pytest
from fixture import spe
from fixture.places import CORPUS, needs_corpus
from fixture.spe import SpeRecording

FIELDS = "comm,pid,tid,cpu,time,period,event,addr,phys_addr,data_src,weight,ip,dso"
COMMON_PARTS = "d0c d49 d40 d4f d84 d4b d4d d81 d89 d87 d44 d4c d4e d82 d85".split()
MIDRS = [0x411F0002 | int(part, 16) << 4 for part in COMMON_PARTS]
MIDRS += [0x4E0F0100, spe.AMPERE_ONE, spe.HIP12, spe.UNLISTED_CPU]
# perf takes a call or return for a SIMD operation, so those are compared on their own.
PLAIN_OPS = [(kind, payload) for kind in (0, 1) for payload in range(256)]
PLAIN_OPS += [(2, payload) for payload in range(8)]
THREADS = [(1000, 1000), (1000, 1001), (2000, 2000)]


def rows(text):
    """Without the padding, and without an order among the samples of one time."""
    return sorted(" ".join(line.split()) for line in text.splitlines())


def assert_same_script(memperf, perf, path, *options, fields=FIELDS):
    command = ["script", "-i", path, "-F", fields, "--ns", *options]
    ours = rows(memperf(*command))
    assert ours and ours == rows(perf(*command))


def with_processes(recording):
    for pid in (1000, 2000):
        recording.comm(f"p{pid}", pid=pid)
        recording.mmap(f"/example/prog{pid}", 0x400000, 0x10000, pid=pid)
    recording.fork(1000, tid=1001)
    return recording


def random_record(rng, recording, op=None, **fields):
    fields = {
        "tid": rng.choice(THREADS)[1],
        "events": rng.getrandbits(26) & rng.getrandbits(26),
        "latency": rng.choice([None, rng.randrange(65536)]),
        "issue": rng.choice([None, 3]),
        "source": rng.randrange(20),
        "previous_target": rng.choice([None, 0x400100]),
    } | fields
    op = op or rng.choice([spe.LOAD, spe.STORE, rng.choice(PLAIN_OPS)])
    if op[0] == 1:
        fields |= {"va": rng.getrandbits(rng.choice([40, 64])), "pa": rng.getrandbits(40)}
        fields["va"] |= rng.choice([0, 0, 0xF << 52])
    elif op[0] == 2:
        fields["target"] = 0x400000 + rng.randrange(0x10000)
    pc = rng.choice([0x400000, 0x400000, 0xFFFF800080000000]) + 4 * rng.randrange(0x100)
    return recording.record(pc, op, **fields)


def random_recording(seed, count=40, **options):
    rng = random.Random(seed)
    recording = with_processes(SpeRecording(**options))
    for _ in range(2):
        for cpu in range(recording.cpus):
            recording.trace(*(random_record(rng, recording) for _ in range(count)), cpu=cpu)
        recording.finish_round()
    return recording


@pytest.mark.parametrize("capability", [0xAA, 1 << 23])
def test_every_cpu_table_on_mixed_cores(memperf, perf, tmp_path, capability):
    recording = random_recording(capability, count=100, midr=MIDRS, capability=capability)
    assert_same_script(memperf, perf, recording.write(tmp_path / "perf.data"), "--itrace=M")


def test_every_operation(memperf, perf, tmp_path):
    rng = random.Random(1)
    recording = with_processes(SpeRecording(midr=spe.UNLISTED_CPU))
    recording.trace(*(random_record(rng, recording, op) for op in PLAIN_OPS))
    assert_same_script(memperf, perf, recording.write(tmp_path / "perf.data"))


@pytest.mark.parametrize("itrace", ["f", "m", "t", "a", "b", "i1i", "i7ifmtabM", "M,b"])
def test_itrace_kinds(memperf, perf, tmp_path, itrace):
    path = random_recording(2).write(tmp_path / "perf.data")
    assert_same_script(memperf, perf, path, f"--itrace={itrace}")


@pytest.mark.parametrize("itrace", ["i1ib", "i1ibl", "i1ibl1"])
def test_branch_flags_and_stacks(memperf, perf, tmp_path, itrace):
    rng = random.Random(3)
    recording = with_processes(SpeRecording())
    # No call, return or indirect branch of the A64 instruction set is conditional.
    payloads = [*range(0, 32, 2), 0x01, 0x19]
    ops = [(2, payload) for payload in payloads] * 6 + [spe.LOAD] * 8
    recording.trace(*(random_record(rng, recording, op) for op in ops))
    fields = "time,event,flags,addr,ip" + ",brstack" * ("l" in itrace)
    path = recording.write(tmp_path / "perf.data")
    assert_same_script(memperf, perf, path, f"--itrace={itrace}", fields=fields)


@pytest.mark.parametrize(
    "options",
    [
        {"version": 1, "midr": spe.AMPERE_ONE},
        {"clock": (21, 83886080, 2**64 - 10**12)},
        {"order": ">"},
    ],
    ids=["first metadata version", "scaled clock", "big-endian container"],
)
def test_other_writers(memperf, perf, tmp_path, options):
    path = random_recording(4, count=10, **options).write(tmp_path / "perf.data")
    if "order" in options:
        native = random_recording(4, count=10).write(tmp_path / "native.data")
        assert rows(memperf("script", "-i", path)) == rows(perf("script", "-i", native))
    else:
        assert_same_script(memperf, perf, path)


@pytest.mark.parametrize("seed", range(3))
def test_switches_and_shuffled_side_band(memperf, perf, tmp_path, seed):
    rng = random.Random(seed)
    recording = with_processes(SpeRecording(cpus=2))
    first, running, traces = len(recording.records), [(0, 0)] * 2, [[], []]
    for step in range(60):
        cpu, thread = step % 2, rng.choice(THREADS)
        recording.switch(*running[cpu], out=True, other=thread, cpu=cpu)
        recording.switch(*thread, other=running[cpu], cpu=cpu)
        running[cpu] = thread
        if step % 7 == 0:
            recording.mmap(f"/example/lib{step}.so", 0x400000, 0x200, pid=thread[0])
            recording.comm(f"name{step}", *thread)
        traces[cpu] += [random_record(rng, recording, tid=None) for _ in range(3)]
    recording.records[first:] = rng.sample(
        recording.records[first:], len(recording.records) - first
    )
    for cpu, trace in enumerate(traces):
        recording.trace(*trace, cpu=cpu)
    assert_same_script(memperf, perf, recording.write(tmp_path / "perf.data"))


def test_timestamps_out_of_order(memperf, perf, tmp_path):
    rng = random.Random(5)
    recording = with_processes(SpeRecording())
    for cpu in range(recording.cpus):
        times = [recording.clock + 1 + rng.randrange(10**6) for _ in range(50)]
        recording.trace(*(random_record(rng, recording, time=time) for time in times), cpu=cpu)
    assert_same_script(memperf, perf, recording.write(tmp_path / "perf.data"))


def test_timeless_threads(memperf, perf, tmp_path):
    rng = random.Random(6)
    recording = with_processes(SpeRecording(timeless=True))
    for index, (_, tid) in enumerate(THREADS):
        records = [random_record(rng, recording, tid=None) for _ in range(30)]
        recording.trace(*records, cpu=-1, tid=tid, index=index)
    path = recording.write(tmp_path / "perf.data")
    command = ["script", "-i", path, "-F", FIELDS.replace("cpu,time,", "")]
    # perf opens each timeless stream with a sample of no record.
    theirs = [row for row in rows(perf(*command)) if not row.endswith(" 0 0 ([unknown]) 0")]
    assert rows(memperf(*command)) == theirs


@needs_corpus
@pytest.mark.parametrize("name", ["quipper-load-branch", "wperf-branch-end", "wperf-branch-ts"])
def test_real_records(memperf, perf, name):
    fields = "tid,cpu,event,addr,data_src,weight,ip"
    assert_same_script(memperf, perf, CORPUS / f"spe-{name}.data", "-f", fields=fields)


@pytest.mark.parametrize("keys", ["mem,snoop,tlb,dso", "simd"])
def test_mem_report(memperf, perf, tmp_path, keys):
    def table(program):
        command = ["mem", "report", "-i", path, "--stdio", "-s", keys]
        return [row for row in rows(program(*command)) if re.match(r"\d|# Samples|# Total w", row)]

    rng = random.Random(7)
    recording = with_processes(SpeRecording(midr=spe.UNLISTED_CPU))
    ops = [spe.LOAD, spe.STORE, (1, 0x04), (1, 0x38), (1, 0x3D)] * 40
    # perf has several rows for values that differ only in what it does not print.
    events = [0x16, 0x31E, 0x80001E, 0x2003E, 0x40016] if "mem" in keys else [0x6]
    recording.trace(*(random_record(rng, recording, op, events=rng.choice(events)) for op in ops))
    path = recording.write(tmp_path / "perf.data")
    assert table(memperf) and table(memperf) == table(perf)


@pytest.mark.parametrize("version", [1, 2])
def test_packet_dump(memperf, perf, tmp_path, version):
    def dump(program):
        lines = program("report", "-D", "-i", path).splitlines()
        return [
            line for line in lines if re.match(r"\.  [0-9a-f]{8}: |\. \.\.\. ARM|  .*  :", line)
        ]

    rng = random.Random(8)
    recording = SpeRecording(midr=[spe.NEOVERSE_N1, spe.HIP12], version=version)
    # perf repeats the line before for a reserved payload of class 0.
    ops = [(0, p) for p in range(256) if p < 8 or p & 9 == 8]
    ops += [(kind, payload) for kind in (1, 2, 3) for payload in range(256)]
    for cpu in range(2):
        packets = [spe.operation(op) for op in ops[cpu::2]]
        for index in range(32):
            packets += [
                spe.address(index % 10, rng.getrandbits(64), extended=index > 20),
                spe.counter(index % 10, rng.getrandbits(16), extended=index > 20),
                spe.event_packet(rng.getrandbits(20) << rng.randrange(16) >> 4, 8),
                spe.data_source(index, 1 << index % 4),
                spe.context(index, 1 + index % 2),
                spe.PAD * index + b"\xff" + bytes([0x20 | index % 3, 0]) + spe.PAD * 8,
                spe.timestamp(rng.getrandbits(64)) + spe.END,
            ]
        recording.trace(*packets, b"\xb0\x20", cpu=cpu)
    path = recording.write(tmp_path / "perf.data")
    assert len(dump(memperf)) > 1000 and dump(memperf) == dump(perf)
