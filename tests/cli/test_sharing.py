"""The Diagnosis: one set of cases, recorded live and generated as each vendor would sample them."""

import platform
import random
import re
from dataclasses import dataclass

import pytest
from fixture import spe
from fixture.abi import Sample, data_src
from fixture.binaries import Binary, tool
from fixture.heap import add_object, add_site
from fixture.places import ROOT
from fixture.recording import MEM_SAMPLE, PID, Recording

WORKLOAD = ROOT / "tests" / "workloads" / "sharing.c"
NOT_PARALLEL = 77
FALSE, TRUE, MIXED = "false sharing", "true sharing", "mixed"
HEAP, SHARED = 0x7F0000000000, 0x7F1000000000
A, B, C, CHILD = PID, PID + 1, PID + 2, 2000


@pytest.fixture(scope="session")
def workloads(tmp_path_factory):
    """The workload as it is, and fixed."""
    binaries = [tmp_path_factory.mktemp("sharing") / "sharing" for _ in range(2)]
    for binary, flags in zip(binaries, [[], ["-DPADDED"]], strict=True):
        tool("gcc", "-g", "-O2", "-pthread", "-D_GNU_SOURCE", *flags, WORKLOAD, "-o", binary)
    return [Binary(binary) for binary in binaries]


def diagnosis(memperf, *options):
    return memperf("c2c", "report", *options).split("Diagnosis")[1]


def verdicts(text):
    return re.findall(r"^verdict: (.*)$", text, re.M)


def check(text, verdict, patterns=()):
    assert verdicts(text) == ([verdict] if verdict else []), text
    assert ("not enough evidence" in text) == (not verdict)
    for pattern in patterns:
        assert re.search(pattern, text), text


def written(member, function):
    """A member, with a write from the function and its source line among its uses."""
    return (
        rf"{re.escape(member)}.*\n( {{8}}.*\n)* +written by threads? .* in {function} at sharing.c"
    )


LEDGER = [written("credits", "deposit"), written("debits", "withdraw")]
GLOBAL_LEDGER = [
    *LEDGER,
    r"object: struct ledger, global ledger",
    r"remedy: .*separate \d+-byte cache lines: ledger\.credits; ledger\.debits",
]
ARRAY = [r"counters\[0\]\.hits; counters\[1\]\.hits", "Pad each element"]


# Live, with the timer sampler.

LIVE = {
    "global": (FALSE, GLOBAL_LEDGER),
    "heap": (FALSE, [*LEDGER, r"struct ledger, allocated at sharing\.c:\d+ in open_ledger"]),
    "neighbours": (FALSE, [r"\(1\) .*allocate_slots.*\n.*\(2\) .*allocate_slots", "aligned_alloc"]),
    "array": (FALSE, ARRAY),
    "anonymous": (FALSE, [*LEDGER, "2 threads in 2 processes"]),
    "memfd": (FALSE, [*LEDGER, "memfd:books", "in 2 processes"]),
    "segment": (FALSE, [*LEDGER, "in 2 processes"]),
    "atomic": (TRUE, [written("total", "add_to_total"), "a copy for each thread"]),
    "mutex": (TRUE, [r"account\.lock", "take the lock less often"]),
    "copied": (None, []),
    "read-only": (None, []),
    "phases": (None, []),
    "migrating": (None, []),
}


def record_live(memperf, binary, scenario):
    if platform.machine() != "x86_64":
        pytest.skip("the timer sampler needs x86-64")
    heap = ["--heap"] if scenario in ("heap", "neighbours") else []
    result = memperf.run("mem", "record", "--sampler", "timer", *heap, "--", binary.path, scenario)
    if result.returncode == NOT_PARALLEL:
        pytest.skip("two threads never ran at the same time for long enough")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("scenario", LIVE)
def test_live(memperf, workloads, scenario):
    record_live(memperf, workloads[0], scenario)
    check(diagnosis(memperf), *LIVE[scenario])


