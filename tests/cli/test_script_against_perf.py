"""`script` and the raw dumps beside perf 7.3, on seeded recordings and on the corpus."""

import random
import re
import subprocess

import pytest
from fixture import spe
from fixture.abi import Feature, Record, Sample, UserRecord, data_src
from fixture.places import CORPUS, needs_corpus
from fixture.recording import MEM_SAMPLE, Recording, c_string, padded

KERNEL_TEXT = 0xFFFFFFFF81000000
SHOW_ALL = " ".join(
    f"--show-{kind}-events"
    for kind in "task mmap switch lost namespace bpf cgroup text-poke".split()
)
PROGRAM = """
int table[100];
static inline __attribute__((always_inline)) int scaled(int x)
{
	return table[x] * 3;
}
__attribute__((noinline)) int work(int x)
{
	return scaled(x) + 1;
}
int main(int argc, char **argv)
{
	return work(argc) + 2;
}
"""


def without_known_differences(output):
    """perf pads data_src to the widest so far, garbles the first row of `mem report -D`, and
    calls the vdso by the name of its temporary copy."""
    output = re.sub(r"/tmp/perf-vdso.so-\w+", "[vdso]", output)
    output = re.sub(r"(\|BLK +\S+) +", r"\1 ", output)
    return re.sub(r"\A(# PID.*\n).*\n", r"\1", output).splitlines()


@pytest.fixture
def compare(memperf, perf, tmp_path):
    """Both get the same kernel symbols, so that this machine's stay out."""
    (tmp_path / "kallsyms").write_text(
        f"{KERNEL_TEXT:x} T _text\n{KERNEL_TEXT + 0x100:x} T enter\n"
        f"{KERNEL_TEXT + 0x200:x} T leave\n{KERNEL_TEXT + 0x1000:x} T _etext\n"
    )

    def compare(command, *more):
        arguments = [*command.split(), "-f", "--kallsyms", "kallsyms", *more]
        ours, theirs = (without_known_differences(run(*arguments)) for run in (memperf, perf))
        assert theirs, command
        for our_line, their_line in zip(ours, theirs, strict=False):
            assert our_line == their_line, command
        assert len(ours) == len(theirs), command

    return compare


@pytest.fixture
def program(compile_program):
    """The binary, and addresses in its functions."""
    binary = compile_program(PROGRAM, "-no-pie", "-Wl,-Ttext-segment=0x400000")
    listing = subprocess.check_output(["nm", binary], text=True)
    starts = [int(start, 16) for start in re.findall(r"(\w+) T (?:main|work)\n", listing)]
    return binary, [start + offset for start in starts for offset in range(0, 8, 4)]


def random_data_src(rng):
    return data_src(
        rng.choice(["load", "store"]),
        rng.choice(["l1 hit", "l2 miss", "ram hit", "lfb hit", "na"]),
        rng.choice(["none", "hitm", "na"]),
        lock=rng.choice(["", "locked"]),
    )


def add_other_records(recording, rng):
    pack, pid = recording.pack, rng.choice([1000, 1001])
    out, other = rng.random() < 0.5, rng.choice([None, (5, 6)])
    recording.switch(pid, out=out, other=other, cpu=rng.randrange(4))
    kind, body = rng.choice(
        [
            (Record.LOST, pack("QQ", 1000, 5)),
            (Record.LOST_SAMPLES, pack("Q", 5)),
            (Record.THROTTLE, pack("QQQ", 1, 1000, 1000)),
            (Record.READ, pack("IIQQ", pid, pid, 55, 1000)),
            (Record.AUX, pack("QQQ", 16, 32, 2)),
            (Record.ITRACE_START, pack("II", pid, pid)),
            (Record.NAMESPACES, pack("IIQ", pid, pid, 7) + recording.words(range(14))),
            (Record.KSYMBOL, pack("QIHH", -0x40000000, 64, 1, 0) + c_string("bpf_prog")),
            (Record.BPF_EVENT, pack("HHIQ", 2, 0, 33, 0)),
            (Record.CGROUP, pack("Q", 7) + c_string("/jobs/a")),
            (Record.TEXT_POKE, padded(pack("QHH", KERNEL_TEXT + 0x110, 5, 20) + bytes(range(25)))),
            (Record.COMM, pack("II", pid, pid) + c_string(f"name{rng.randrange(9)}")),
        ]
    )
    recording.side_band(kind, body, pid=pid, cpu=rng.randrange(4))


