"""What the fake PMUs produce must come back from the file, in memperf and in perf."""

import resource
import struct

import pytest
from fixture import spe

from record.machine import KERNEL, NOT_MEMORY, STORE, Machine, samples

COLLISION = 8
MIXED = [
    samples(address=1, weight=10),
    samples(address=2, weight=200, cpu=1),
    samples(address=3, weight=200, mode=KERNEL),
    samples(address=4, weight=0, op=STORE),
    samples(address=5, weight=0, op=NOT_MEMORY),
]


def addresses(reader, *arguments, **options):
    return [int(word, 16) for word in reader("script", "-F", "addr", *arguments, **options).split()]


def size_limit(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.parametrize(
    "options, kept",
    [
        ("", [1, 2, 3, 4, 5]),
        ("-t load", [1, 2, 3]),
        ("-t store", [4]),
        ("-U", [1, 2, 4, 5]),
        ("-K", [3]),
        ("--ldlat 200", [2, 3, 4]),
        ("--ldlat 200 -t load -U -a", [2]),
    ],
)
def test_the_recorder_filters_where_ibs_cannot(options, kept, tmp_path, perf):
    result = Machine("amd-zen3", tmp_path).run(f"mem record -N {options} true", *MIXED)
    assert f"({len(kept)} samples)" in result.stderr
    assert addresses(perf) == kept


def test_power_filters_loads_by_weight(tmp_path, perf):
    feed = [*MIXED[:2], samples(address=4, weight=1, op=STORE, event=1)]
    Machine("power10", tmp_path).run("mem record -N --ldlat 100 true", *feed)
    assert addresses(perf) == [2, 4]


@pytest.mark.parametrize("options", ["", "-z", "-o -", "-z -o -", "--per-thread", "-a"])
def test_samples_survive_the_rings_wrapping(options, tmp_path, perf, memperf):
    feed = [samples(40, cpu=n % 2, event=1 + n % 2, address=40 * n) for n in range(30)]
    result = Machine("intel-sapphire-rapids", tmp_path).run(
        f"mem record -N -m 4K {options} true", *feed, options={"text": False}
    )
    source = ["-i", "-" if "-o" in options else "perf.data"]
    for reader in perf, memperf:
        assert addresses(reader, *source, input=result.stdout, text=False) == [*range(1200)]


def test_losses_are_counted_even_at_the_end(tmp_path, perf):
    machine = Machine("amd-zen5", tmp_path)
    result = machine.run("mem record -N -m 1 true", "lost 0 0 7", samples(5000))
    lost = 7 + 5000 - len(addresses(perf))
    assert lost > 7 and f"{lost} records were lost" in result.stderr
    reported = perf("script", "-F", "tid", "--show-lost-events").split("lost ")[1:]
    assert sum(int(part.split()[0]) for part in reported) == lost


def write_trace(path, first, count):
    records = (spe.record(0x401000, tid=7, va=n, time=n) for n in range(first, first + count))
    path.write_bytes(b"".join(record.ljust(64, spe.PAD) for record in records))
    return path


@pytest.mark.parametrize("options", ["", "-a", "-z", "-o -"])
@pytest.mark.parametrize("name", ["arm-neoverse-v2", "arm-big-little"])
def test_spe_across_wrap_around_and_truncation(name, options, tmp_path, perf, memperf):
    feed = [
        f"trace 0 0 0 {write_trace(tmp_path / 'a', 1, 1000)}",
        f"trace 1 0 {COLLISION} {write_trace(tmp_path / 'b', 1001, 2)}",
    ]
    result = Machine(name, tmp_path).run(
        f"mem record -N -m ,8K {options} true", *feed, options={"text": False}
    )
    assert b"7 of 10 trace buffers were truncated" in result.stderr
    assert b"1 of 10 trace buffers had samples that collided" in result.stderr
    source = ["--itrace=M", "-i", "-" if "-o" in options else "perf.data"]
    for reader in perf, memperf:
        assert addresses(reader, *source, input=result.stdout, text=False) == [*range(1, 1003)]


def test_spe_metadata_gives_each_cpu_its_own_pmu(tmp_path):
    Machine("arm-big-little", tmp_path).run("mem record -N true")
    words = [2, 4, 10, 2]
    for cpu, midr, pmu in (0, 0x410FD871, 10), (1, 0x410FD851, 11):
        words += [0x1010101010101010, cpu, 4, midr, pmu, 1024, 0x608EA]
    assert struct.pack("II18Q", 4, 0, *words) in (tmp_path / "perf.data").read_bytes()


@pytest.mark.parametrize("limit", [40_000, 100_003])
def test_a_size_limit_leaves_a_whole_file(limit, tmp_path, perf, memperf):
    feed = [samples(500, address=500 * n) for n in range(20)]
    machine = Machine("amd-zen5", tmp_path)
    result = machine.run("mem record true", *feed, status=1, options=size_limit(limit))
    assert "cannot write perf.data: File too large" in result.stderr
    found = addresses(perf)
    assert found == addresses(memperf) == [*range(len(found))]
    assert len(found) > (limit - 5000) / 80
    assert "# arch : x86_64" in perf("report", "--header-only")


def test_a_size_limit_cuts_a_trace_to_fit(tmp_path, perf, memperf):
    feed = f"trace 0 0 0 {write_trace(tmp_path / 'a', 1, 3000)}"
    machine = Machine("arm-neoverse-v2", tmp_path)
    machine.run("mem record true", feed, status=1, options=size_limit(100_000))
    for reader in perf, memperf:
        # memperf exits with 3 if the cut falls within one of the trace's records.
        found = [
            int(n, 16) for n in reader.run("script", "-F", "addr", "--itrace=M").stdout.split()
        ]
        assert len(found) > 1400 and found == [*range(1, len(found) + 1)]


def test_max_size_ends_the_recording(tmp_path, perf):
    feed = [samples(100, address=100 * n) for n in range(20)]
    result = Machine("amd-zen5", tmp_path).run(
        "mem record -N --max-size 20K sleep 60", *feed, status=128 + 15
    )
    assert "--max-size" in result.stderr
    assert addresses(perf) == [*range(300)]


def test_whole_cpus_describe_the_kernel_and_running_tasks(tmp_path, perf):
    machine = Machine("power10", tmp_path)
    machine.write("proc/4242/status", "PPid:\t1")
    machine.write("proc/4242/task/4242/comm", "server")
    machine.write("proc/4242/task/4242/maps", "400000-402000 r-xp 00000000 08:01 77   /opt/a b")
    machine.run("mem record -N -a true", samples())
    shown = perf("script", "-F", "comm,ip,dso", "--show-mmap-events")
    assert (
        "[0xffffffff81000000(0x3f000000) @ 0xffffffff81000000]: x [kernel.kallsyms]_text" in shown
    )
    assert "[0xffffffffc0000000(0x1000) @ 0]: x [xfs]" in shown
    assert shown.splitlines()[-1].split(None, 2) == ["server", "401000", "(/opt/a b)"]