@pytest.mark.parametrize("scenario", ["global", "heap", "neighbours", "array", "memfd"])
def test_live_and_fixed(memperf, workloads, scenario):
    record_live(memperf, workloads[1], scenario)
    text = diagnosis(memperf)
    check(text, None)
    assert int(re.search(r"of (\d+) samples", text)[1]) > 50


def test_timer_samples_show_no_latency(memperf):
    recording = Recording()
    fields = MEM_SAMPLE & ~Sample.WEIGHT_STRUCT | Sample.RAW
    recording.event("cpu-clock:u", type=1, config=0, sample_type=fields)
    recording.properties(sampler="timer")
    recording.mmap("//anon", 0x10000, 0x1000, prot="rw-p")
    recording.sample(
        ip=0x1000, addr=0x10040, data_src=data_src("store", "na", "na"), raw=b"\1\0\10\0"
    )
    recording.write(memperf.folder / "perf.data")
    report = memperf("c2c", "report", "--show-all")
    assert report.startswith("# Timer-sampled")
    rows = re.findall(r"% +0x\w+ +N/A +0 +0x\w+ +(\S+) +(\S+) +(\S+)", report)
    assert set(rows) == {("N/A", "N/A", "N/A")}


# Generated, for hardware that is not here.


@dataclass
class Access:
    tid: int
    address: int
    op: str = "update"  # or "load", "store", "atomic"
    function: str = "deposit"
    cpu: int = None


class Machine:
    """Runs accesses through a model of coherent caches, and writes samples as a vendor would."""

    def __init__(self, vendor, binary):
        self.vendor, self.symbols = vendor, binary
        self.dirty_in = {}
        self.traces = {}
        self.rng = random.Random(0)
        if vendor == "spe":
            self.recording = spe.SpeRecording()
        else:
            self.recording = Recording("ppc64le" if vendor == "power" else "x86_64")
            self.recording.event()
        self.recording.comm("prog")
        binary.load(self.recording)
        self.recording.mmap("//anon", HEAP, 0x10000, HEAP, "rw-p")
        self.recording.mmap("/dev/shm/books", SHARED, 0x1000, 0, "rw-s", inode=7)
        for tid in B, C:
            self.recording.fork(PID, tid)
        self.recording.fork(CHILD)
        self.recording.mmap("/dev/shm/books", SHARED * 2, 0x1000, 0, "rw-s", CHILD, inode=7)

    def run(self, accesses):
        for access in accesses:
            for op in ["load", "store"] if access.op == "update" else [access.op]:
                self.touch(access, op)

    def together(self, *threads, count=200):
        """Each argument is what one thread does, again and again."""
        self.run(self.rng.choice(self.rng.choice(threads)) for _ in range(count))

    def touch(self, access, op):
        cpu = access.tid % 4 + (access.tid == CHILD) if access.cpu is None else access.cpu
        owner = None if access.address >= SHARED else access.tid == CHILD
        line = owner, access.address % SHARED // 64
        snooped = self.dirty_in.get(line, cpu) != cpu
        if op != "load":
            self.dirty_in[line] = cpu
        elif snooped:
            del self.dirty_in[line]
        self.sample(access, op, cpu, snooped)

    def sample(self, access, op, cpu, snooped):
        ip, latency = self.symbols[access.function], 200 if snooped else 5
        if self.vendor == "spe":
            kind = {"load": spe.LOAD, "store": spe.STORE, "atomic": spe.ATOMIC_LOAD}[op]
            fields = {"va": access.address, "source": 9 if snooped else 0, "latency": latency}
            record = self.recording.record(ip, kind, tid=access.tid, **fields)
            self.traces.setdefault(cpu, []).append(record)
            return
        lock = "locked" if op == "atomic" else ""
        if op == "store":
            source = data_src("store", "l1 miss" if snooped else "l1 hit", "na")
        else:
            source = data_src(**SNOOPED[self.vendor] if snooped else {}, lock=lock)
        pid = CHILD if access.tid == CHILD else PID
        self.recording.sample(
            pid=pid,
            tid=access.tid,
            cpu=cpu,
            ip=ip,
            addr=access.address,
            data_src=source,
            weight=latency,
        )

    def write(self, folder):
        for cpu, records in self.traces.items():
            self.recording.trace(*records, cpu=cpu)
        self.recording.write(folder / "perf.data")