def add_sample(recording, rng, code):
    def anywhere():
        return rng.choice([*code, KERNEL_TEXT + 0x110, KERNEL_TEXT + 0x208, 0x99])

    def branch():
        return [anywhere(), anywhere(), rng.choice([1, 2, 6, 10]) | rng.getrandbits(25) << 4]

    count = rng.randrange(4)
    recording.sample(
        rng.choice(recording.events),
        pid=rng.choice([1000, 1001]),
        cpu=rng.randrange(4),
        ip=anywhere(),
        addr=anywhere(),
        period=rng.getrandbits(rng.randrange(1, 40)),
        weight=(rng.getrandbits(12), rng.getrandbits(8), rng.getrandbits(8)),
        data_src=random_data_src(rng),
        callchain=[-128, KERNEL_TEXT + 0x104, -512, *rng.choices(code, k=count), 0x77],
        raw=rng.choice([b"some text here\0", bytes(range(28, 39))]),
        branch_stack=[count] + [word for _ in range(count) for word in branch()],
        regs_user=[2] + [rng.getrandbits(40) for _ in range(4)],
        regs_intr=rng.choice([[0], [2, 1, 2]]),
        phys_addr=rng.getrandbits(40),
        cgroup=rng.choice([3, 4]),
        data_page_size=rng.choice([0, 4096, 1 << 30]),
        code_page_size=2 << 20,
    )


@pytest.fixture
def everything(program, tmp_path):
    """Every kind of event, sample field and record, in shuffled rounds."""
    binary, code = program
    rng = random.Random(7)
    recording = Recording()
    sample_type = ~(Sample.READ | Sample.WEIGHT | Sample.AUX | Sample.STACK_USER)
    common = {"regs_user": 0x10103, "regs_intr": 0x101, "branch_sample_type": 8}
    kinds = {"loads": (4, 0x1CD), "cycles": (0, 0), "branches": (0, 4), "faults": (1, 2)}
    for name, (kind, config) in (kinds | {"bpf": (1, 10), "other": (9, 1)}).items():
        recording.event(name, type=kind, config=config, sample_type=sample_type, **common)
    recording.features[Feature.CLOCK_DATA] = recording.pack("IIQQ", 1, 1, 17 * 10**17, 999)
    recording.kernel_mmap()
    recording.comm("prog", exec=True)
    recording.mmap(binary, 0x400000, 0x20000)
    recording.mmap("/nowhere/data", 0x7F0000, 0x1000, prot="rw-s", build_id=bytes(range(20)))
    recording.side_band(Record.CGROUP, recording.pack("Q", 3) + c_string("/jobs"))
    recording.fork(1001)
    for _ in range(6):
        start = len(recording.records)
        for _ in range(12):
            add_other_records(recording, rng)
            add_sample(recording, rng, code)
            add_sample(recording, rng, code)
        recording.records[start:] = rng.sample(recording.records[start:], 48)
        recording.finish_round()
    recording.exit(1001)
    recording.switch(1001, out=True)
    recording.raw(UserRecord.FINISHED_INIT)
    recording.write(tmp_path / "perf.data")


def test_options(compare, everything):
    for options in [
        "",
        "-G --ns -L",
        "--no-inline --max-stack 3 --reltime",
        f"{SHOW_ALL} -F +misc,+pid --deltatime",
        f"{SHOW_ALL} -C 1,3",
        "--show-round-events -F tid,time",
        "-F +srcline,+dsoff",
        "-F ip,srcline --full-source-path -G",
        "-F sw:+addr -F raw:-ip",
        "--pid 1001 --time 1000.000050,1000.000200",
        "-c prog,name3 -S work,enter -G",
        "--dsos prog --tid 1000",
    ]:
        compare(f"script {options}")


def test_fields(compare, everything):
    rng = random.Random(1)
    names = (
        "comm pid tid cpu misc tod time period event flags addr data_src weight ins_lat retire_lat "
        "cgroup ip sym dso dsoff iregs uregs brstack brstacksym phys_addr "
        "data_page_size code_page_size"
    ).split()
    for _ in range(16):
        compare(f"script -F {','.join(rng.sample(names, 9))} {rng.choice(['', '-G'])}")


def test_record_dump(compare, everything):
    compare("report -D")


