"""The recorder's AUX code against the real perf core. modules/fake-spe.c is the PMU."""

import re

import pytest

from vm.guest import AS_USER, as_user_with

MEMPERF = "env MEMPERF_ARCH=aarch64 PERF_CPUID=0x00000000410fd4f0 memperf"
FEED = "feed /dev/arm_spe_0"
SMALL_AREA = "-m 64,4"

# Who records, what, and at which perf_event_paranoid. At 2 a user gets no context packets.
WAYS = {
    "root": ("", "", 2),
    "root-all-cpus": ("", "-a", 2),
    "root-per-thread": ("", "--per-thread", 2),
    "user": (AS_USER, "", 2),
    "user-all-cpus": (AS_USER, "-a", 0),
    "user-per-thread": (AS_USER, "--per-thread", 2),
    "perfmon-all-cpus": (as_user_with("perfmon"), "-a", 2),
}
every_way = pytest.mark.parametrize("way", WAYS)
inheriting_ways = pytest.mark.parametrize("way", [way for way in WAYS if "thread" not in way])


@pytest.fixture(autouse=True)
def spe(guest):
    with guest.changed("insmod /fake-spe.ko", "rmmod fake-spe"):
        yield


def record(guest, steps, options="", way="root"):
    who, target, paranoid = WAYS[way]
    line = f"{who} {MEMPERF} mem record {target} {options} -- {FEED} {steps}"
    return guest(line, paranoid=paranoid)


def fed(output, keep=lambda weight, is_store: True):
    """(tid, address, weight, symbol) of each access."""
    rows = [[int(word) for word in line.split()] for line in output.stdout.splitlines()]
    return [
        (tid, address, weight & 0xFFFF, "offer")
        for tid, _, address, weight, source in rows
        if keep(weight & 0xFFFF, bool(source & 4))
    ]


def read(reader):
    text = reader("script", "-i", "perf.data", "--itrace=M", "-F", "tid,addr,weight,ip,sym")
    rows = [line.split() for line in text.splitlines()]
    return [(int(row[0]), int(row[1], 16), int(row[-3]), row[-1]) for row in rows]


@pytest.fixture
def comes_back(memperf, perf):
    def comes_back(accesses, way="root"):
        assert accesses
        assert read(memperf) == accesses
        # Without context packets perf guesses the thread, and gets a child's wrong.
        known = slice(way == "user", None)
        assert sorted(row[known] for row in read(perf)) == [row[known] for row in accesses]

    return comes_back


@every_way
def test_records_of_both_cpus(guest, comes_back, way):
    output = record(guest, "100 cpu1 100 cpu0 100", way=way)
    assert "truncated" not in output.stderr
    comes_back(fed(output), way)


@every_way
def test_wrap_around(guest, comes_back, way):
    """Each CPU's 16K area is filled about six times."""
    comes_back(fed(record(guest, "2000 cpu1 2000", SMALL_AREA, way)), way)


@every_way
def test_the_event_is_enabled_again_after_truncation(guest, memperf, comes_back, way):
    output = record(guest, "10 flood 10 flood 10 cpu1 10 flood 10", SMALL_AREA, way)
    assert "trace buffers were truncated" in output.stderr
    report = memperf.run("mem", "report", "-i", "perf.data")
    assert "truncated" in report.stdout + report.stderr
    comes_back(fed(output), way)


@inheriting_ways
def test_children_across_truncation(guest, comes_back, way):
    output = record(guest, "50 fork 50 flood 50 cpu1 fork 50 flood 50", SMALL_AREA, way)
    assert len({tid for tid, *_ in fed(output)}) == 3
    comes_back(fed(output), way)


def test_truncation_at_the_very_end(guest, comes_back):
    comes_back(fed(record(guest, "10 flood", SMALL_AREA)))


@pytest.mark.parametrize("way", ["root", "root-all-cpus"])
def test_the_smallest_rings(guest, comes_back, way):
    comes_back(fed(record(guest, "10 flood 500", "-m 1,2", way)))


def test_a_truncation_whose_own_record_is_lost(guest, memperf):
    """While the recorder is stopped, other programs' mappings fill the ring."""
    job = f"kill -STOP $PPID; for i in $(seq 30); do /bin/true; done; exec {FEED} flood 10"
    output = guest(f"{MEMPERF} mem record -a -m 1,4 -- taskset 1 sh -c '{job}'")
    assert "records were lost" in output.stderr and "truncated" not in output.stderr
    assert [row[:3] for row in read(memperf)] == [row[:3] for row in fed(output)]


@pytest.mark.parametrize("way", ["root", "user"])
def test_a_cut_record_is_not_joined_to_the_next(guest, memperf, way):
    output = record(guest, "10 cut 10 cut 10", way=way)
    assert read(memperf) == fed(output)


def test_collisions_are_counted(guest, comes_back):
    output = record(guest, "10 collide 10")
    assert re.search(r"1 of \d+ trace buffers had samples that collided", output.stderr)
    comes_back(fed(output))


def test_type_and_latency_reach_the_driver(guest, comes_back):
    output = record(guest, "400", "-t load --ldlat 100")
    comes_back(fed(output, lambda weight, is_store: weight >= 100 and not is_store))


@pytest.mark.parametrize("options", ["-z", "-D 200", "-D 200 -a", "-C 0-1"])
def test_other_options(guest, comes_back, options):
    comes_back(fed(record(guest, "300 cpu1 300", f"{SMALL_AREA} {options}")))


def test_one_cpu(guest, comes_back):
    comes_back(fed(record(guest, "cpu1 100", "-C 1")))


def test_a_pipe(guest, memperf, perf):
    line = f"{MEMPERF} mem record {SMALL_AREA} -o - -- sh -c '{FEED} 900 cpu1 900 >fed'"
    output = guest(f"{line} | cat >perf.data; cat fed")
    assert read(memperf) == fed(output)
    # In a stream, perf gives up on a CPU's trace the first time that it has caught up with it.
    assert set() < set(read(perf)) <= set(fed(output))


@pytest.mark.parametrize("who", ["", AS_USER], ids=["root", "user"])
def test_attaching(guest, comes_back, who):
    running = "until grep -q feed /proc/$!/comm; do sleep 0.1; done"
    attach = f"{who} {MEMPERF} mem record {SMALL_AREA} --pid $!"
    comes_back(fed(guest(f"{who} {FEED} 600 cpu1 600 & {running}; {attach}")))


def test_c2c_record_as_a_user(guest, comes_back):
    comes_back(fed(guest(f"{AS_USER} {MEMPERF} c2c record -- {FEED} 100")))


def test_the_area_shrinks_to_the_locked_memory_limit(guest, comes_back):
    comes_back(fed(guest(f"ulimit -l 0; {AS_USER} {MEMPERF} mem record -- {FEED} 100 cpu1 100")))


def test_a_busy_pmu(guest):
    output = guest(f"{MEMPERF} mem record -a -- {MEMPERF} mem record -o second -- true", status=1)
    assert "The PMU is busy" in output.stderr


def test_physical_addresses_are_refused_to_a_user(guest):
    output = guest(f"{AS_USER} {MEMPERF} mem record -p -- true", status=1)
    assert "physical addresses needs kernel.perf_event_paranoid at 1 or less" in output.stderr


def test_doctor(guest):
    assert "will use the hardware" in guest(f"{AS_USER} {MEMPERF} mem doctor").stdout


def test_another_clock_is_refused(guest):
    """The core then gives no conversion for the trace's times, and perf divides by zero."""
    assert "leave out -k" in guest(f"{MEMPERF} mem record -k monotonic true", status=2).stderr