SNOOPED = {
    "pebs": {"lvl": "l3 hit", "snoop": "hitm", "num": "l3"},
    "ibs": {"lvl": "l3 rem_cce1 hit", "snoop": "hitm", "num": "any_cache", "hops": 1},
    "power": {"lvl": "l2 hit", "snoop": "hitm", "num": "l2", "remote": True, "hops": 1},
    "no snoops": {"lvl": "l1 miss", "snoop": "na"},
}
CASES = {}


def case(verdict, *patterns):
    return lambda function: CASES.setdefault(function.__name__, (function, verdict, patterns))


def bookkeepers(credits, debits, second=B):
    return [Access(A, credits)], [Access(second, debits, function="withdraw")]


@case(FALSE, *GLOBAL_LEDGER)
def global_struct(machine, ledger):
    machine.together(*bookkeepers(ledger, ledger + 8))


def allocate(machine, start, size, **lifetime):
    add_site(machine.recording, 1, "open_account", "/src/bank.c", 41)
    add_object(machine.recording, 1, start, size, **lifetime)


@case(FALSE, "object: allocated at bank.c:41 in open_account, 48 bytes", "offset 0x10; offset 0x18")
def heap_struct(machine, ledger):
    allocate(machine, HEAP + 16, 48)
    machine.together(*bookkeepers(HEAP + 32, HEAP + 40))


@case(FALSE, r"\(1\) allocated at bank.c:41.*\n.*\(2\) allocated at bank.c:41", "aligned_alloc")
def neighbouring_allocations(machine, ledger):
    allocate(machine, HEAP, 8)
    allocate(machine, HEAP + 32, 8)
    machine.together(*bookkeepers(HEAP, HEAP + 32))


@case(None)
def freed_and_reused(machine, ledger):
    for turn in range(60):
        born = machine.recording.clock + 1
        machine.run([Access(A + turn % 2, HEAP)])
        allocate(machine, HEAP, 16, born=born, died=machine.recording.clock + 1)


@case(FALSE, *ARRAY)
def array_of_counters(machine, ledger):
    counters = machine.symbols["counters"]
    machine.together(*([Access(A + i, counters + 8 * i, function="count_hits")] for i in range(3)))


@case(FALSE, *ARRAY)
def counters_with_a_monitor(machine, ledger):
    counters = machine.symbols["counters"]
    for _ in range(10):
        machine.together(*bookkeepers(counters, counters + 8), count=30)
        machine.run([Access(C, counters, "load"), Access(C, counters + 8, "load")])


@case(FALSE, "shared memory /dev/shm/books", "2 threads in 2 processes")
def shared_memory(machine, ledger):
    machine.together(*bookkeepers(SHARED, SHARED * 2 + 8, CHILD))


@case(FALSE, r"debits.*\n +read by threads 1001, 1002 \(prog\)")
def constant_beside_a_counter(machine, ledger):
    machine.run([Access(A, ledger + 8, "store")] * 20)
    machine.together([Access(A, ledger)], *([Access(tid, ledger + 8, "load")] for tid in (B, C)))


@case(FALSE, r"lines: counters\[0\]\.hits; counters\[1\]\.hits; counters\[2\]\.hits")
def constant_that_one_writer_reads(machine, ledger):
    start = machine.symbols["counters"]
    machine.together([Access(A, start), Access(A, start + 8, "load")], [Access(B, start + 16)])