def test_spe(compare, tmp_path):
    rng = random.Random(1)
    recording = spe.SpeRecording()
    recording.comm("prog")
    recording.mmap("/nowhere/prog", 0x1000, 0x1000)
    # perf takes calls and returns for memory samples too, so its memory event is left out.
    branches = [(2, payload) for payload in (0, 1, 2, 8, 10, 0x10, 0x12, 0x18)]
    for cpu in [0, 1, 2, 0, 1]:
        records = [
            recording.record(
                0x1000 + 4 * rng.randrange(64),
                op,
                events=rng.getrandbits(11) & (0xC3 if op in branches else 0x73F),
                latency=rng.randrange(500),
                va=None if op in branches else rng.getrandbits(40),
                target=0x1800 if op in branches else None,
                previous_target=rng.choice([None, 0x1400]),
                source=None if op in branches else 8,
            )
            for op in rng.choices([spe.LOAD] * 8 + branches, k=40)
        ]
        recording.trace(*records, cpu=cpu)
    recording.write(tmp_path / "perf.data")
    compare("script --itrace=fmtabi1i")
    compare("script --itrace=fmtabi1il -F +flags,+addr,+weight,+brstack --deltatime")
    compare("report -D")


def test_the_sample_dump_of_a_trace_has_each_access_once(compare, tmp_path):
    recording = spe.SpeRecording()
    recording.comm("prog")
    access = {"va": 0x2000, "events": "l1d_access tlb_access", "source": 0}
    recording.trace(*(recording.record(0x1000, op, **access) for op in [spe.LOAD, spe.STORE] * 2))
    recording.write(tmp_path / "perf.data")
    compare("mem report -D")


def test_deferred_user_frames(compare, tmp_path):
    kernel, deferred, cookie = -128, -640, 7 << 32
    recording = Recording()
    event = recording.event(
        sample_type=MEM_SAMPLE | Sample.CALLCHAIN, defer_callchain=1, defer_output=1
    )
    recording.kernel_mmap()
    recording.mmap("/nowhere/prog", 0x400000, 0x1000)
    for ip in (KERNEL_TEXT + 0x110, KERNEL_TEXT + 0x210):
        recording.sample(event, ip=ip, period=ip & 0xFFF, callchain=[kernel, ip, deferred, cookie])
    recording.side_band(22, recording.words([cookie, 2, 0x400010, 0x400020]))
    recording.write(tmp_path / "perf.data")
    compare("script")
    compare("report --no-children -q -s dso")


def test_the_first_event_of_a_type_decides_its_default_fields(compare, tmp_path):
    poor = MEM_SAMPLE & ~(Sample.CPU | Sample.ADDR | Sample.DATA_SRC)
    for sample_types in [(MEM_SAMPLE, poor), (poor, MEM_SAMPLE)]:
        recording = Recording()
        for sample_type in sample_types:
            recording.sample(recording.event(sample_type=sample_type), ip=0x1000, addr=0x2000)
        recording.write(tmp_path / "perf.data")
        compare("script")


def test_a_timeless_trace_shows_neither_cpu_nor_time(compare, tmp_path):
    recording = spe.SpeRecording(timeless=True)
    recording.comm("prog")
    recording.trace(recording.record(0x1000, tid=None, va=0x2000), cpu=-1, tid=1000)
    recording.write(tmp_path / "perf.data")
    compare("script --itrace=M")


def test_sample_dump(memperf, perf, tmp_path):
    rng = random.Random(1)
    recording = Recording()
    recording.event(sample_type=MEM_SAMPLE | Sample.PHYS_ADDR | Sample.DATA_PAGE_SIZE)
    recording.mmap("/nowhere/prog", 0x400000, 0x1000)
    for _ in range(50):
        fields = {name: rng.getrandbits(30) for name in ("addr", "phys_addr", "weight")}
        ip = rng.choice([0x400100, 0x99])
        recording.sample(ip=ip, data_src=random_data_src(rng), data_page_size=4096, **fields)
    recording.write(tmp_path / "perf.data")
    for options in ["", "-p", "-x, --data-page-size", "-x :: -p --data-page-size"]:
        ours, theirs = (run("mem", "report", "-D", *options.split()) for run in (memperf, perf))
        assert without_known_differences(ours) == without_known_differences(theirs)


@needs_corpus
@pytest.mark.parametrize("name", sorted(path.stem for path in CORPUS.glob("*.data")))
def test_corpus(compare, tmp_path, name):
    (tmp_path / "kallsyms").write_text("")
    source = ["-i", CORPUS / f"{name}.data", "--symfs", tmp_path]
    no_other_trace = "--no-itrace" if "intelpt" in name else ""
    compare(f"script {SHOW_ALL} {no_other_trace} -F +misc,+brstackoff", *source)
    # perf's offsets in a compressed file lead nowhere, and it decodes Intel PT.
    if "zstd" not in name and "intelpt" not in name:
        compare("report -D", *source)
