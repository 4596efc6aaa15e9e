"""Records real programs with the timer sampler. `make test-timer` runs every loop and build."""

import platform
import shutil
import struct
import subprocess
from collections import Counter

import pytest
from timer import truth
from timer.samples import read_samples

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="runs x86-64 code")

PLACES = truth.SOURCE.with_name("timer-places.c")
COUNTERS = 0x10000000
SECRET = struct.pack("<Q", 0x5EC2E75EC2E75EC2)
ON_THE_COUNTER = ("exact", COUNTERS, 8, "load store locked")


@pytest.fixture
def record(memperf):
    def record(*arguments):
        memperf("mem", "record", "--sampler=timer", "-N", *arguments)
        return read_samples(memperf.folder / "perf.data")

    return record


def share(samples, access):
    return sum((s.precision, s.addr, s.size, s.operation) == access for s in samples) / len(samples)


@pytest.mark.parametrize(
    ("build", "loops"),
    [
        ("gcc -O2 -fPIE -pie -s", "strided random-stores list tree memcpy counter"),
        ("gcc -O0", "random-loads list"),
        ("clang -O3 -march=native -s", "hash list vector atomic"),
    ],
)
def test_loops_get_their_own_addresses(compile_program, build, loops):
    compiler, *flags = build.split()
    binary = compile_program(truth.SOURCE, *flags, compiler=compiler)
    for loop in loops.split():
        score = truth.score(*truth.record(binary, loop, 100))
        assert score.share("stray") <= truth.MOST_STRAY, (loop, score)
        # Short of the full suite's 90%, which a short run on any processor cannot promise.
        assert score.right_of_memory >= 0.8, (loop, score)
        assert score.share("object") >= 0.4, (loop, score)


def test_an_array_indexed_by_another(record, compile_program):
    source = """
        #include <sys/mman.h>
        #define COUNT (1 << 22)
        static unsigned order[COUNT];
        int main(void) {
            long *data = mmap((void *)0x10000000, COUNT * 8, 3, MAP_PRIVATE | MAP_ANON, -1, 0), got;
            for (unsigned i = 0; i < COUNT; i++) order[i] = i * 2654435761U % COUNT, data[i] = i;
            for (unsigned i = 0; i < 12 * COUNT; i++)
                __asm__ volatile("mov (%1),%k0; mov (%2,%0,8),%0"
                                 : "=&r"(got) : "r"(&order[i % COUNT]), "r"(data));
        }"""
    loads = [s for s in record(compile_program(source)) if (s.size, s.operation) == (8, "load")]
    assert sum(0 <= s.addr - COUNTERS < 32 << 20 for s in loads) > len(loads) / 2


def test_computing_is_no_access(compile_program):
    score = truth.score(*truth.record(compile_program(truth.SOURCE), "compute", 100))
    assert score.share("none") >= 0.98


def test_registers_and_stack_stay_out_of_the_file(record, compile_program, tmp_path):
    samples = record("-g", "--", compile_program(PLACES, "-O0", "-mno-red-zone"))
    assert share(samples, ON_THE_COUNTER) > 0.3
    assert SECRET not in (tmp_path / "perf.data").read_bytes()
    assert all(sample.chain[1] == sample.ip for sample in samples)


@pytest.mark.parametrize("option", ["--phys-data", "--data-page-size"])
def test_refuses_what_it_cannot_measure(memperf, option):
    result = memperf.run("mem", "record", "--sampler=timer", option, "true")
    assert result.returncode == 2
    assert "timer sampler cannot" in result.stderr


@pytest.mark.parametrize("mode", ["brief", "deleted", "replaced"])
def test_a_binary_that_does_not_last(record, compile_program, tmp_path, mode):
    other = shutil.copy(shutil.which("ls"), tmp_path / "other")
    assert share(record(compile_program(PLACES), mode, other), ON_THE_COUNTER) > 0.5


def test_a_binary_that_is_overwritten_between_runs(record, compile_program):
    compile_program(PLACES, name="first")
    compile_program(PLACES, "-O1", "-static", name="second")
    samples = record("sh", "-c", "for p in first second; do cp $p prog; ./prog; sleep .2; done")
    runs = Counter(sample.pid for sample in samples).most_common(2)
    for pid, _ in runs:
        assert share([s for s in samples if s.pid == pid], ON_THE_COUNTER) > 0.5


def test_jit_code_that_changes(record, compile_program):
    samples = record(compile_program(PLACES), "jit")
    counted = [s.addr - COUNTERS for s in samples if s.operation == "load store locked"]
    assert counted == sorted(counted)
    assert min(counted.count(0), counted.count(8)) > len(samples) / 10


def test_the_vdso(record, compile_program):
    samples = record(compile_program(PLACES, "-static"), "vdso")
    in_vdso = Counter(sample.precision for sample in samples if sample.ip >> 32)
    assert in_vdso["exact"] > in_vdso["unknown"]


def test_loads_only(record, compile_program):
    samples = record("-t", "load", compile_program(truth.SOURCE), "random-stores", "100")
    assert samples
    assert not [sample for sample in samples if sample.operation == "store"]


def test_a_32_bit_process(record, compile_program):
    binary = compile_program(
        """
        int counter;
        void _start(void)
        {
            for (int i = 0; i < 20000000; i++)
                __asm__ volatile("inc %%edx; lock incl %0" : "+m"(counter) : : "edx");
            __asm__ volatile("int $0x80" : : "a"(1), "b"(0));
        }
        """,
        *"-m32 -static -nostdlib -fno-pie -Wl,-Tbss=0x10000000".split(),
    )
    try:
        subprocess.run([binary], check=True)
    except OSError:
        pytest.skip("this kernel runs no 32-bit programs")
    assert share(record(binary), ("exact", COUNTERS, 4, "load store locked")) > 0.5


def test_reports_tell_the_classes(record, memperf, compile_program):
    classes = Counter(sample.precision for sample in record(compile_program(PLACES)))
    assert Counter(memperf("script", "-F", "precision").split()) == classes
    assert "exact" in memperf("mem", "report", "--stdio", "-s", "precision").split()
    for command in (["mem", "report"], ["report"]):
        assert "timer-sampled" in memperf(*command, "--stdio").lower(), command
