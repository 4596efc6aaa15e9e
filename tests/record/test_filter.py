"""--filter. The fake kernel takes no BPF, so there it is applied while draining."""

import os
from random import Random

import pytest

from record.expressions import keeps, random_filter
from record.machine import Machine, samples
from record.test_draining import MIXED, addresses
from record.test_live import FAULTS, sampling_is_allowed  # noqa: F401


@pytest.mark.parametrize(
    "options, kept",
    [
        ("--filter mem_op==load", [1, 2, 3]),
        ("--filter weight>100", [2, 3]),
        ("--filter weight>100,cpu==1", [2]),
        ("--filter weight>100 --filter cpu!=1", [3]),
        ("--filter mem_op==store||mem_op==na", [4, 5]),
        ("--filter addr==1||addr>=0x4,mem_op&6", [1, 4]),
        ("--filter weight>100 -U", [2]),
        ("-e mem-ldst --filter addr<3", [1, 2]),
        ("--filter addr>5", []),
    ],
)
def test_memory_samples(options, kept, tmp_path, memperf):
    result = Machine("amd-zen3", tmp_path).run(f"mem record -N {options} true", *MIXED)
    assert f"({len(kept)} samples)" in result.stderr
    assert "lost" not in result.stderr
    assert addresses(memperf) == kept


TWO_EVENTS = [samples(2, address=1), samples(2, address=11, event=1)]


@pytest.mark.parametrize(
    "command, kept",
    [
        ("mem record --filter addr&1", [1, 11]),
        ("record -d -e cycles,instructions --filter addr&1", [1, 11]),
        ("record -d -e cycles --filter addr&1 -e instructions", [1, 11, 12]),
        ("record -d -e cycles --filter addr==2 -e instructions --filter addr&1", [2, 11]),
    ],
)
def test_the_events_that_a_filter_applies_to(command, kept, tmp_path, perf):
    Machine("intel-skylake-x", tmp_path).run(f"{command} -N true", *TWO_EVENTS)
    assert sorted(addresses(perf)) == kept


@pytest.mark.parametrize(
    "expression, complaint",
    [
        ("", "expected a term at the end"),
        ("cpu", "expected ==, !=, <, <=, >, >= or & at the end"),
        ("cpu = 1", "or & before '= 1'"),
        ("cpu == -1", "expected a value before '-1'"),
        ("cpu == 1,", "expected a term at the end"),
        ("cpu == 1 && pid == 2", "expected ',' (and) or '||' (or) before '&& pid == 2'"),
        ("cpu == 18446744073709551616", "cpu takes a number, not"),
        ("mem_op == ram", "mem_op takes na, load, store, pfetch, exec or a number, not 'ram'"),
        ("wieght > 1", "'weight'"),
        ("x" * 100, "expected a term"),
        ("cpu == 1," * 1000 + "cpu == 1", "at most 1000 comparisons"),
        ("addr > 1", "'cpu-clock:u' does not sample addr: add -d"),
        ("ins_lat > 1", "does not sample weight2: add -W"),
        ("period > 1", "does not sample period: add -P"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_expressions(expression, complaint, memperf):
    options = ["--dry-run", "-c", "1000", "-e", "cpu-clock:u", "--filter", expression]
    result = memperf.run("record", *options, "true")
    assert (result.returncode, complaint in result.stderr) == (2, True), result.stderr


@pytest.mark.parametrize(
    "machine, command, status, complaint",
    [
        ("arm-neoverse-v2", "mem record --filter weight>1", 2, "arm_spe_0 writes a trace"),
        ("vm-no-pmu", "mem record --filter weight>1", 2, "timer sampler's samples have no weight"),
        ("vm-no-pmu", "mem record --filter mem_lvl==ram", 2, "samples have no mem_lvl"),
        ("amd-zen5", "mem record --filter uid==0", 1, "only the kernel can filter by uid, but"),
        ("amd-zen5", "record --filter cpu==0 -e cycles", 2, "must follow the -e"),
    ],
)
def test_refusals(machine, command, status, complaint, tmp_path):
    assert complaint in Machine(machine, tmp_path).run(f"{command} true", status=status).stderr
    assert not (tmp_path / "perf.data").exists()


FIRST, LAST, STEP = 0x7000_0000_0000, 0x7000_0040_0000, 0x10000
FAULTER = f"""
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void)
{{
    char *at = mmap((void *){FIRST}, {LAST - FIRST}, 3, MAP_PRIVATE | MAP_ANON | MAP_FIXED, -1, 0);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    if (fork())
        return wait(0) < 0;
    for (; at < (char *){LAST}; at += {STEP})
        *at = 1;
}}
"""
WITHOUT_CAPABILITIES = ["setpriv", "--bounding-set", "-all"]


@pytest.mark.skipif(os.geteuid() != 0, reason="BPF needs root")
def test_the_kernel_and_the_recorder_agree(compile_program, memperf):
    """On the page faults of a child. tests/vm does the same for every memory term."""
    faulter, random = compile_program(FAULTER), Random(4)
    faults = [{"addr": at, "period": 1, "mem_op": 1} for at in range(FIRST, LAST, STEP)]
    unprivileged = type(memperf)([*WITHOUT_CAPABILITIES, *memperf.command], memperf.folder)
    for _ in range(6):
        text, clauses = random_filter(random, faults, "addr")
        options = ["-NvP", "--filter", f"addr >= {FIRST}, addr < {LAST}", "--filter", text]
        for recorder, way in (memperf, "in the kernel"), (unprivileged, "while draining"):
            result = recorder.run(*FAULTS, *options, faulter)
            if f"filtered {way}" not in result.stderr:
                pytest.skip(f"this machine cannot filter {way}: {result.stderr[-200:]}")
            assert "lost" not in result.stderr
            assert addresses(memperf) == [f["addr"] for f in faults if keeps(clauses, f)], text
