"""--filter in the real kernel. modules/fake-ibs.c makes samples with any weight and data source."""

import errno
from random import Random

import pytest
from record.expressions import keeps, random_filter
from record.test_draining import addresses

from vm.guest import AS_USER, as_user_with

MEMPERF = "env PERF_CPUID=AuthenticAMD-26-2-1 memperf"
FEED = "feed /dev/ibs_op"
STEPS = "150 cpu1 fork 150"
WAYS = {"in the kernel": "", "while draining": AS_USER}

# Each term's shift and width, from perf_event.h.
IN_WEIGHT = {"weight": (0, 32), "weight1": (0, 32), "ins_lat": (32, 16), "retire_lat": (48, 16)}
IN_DATA_SRC = {
    "mem_op": (0, 5),
    "mem_snoop": (19, 5),
    "mem_lock": (24, 2),
    "mem_dtlb": (26, 7),
    "mem_lvl": (33, 4),
    "mem_remote": (37, 1),
    "mem_blk": (40, 3),
    "mem_hops": (43, 3),
}
TERMS = ["cpu", "addr", *IN_WEIGHT, *IN_DATA_SRC]


@pytest.fixture
def ibs(guest):
    address = "0x$(grep ' perf_event_overflow$' /proc/kallsyms | cut -d ' ' -f 1)"
    with guest.changed(f"insmod /fake-ibs.ko overflow={address}", "rmmod fake-ibs"):
        yield


def fed(output):
    accesses = []
    for line in output.stdout.splitlines():
        _, cpu, address, weight, source = map(int, line.split())
        access = {"cpu": cpu, "addr": address}
        for word, terms in (weight, IN_WEIGHT), (source, IN_DATA_SRC):
            access |= {term: word >> at & (1 << width) - 1 for term, (at, width) in terms.items()}
        access["mem_snoop"] |= (source >> 38 & 3) << 5
        accesses.append(access)
    return accesses


@pytest.fixture
def both_ways_keep(guest, memperf):
    def both_ways_keep(text, clauses):
        for way, who in WAYS.items():
            output = guest(f"{who} {MEMPERF} mem record -Nv --filter '{text}' -- {FEED} {STEPS}")
            kept = [access["addr"] for access in fed(output) if keeps(clauses, access)]
            assert f"filtered {way}" in output.stderr
            assert "lost" not in output.stderr
            assert addresses(memperf) == kept != [], text

    return both_ways_keep


def test_random_filters_on_each_term(ibs, guest, both_ways_keep):
    accesses, random = fed(guest(f"{MEMPERF} mem record -N -- {FEED} {STEPS}")), Random(4)
    for term in TERMS:
        both_ways_keep(*random_filter(random, accesses, term))


@pytest.mark.parametrize(
    "text, clauses",
    [
        ("mem_op == load, mem_lvl == ram", [[("mem_op", "==", 2)], [("mem_lvl", "==", 13)]]),
        ("mem_snoop & peer, mem_lvl != na", [[("mem_snoop", "&", 64)], [("mem_lvl", "!=", 15)]]),
        ("ip < 0x1000000, id > 0, time > 0, period > 0, weight > 100", [[("weight", ">", 100)]]),
    ],
)
def test_constants_and_other_terms(ibs, both_ways_keep, text, clauses):
    both_ways_keep(text, clauses)


def test_the_longest_filter(ibs, both_ways_keep):
    both_ways_keep("mem_snoop == 999 || " * 999 + "cpu == 1", [[("cpu", "==", 1)]])


def test_dropped_samples_take_no_room(ibs, guest, memperf):
    """The recorder is stopped while 2000 samples meet a ring that holds 200."""
    job = f"sh -c 'kill -STOP $PPID; {FEED} 2000; kill -CONT $PPID'"
    record = f"{MEMPERF} mem record -N -m 4 --filter 'weight < 4' -- {job}"
    assert "records were lost" in guest(f"{AS_USER} {record}").stderr
    output = guest(f"{as_user_with('perfmon', 'bpf')} {record}")
    assert "lost" not in output.stderr
    assert addresses(memperf) == [access["addr"] for access in fed(output) if access["weight"] < 4]


@pytest.mark.parametrize("who", [as_user_with("perfmon"), f"without-call bpf {errno.EPERM}"])
def test_where_bpf_is_refused(ibs, guest, memperf, who):
    output = guest(f"{who} {MEMPERF} mem record -Nv --filter 'cpu == 1' -- {FEED} 5 cpu1 5")
    assert "while draining: the kernel refuses the BPF program" in output.stderr
    assert addresses(memperf) == [access["addr"] for access in fed(output)[5:]]


@pytest.mark.parametrize("who", ["", f"without-call bpf {errno.EPERM}"], ids=list(WAYS))
@pytest.mark.parametrize("term", ["pid", "tid"])
def test_one_task_of_all(ibs, guest, memperf, who, term):
    other = f"sh -c '{FEED} 3; until [ -s wanted ]; do sleep 0.1; done'"
    record = f'{who} {MEMPERF} mem record -N -a --filter "{term} == $!" -- {other} >/dev/null'
    wanted = guest(f"{FEED} 5 >wanted & echo $!; {record}").stdout.split()
    assert memperf("script", "-F", term).split() == wanted * 5


@pytest.mark.parametrize("expression, count", [("uid == 1000", 5), ("uid == 0, gid == 0", 3)])
def test_users_and_groups(ibs, guest, memperf, expression, count):
    job = f"sh -c '{FEED} 3; {AS_USER} {FEED} 5'"
    guest(f"{MEMPERF} mem record -N -a --filter '{expression}' -- {job}")
    assert len(addresses(memperf)) == count


def test_the_timer_sampler(guest, memperf):
    spin = "sh -c 'i=0; while [ $i -lt 6000 ]; do i=$((i+1)); done'"
    output = guest(f"memperf mem record -Nv -F 500 --filter 'mem_op == load, addr > 0' -- {spin}")
    assert "filtered while draining" in output.stderr
    lines = memperf("script", "-F", "addr,data_src").splitlines()
    assert lines and all("OP LOAD|" in line for line in lines)


def test_tracepoints(guest, perf):
    filters = """--filter 'filename ~ "*e" || pid == 0' --filter 'filename != "/bin/false"'"""
    job = "sh -c '/bin/true; /bin/false; /bin/ls; :'"
    guest(f"memperf record -e sched:sched_process_exec {filters} -- {job}")
    assert [line.split()[0] for line in perf("script", "-F", "trace").splitlines()] == [
        "filename=/bin/true"
    ]
    refusal = guest("memperf record -e sched:sched_switch --filter 'no == 1' true", status=1).stderr
    assert "events/sched/sched_switch/format lists the fields" in refusal
