"""mem diff."""

import pytest
from fixture import spe
from fixture.abi import data_src
from fixture.binaries import Binary
from fixture.exports import as_csv, table
from fixture.heap import add_object, add_site
from fixture.recording import PID, Recording

HEAP, STACK = 0x7F0000000000, 0x7FFC00000000
RAM = data_src(lvl="ram hit", num="ram")
DIFF = ["mem", "diff", "before.data", "after.data"]


def start(**properties):
    r = Recording()
    r.event()
    r.properties(**properties)
    return r


def of_cost(weight, period=1, **properties):
    r = start(**properties)
    r.sample(weight=weight, period=period)
    return r


@pytest.fixture
def write(tmp_path):
    def write(before, after):
        before.write(tmp_path / "before.data")
        after.write(tmp_path / "after.data")

    return write


def costs(memperf, name, key):
    rows = table(memperf, "json", *DIFF)[name]
    return {row[key]: (row["cost_before"], row["cost_after"]) for row in rows}


def test_the_text(memperf, write):
    before, after = start(), start()
    for r in before, after:
        r.mmap("/nowhere/prog", 0x400000, 0x1000)
        r.mmap("/data/index", HEAP, 0x1000, prot="r--s")
    before.sample(ip=0x400010, addr=HEAP, period=10_000, weight=300, data_src=RAM)
    before.sample(ip=0x400020, addr=HEAP, period=500, weight=4)
    before.sample(ip=0x400020, addr=HEAP, period=999, data_src=data_src("store"))
    after.sample(ip=0x400090, addr=HEAP, period=10_000, weight=4)
    after.sample(ip=0x10, period=1, weight=9)
    write(before, after)
    assert memperf(*DIFF) == (
        """\
# Before: before.data, 3 samples, of which 1 without a latency and left out
# After : after.data, 2 samples
# Cost  : period times latency, in cycles

#   Before     After    Change            All samples
    3.00 M    40.0 k   -2.96 M    -98.7%  Total

#   Before     After    Change            Function
    3.00 M    40.0 k   -2.96 M    -98.7%  [prog]
         0         9        +9       new  [unknown]

#   Before     After    Change            Object
    3.00 M    40.0 k   -2.96 M    -98.7%  file: index
         0         9        +9       new  [no address]

#   Before     After    Change            Level
    3.00 M         0   -3.00 M      gone  RAM hit
    2.00 k    40.0 k   +38.0 k  +1900.5%  L1 hit
"""
    )
    assert "+9       new  (1 more)" in memperf(*DIFF, "--top", 1)

    flat = table(memperf, "jsonl", *DIFF)
    assert table(memperf, "csv", *DIFF) == as_csv(flat)
    for name in "total", "functions", "objects", "levels":
        rows = [row for row in flat if row["table"] == name]
        assert sum(row["cost_before"] for row in rows) == 3_002_000
        assert sum(row["change"] for row in rows) == 40_009 - 3_002_000


def test_a_rebuild_does_not_matter(memperf, write, compile_program):
    def record(name, function, variable, weight, *flags):
        source = f"""long v[8] __asm__("{variable}") = {{1}};
            void f(void) __asm__("{function}"); void f(void) {{ v[1]++; }} int main() {{}}"""
        binary = Binary(compile_program(source, *flags, name=name))
        r = start()
        binary.load(r, identified=True)
        r.sample(ip=binary[function], addr=binary[variable], weight=weight)
        return r, binary.build_id.hex()

    before, old_id = record("prog", "scan.constprop.0.isra.0", "table.1", 50)
    after, new_id = record("fixed", "scan.part.3.cold", "table.lto_priv.0", 20, "-no-pie")
    write(before, after)
    assert costs(memperf, "objects", "object") == {"table": (50, 20)}
    [row] = table(memperf, "json", *DIFF)["functions"]
    assert row == {
        "host_before": "host",
        "host_after": "host",
        "build_id_before": old_id,
        "build_id_after": new_id,
        "symbol": "scan",
        "unit": "cycles",
        "cost_before": 50,
        "cost_after": 20,
        "change": -30,
        "change_percent": -60,
        "sample_before": 1,
        "sample_after": 1,
    }


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([41], [44], {":41 -> 44": (41, 44)}),
        ([10, 20], [20, 30], {":10 -> 20": (10, 20), ":20 -> 30": (20, 30)}),
        ([10, 20], [20], {":10": (10, 0), ":20": (20, 20)}),
        ([10, 20], [23], {"": (30, 23)}),
    ],
)
def test_heap_sites_that_moved(memperf, write, before, after, expected):
    def record(lines, base):
        r = start(heap="tracked")
        r.mmap("//anon", base, 1 << 20, prot="rw-p")
        for line in lines:
            r.sample(addr=base + 64 * line, weight=line)
            add_site(r, line, "main", f"/{base}/bank.c", line)
            add_object(r, line, base + 64 * line, 64)
        return r

    write(record(before, HEAP), record(after, HEAP + (1 << 30)))
    assert costs(memperf, "objects", "object") == {
        f"heap: main (bank.c{place})": pair for place, pair in expected.items()
    }