@case(TRUE, "object: .*global total", "padding will not help")
def one_counter(machine, ledger):
    total = machine.symbols["total"]
    machine.together(*([Access(tid, total, "atomic", "add_to_total")] for tid in (A, B)))


@case(TRUE, r"written by thread 1000 ", r"read by thread 1001 ")
def producer_and_consumer(machine, ledger):
    machine.together([Access(A, ledger, "store")], [Access(B, ledger, "load")])


@case(TRUE, r"account\.lock", r"account\.balance", "take the lock less often")
def mutex(machine, ledger):
    account = machine.symbols["account"]
    steps = [(16, "load"), (0, "atomic"), (8, "store"), (12, "update"), (40, "update")]
    machine.together(
        *([Access(tid, account + at, op, "pay_under_lock") for at, op in steps] for tid in (A, B))
    )


@case(MIXED, r"lines: counters\[0\]\.hits; counters\[1\]\.hits; ", r"still share counters\[0\]")
def common_and_own_counters(machine, ledger):
    counters = machine.symbols["counters"]
    machine.together(
        *([Access(A + i, counters), Access(A + i, counters + 8 + 8 * i)] for i in (0, 1))
    )


@case(None)
def padded(machine, ledger):
    machine.together(*bookkeepers(HEAP, HEAP + 128))


@case(None)
def private_copies(machine, ledger):
    machine.together(*bookkeepers(ledger, ledger + 8, CHILD))


@case(None)
def written_once_then_read(machine, ledger):
    machine.run([Access(A, ledger + 8 * (i % 2), "store") for i in range(20)])
    machine.together(
        *([Access(tid, ledger, "load"), Access(tid, ledger + 8, "load")] for tid in (A, B, C))
    )


@case(None, "Several threads used 1 written line, but")
def phases(machine, ledger):
    for phase in range(30):
        machine.run([Access(A + phase % 2, ledger + phase % 2 * 8)] * 20)


@case(None)
def phases_of_writing_and_reading(machine, ledger):
    for _ in range(20):
        machine.run([Access(A, ledger)] * 20)
        machine.together([Access(B, ledger, "load")], [Access(C, ledger, "load")], count=40)


@case(None)
def one_thread_moving(machine, ledger):
    machine.run([Access(B, ledger, "store")])
    machine.run(Access(A, ledger + i % 2 * 8, cpu=i % 4) for i in range(200))


@case(None)
def threads_on_one_cpu(machine, ledger):
    machine.together([Access(A, ledger, cpu=0)], [Access(B, ledger + 8, cpu=0)])


@case(None, "of 8 samples")
def too_few_samples(machine, ledger):
    machine.run([Access(A, ledger), Access(B, ledger + 8)] * 2)


@pytest.mark.parametrize("name", CASES)
def test_generated(memperf, workloads, name):
    play, verdict, patterns = CASES[name]
    for vendor in ["spe", *SNOOPED]:
        machine = Machine(vendor, workloads[0])
        play(machine, machine.symbols["ledger"])
        machine.write(memperf.folder)
        evidence = {"spe": "peer snoops", "no snoops": "evidence: \\d+ samples of"}.get(
            vendor, "HITMs"
        )
        check(diagnosis(memperf), verdict, [*patterns, evidence if verdict else ""])


