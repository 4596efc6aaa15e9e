"""`report` and `mem report` print what perf 7.3 prints."""

import random
import re
import shlex
import subprocess

import pytest
from fixture.abi import Feature, Sample
from fixture.places import CORPUS, needs_corpus
from fixture.recording import MEM_SAMPLE, Recording
from fixture.reports import CONTEXT_USER, Workload, comparable

RECORDINGS = {
    "plain": lambda workload: workload.samples(1),
    "power": lambda workload: workload.samples(2, arch="ppc64le"),
    "two": lambda workload: workload.samples(3, events=2),
    "group": lambda workload: workload.samples(4, events=3, grouped=True),
    "chains": lambda workload: workload.samples(5, 100, chains=True),
    "switch": lambda workload: workload.samples(7, 100, chains=True, switches=True),
    "spe": lambda workload: workload.trace(6),
}

COMMANDS = """
plain   mem report
plain   mem report -p --data-page-size
plain   mem report -p -F op,addr
plain   mem report -s +cpu,socket,tgid
plain   mem report -x , -s comm,sym,dso
plain   mem report -F op,cache,mem,snoop,dtlb -s sym
plain   mem report -F overhead,memory,sym -x ;
plain   mem report -F sample,period,weight1,weight2,weight3,ins_lat -s pid
plain   mem report -F +period -s comm,sample
plain   report
plain   report -s s,d,c,p -n --show-total-period --show-cpu-utilization
plain   report -s ins_lat -F overhead,comm
plain   report -s time --ns --time-quantum 50ms
plain   report -t _ -s sym,comm
plain   report -w 5,6,7,8
plain   report -q -c prog
plain   report -v
plain   report -U --percent-limit 5 --stdio-color always
plain   report -d prog -S lookup --percentage relative
plain   report --tid 1001,2000 -s pid,sym -C 1-2 --time 1000.2,1001
plain   report --mem-mode -s mem --header
plain   report -H
plain   report -H -n --percent-limit 5 -c prog
plain   report -H -t , -s {comm,dso},sym
plain   mem report -H -s tlb,sym,dso_daddr
power   mem report -s +ins_lat,p_stage_cyc
two     mem report -s mem,sym
two     report --group -n
two     report --group -H
group   report -n
group   report --no-group
chains  report -s sym,dso
chains  report -s dso -n
chains  report -g none
chains  report -g callee -s sym
chains  report -g fractal -s comm --max-stack 3
chains  report --no-children
chains  report --no-children -G -U
chains  report --no-children -g flat
chains  report --no-children -g folded,period
chains  report --no-children -g fractal,20 -s comm
chains  report --no-children -g graph,2,2,caller,address -s sym
switch  report -g none -s dso
switch  report --no-children -g none -s overhead,comm
switch  report --no-children -g none -s latency,parallelism,cgroup
switch  mem report -g none -s mem,sym
switch  mem report -g none -H -s comm,dso
spe     report
spe     report --itrace=i1iM -s comm,sym
spe     report --itrace=bl
spe     report --itrace=fi1ilM -s comm,dso_to,mispredict
spe     mem report
spe     mem report --itrace=M -s mem,sym,tlb
"""

KEYS = (
    "pid tgid comm dso sym symoff cpu time addr weight local_weight ins_lat local_ins_lat "
    "code_page_size data_page_size phys_daddr dso_daddr mem snoop tlb locked blocked"
).split()
# With any of these perf also groups by `sym`, unseen, through its stray IPC column.
KEYS_NEEDING_SYM = ["symbol_daddr", "symbol_iaddr", "symbol_size"]


@pytest.fixture(scope="module")
def workload(tmp_path_factory):
    return Workload(tmp_path_factory.mktemp("workload"))


@pytest.fixture
def compare(memperf, perf, workload):
    def compare(recording, *arguments):
        path = workload.folder / f"{recording}.data"
        if not path.exists():
            RECORDINGS[recording](workload).write(path)
        arguments = [*arguments, "-i", path, "--kallsyms", workload.kallsyms]
        expected = comparable(perf(*arguments))
        assert any(line and not line.startswith("#") for line in expected)
        assert comparable(memperf(*arguments)) == expected

    return compare


@pytest.mark.parametrize("command", COMMANDS.strip().splitlines())
def test_options(compare, command):
    compare(*shlex.split(command))


@pytest.mark.parametrize("seed", range(16))
def test_random_sort_keys(compare, seed):
    rng = random.Random(seed)
    keys = rng.sample(KEYS + KEYS_NEEDING_SYM, rng.randint(2, 5))
    if set(keys) & set(KEYS_NEEDING_SYM) and "sym" not in keys:
        keys.append("sym")
    compare("plain", "mem", "report", "-s", ",".join(keys))


def test_a_pipe_has_neither_children_nor_latency(memperf, perf, workload, tmp_path):
    RECORDINGS["switch"](workload).write(tmp_path / "perf.data", pipe=True)
    arguments = ["report", "-i", "perf.data", "-s", "comm", "--kallsyms", workload.kallsyms]
    assert comparable(memperf(*arguments)) == comparable(perf(*arguments))