def test_stacks_and_jit_code_of_other_processes(memperf, write):
    def record(pid, name):
        r = start()
        r.comm(name, pid, exec=True)
        r.mmap("[stack]", STACK, 0x1000, prot="rw-p", pid=pid)
        r.mmap("//anon", 0x10000, 0x1000, pid=pid)
        r.mmap("//anon", HEAP, 0x801000, prot="---p", pid=pid)
        r.mmap("//anon", HEAP + 0x1000, 0x800000, prot="rw-p", pid=pid)
        r.fork(pid, pid + 1, ppid=pid)
        r.comm("worker", pid, pid + 1)
        r.sample(pid=pid, ip=0x10000 + pid % 100, addr=STACK, weight=1)
        r.sample(pid=pid, tid=pid + 1, ip=0x10000, addr=HEAP + 0x2000, weight=2)
        return r

    write(record(PID, "prog"), record(4_000_077, "fixed"))
    assert costs(memperf, "objects", "object") == {
        "stack: main thread": (1, 1),
        "stack: worker": (2, 2),
    }
    assert costs(memperf, "functions", "symbol") == {"[JIT]": (3, 3)}


def test_core_types_merge(memperf, write):
    hybrid = Recording()
    for name in "cpu_core/mem-loads/", "cpu_atom/mem-loads/":
        hybrid.event(name)
    for event in hybrid.events:
        hybrid.sample(event, weight=10, period=3)
    write(hybrid, of_cost(5))
    assert costs(memperf, "levels", "mem") == {"L1 hit": (60, 5)}
    assert "the events differ" in memperf.run(*DIFF).stderr


def test_an_spe_record_counts_once_with_its_real_period(memperf, write):
    def record(period, count):
        r = spe.SpeRecording(period=period)
        events = "retired l1d_access l1d_refill tlb_access"
        r.trace(*(r.record(0x10, va=HEAP, latency=7, events=events) for _ in range(count)))
        return r

    write(record(1024, 4), record(4096, 1))
    assert costs(memperf, "functions", "symbol") == {"[unknown]": (28672, 28672)}


def test_timer_samples_cost_time(memperf, write):
    write(of_cost(0, 250_000, sampler="timer"), of_cost(0, 3 * 10**9, sampler="timer"))
    text = memperf(*DIFF)
    assert "250 us    3.00 s" in text
    assert "Level" not in text


@pytest.mark.parametrize(
    ("weight", "limit", "status"),
    [(105, "5", 0), (106, "5%", 4), (100, "0", 0), (101, "0", 4), (95, "-10", 4), (900, "nan", 2)],
)
def test_the_gate(memperf, write, weight, limit, status):
    write(of_cost(100), of_cost(weight))
    assert ("Total" in memperf(*DIFF, "--fail-above", limit, status=status)) == (status != 2)


@pytest.mark.parametrize(
    ("after", "message"),
    [
        (of_cost(0, sampler="timer"), "in cycles, with after.data, whose cost is in nanoseconds"),
        (of_cost(0), "after.data: no sample has a measured cost"),
        (start(), "after.data: no sample has a measured cost"),
    ],
)
def test_what_cannot_be_compared_does_not_pass_the_gate(memperf, write, after, message):
    write(of_cost(100), after)
    result = memperf.run(*DIFF, "--fail-above", 5)
    assert (result.returncode, result.stdout, message in result.stderr) == (1, "", True)


def test_it_takes_two_recordings(memperf):
    assert "BEFORE AFTER" in memperf.run("mem", "diff", "perf.data").stderr