PARTS = """
    #include <atomic>
    struct connection { long id; std::atomic<long> received, sent; };
    struct guarded { long balance; union { long words[2]; } lock; };
    extern "C" {
    void take(guarded *whole) { whole->lock.words[0] = 0; }
    void count(guarded *whole) { whole->lock.words[1] = 0; }
    void set_id(connection *whole) { whole->id = 0; }
    void add_to_long(long *part) { *part = 0; }
    void add_to_atomic(std::atomic<long> *part) { part->store(0, std::memory_order_relaxed); }
    }
    int main() {}"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="each function starts with its access")
@pytest.mark.parametrize("function", ["add_to_long", "add_to_atomic"])
@pytest.mark.parametrize(("first", "names"), [("set_id", "received; sent"), (None, "[1]; [2]")])
def test_members_are_named_by_the_widest_type_seen(
    memperf, compile_program, function, first, names
):
    binary = compile_program(PARTS, "-fcf-protection=none", compiler="g++")
    machine = Machine("pebs", Binary(binary))
    allocate(machine, HEAP, 24)
    machine.run([Access(A, HEAP, function=first)] if first else [])
    machine.together(
        [Access(A, HEAP + 8, function=function)], [Access(B, HEAP + 16, function=function)]
    )
    machine.write(memperf.folder)
    check(diagnosis(memperf), FALSE, [re.escape(f"lines: {names}.")])


@pytest.mark.skipif(platform.machine() != "x86_64", reason="each function starts with its access")
def test_a_member_behind_a_header_is_listed_once(memperf, compile_program):
    binary = compile_program(PARTS, "-fcf-protection=none", compiler="g++")
    machine = Machine("pebs", Binary(binary))
    allocate(machine, HEAP, 40)
    uses = {"take": HEAP + 24, "count": HEAP + 32}
    machine.together(*([Access(t, at, function=f) for f, at in uses.items()] for t in (A, B)))
    machine.write(memperf.folder)
    check(diagnosis(memperf), TRUE, ["share lock at offset 0x18: "])


def test_every_snoop_is_accounted_for(memperf, workloads):
    machine = Machine("pebs", workloads[0])
    machine.run(Access(tid, HEAP, "atomic") for _ in range(20) for tid in (A, B))
    machine.write(memperf.folder)
    check(diagnosis(memperf), TRUE, ["evidence: 37 HITMs.*not counting 2 snoops"])


def test_costliest_lines_come_first_and_the_rest_on_request(memperf, workloads):
    machine = Machine("pebs", workloads[0])
    for line in range(12):
        machine.run([Access(A, HEAP + 64 * line), Access(B, HEAP + 64 * line + 8)] * (10 + line))
    machine.write(memperf.folder)
    text = diagnosis(memperf)
    addresses = [int(address, 16) for address in re.findall(r"^cache line (0x\w+)", text, re.M)]
    assert addresses == [HEAP + 64 * line for line in range(11, 1, -1)]
    assert "--show-all shows the other 2" in text
    shares = re.findall(r"^cost: ([\d.]+)%", diagnosis(memperf, "--show-all"), re.M)
    assert len(shares) == 12
    assert sum(map(float, shares)) == pytest.approx(100, abs=0.1)


def test_cost_is_period_times_latency(memperf):
    recording = Recording()
    recording.event()
    for i in range(40):
        hitm = data_src(**SNOOPED["pebs"])
        recording.sample(tid=A + i % 2, cpu=i % 2, addr=HEAP, data_src=hitm, period=10, weight=30)
        recording.sample(addr=HEAP + 64, period=90, weight=10)
    recording.write(memperf.folder / "perf.data")
    check(diagnosis(memperf), TRUE, ["cost: 25.00%"])


@pytest.mark.parametrize("phase_time, verdict", [(10**5, FALSE), (10**8, None)])
def test_sparse_samples_are_not_close_in_time(memperf, phase_time, verdict):
    recording = Recording()
    recording.event()
    for i in range(40):
        where = {"tid": A + i % 2, "cpu": i % 2, "addr": HEAP + i % 2 * 8}
        recording.sample(**where, time=recording.clock + i * phase_time, data_src=data_src("store"))
    recording.write(memperf.folder / "perf.data")
    check(diagnosis(memperf), verdict)


def test_adjacent_lines_are_one_with_double_cl(memperf, workloads):
    machine = Machine("no snoops", workloads[0])
    machine.together(*bookkeepers(HEAP, HEAP + 64))
    machine.write(memperf.folder)
    check(diagnosis(memperf, "--double-cl"), FALSE, ["separate 128-byte"])