def test_the_first_name_of_a_thread_holds_from_its_start(memperf, perf, tmp_path):
    recording = Recording()
    recording.event()
    for period, name in enumerate(["first", "second", "third"], 1):
        recording.sample(ip=0x1000, period=period)
        recording.comm(name)
    recording.write(tmp_path / "perf.data")
    assert comparable(memperf("report")) == comparable(perf("report"))


def test_the_loads_of_recent_intel_cpus_are_no_group(memperf, perf, tmp_path):
    recording = Recording()
    recording.event("cpu/mem-loads-aux/", config=0x8203)
    recording.features[Feature.GROUP_DESC] = (
        recording.pack("I", 1) + recording.string("{anon_group}") + recording.pack("II", 0, 2)
    )
    # After a day of uptime, a time is too long for its column.
    recording.sample(recording.event(), ip=0x1000, time=123456 * 10**9)
    recording.write(tmp_path / "perf.data")
    arguments = ["mem", "report", "-s", "time,mem"]
    assert comparable(memperf(*arguments)) == comparable(perf(*arguments))


def test_no_samples_no_table(memperf, perf, tmp_path):
    recording = Recording()
    recording.event()
    recording.comm("prog")
    recording.write(tmp_path / "perf.data")
    assert memperf("report") == perf("report")


INLINING = """
static volatile int sink;
#define INLINE static inline __attribute__((always_inline)) void
INLINE leaf(int x) { sink = x; }
INLINE middle(int x) { leaf(x); sink = 2; }
__attribute__((noinline)) void work(int x) { middle(x); }
int main(int argc, char **argv) { middle(argc); work(argc); }
"""


@pytest.mark.parametrize(
    "options",
    ["", "--no-inline", "-g none -s sym,dso", "--no-children -g address", "--no-children -s comm"],
)
def test_inlined_functions(memperf, perf, compile_program, tmp_path, options):
    binary = compile_program(INLINING, "-O2", "-no-pie", "-Wl,-Ttext-segment=0x400000")
    listing = subprocess.check_output(["nm", binary], text=True)
    main, work = (int(start, 16) for start in re.findall(r"(\w+) T (?:main|work)\n", listing))
    recording = Recording()
    recording.event(sample_type=MEM_SAMPLE | Sample.CALLCHAIN)
    recording.mmap(binary, 0x400000, 0x20000)
    for period, chain in [(1, [work]), (20, [main]), (300, [work + 8, main + 8])]:
        recording.sample(ip=chain[0], period=period, callchain=[CONTEXT_USER, *chain])
    recording.write(tmp_path / "perf.data")
    ours = memperf("report", *options.split())
    assert ("middle" in ours) == (options != "--no-inline")
    assert comparable(ours) == comparable(perf("report", *options.split()))


def corpus_files():
    """All but the one with an Intel PT trace, which memperf skips."""
    return [path.name for path in sorted(CORPUS.glob("*.data")) if "intelpt" not in path.name]


@pytest.fixture
def on_corpus(tmp_path):
    """The same report from both, with none of this machine's symbols."""
    (tmp_path / "no-symbols").write_text("")

    def on_corpus(program, name, *arguments):
        where = ["-i", CORPUS / name, "-f", "--kallsyms", "no-symbols", "--symfs", tmp_path]
        return comparable(program(*arguments, *where))

    return on_corpus


@needs_corpus
@pytest.mark.parametrize("name", corpus_files())
def test_corpus(memperf, perf, on_corpus, name):
    ours, theirs = (on_corpus(program, name, "report") for program in (memperf, perf))
    # Here perf's comparison of tied rows is not transitive, so their order is chance.
    if name.startswith("fmt-callchain"):
        ours, theirs = sorted(ours), sorted(theirs)
    assert ours == theirs


@needs_corpus
@pytest.mark.parametrize("name", [n for n in corpus_files() if n.startswith(("c2c", "mem", "spe"))])
def test_corpus_memory(memperf, perf, on_corpus, name):
    ours, theirs = (on_corpus(program, name, "mem", "report") for program in (memperf, perf))
    for our_line, their_line in zip(ours, theirs, strict=True):
        # perf finds no data object where the kernel touched user memory.
        if "[k] 0x0000" in their_line:
            their_line = their_line.replace("[unknown]", "")
            assert set(their_line.split()) <= set(our_line.split())
        else:
            assert our_line == their_line


@needs_corpus
def test_corpus_call_graphs(memperf, perf, on_corpus):
    arguments = "fmt-callchain-3.8.data", "report", "--no-children"
    assert on_corpus(memperf, *arguments) == on_corpus(perf, *arguments)


@needs_corpus
def test_corpus_branch_flags(memperf, perf, on_corpus):
    arguments = "fmt-branch-4.14.data", "report", "-n", "-s", "dso_to,abort,in_tx,mispredict"
    assert on_corpus(memperf, *arguments) == on_corpus(perf, *arguments)
