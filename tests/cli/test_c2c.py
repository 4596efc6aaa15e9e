"""c2c report's tables: the same as perf's, but for the corrections."""

import random
import re

import pytest
from fixture.abi import Feature, Sample, data_src
from fixture.places import CASES, CORPUS, needs_corpus
from fixture.recording import MEM_SAMPLE, Recording
from fixture.spe import LOAD, STORE, SpeRecording

RULE = "=" * 49
CODE, DATA, SHARED = 0x400000, 0x7F0000000000, 0x7F1000000000
GIB = 1 << 30
HITM = data_src(lvl="l3 hit", snoop="hitm", num="l3")
REMOTE_HITM = data_src(lvl="rem_cce1 hit", snoop="hitm")
SOURCES = [
    data_src(),
    data_src(lvl="lfb hit", blk="data"),
    data_src(lvl="l2 hit", blk="addr"),
    data_src(lvl="l2 hit", snoopx="peer"),
    data_src(lvl="l3 hit", snoop="hit"),
    data_src(lvl="l3 hit", snoopx="peer"),
    data_src(lvl="l3 miss"),
    data_src(lvl="l3 hit", snoop="hitm", lock="locked"),
    data_src(lvl="ram hit", snoop="hit"),
    data_src(lvl="ram hit", snoop="miss"),
    data_src(lvl="rem_ram1 hit"),
    data_src(lvl="hit", num="ram", remote=True),
    data_src(lvl="rem_cce1 hit", snoop="hit"),
    data_src(lvl="rem_cce2 hit", snoopx="peer"),
    data_src(lvl="l2 hit", snoop="hitm", num="l2", remote=True, hops=1),
    data_src(lvl="io hit"),
    data_src(lvl="uncached hit"),
    data_src("store"),
    data_src("store", "l1 miss"),
    data_src("store", "na", "na"),
    data_src("na", "na", "na"),
    HITM,
    REMOTE_HITM,
]
OPTIONS = [
    "",
    "--stats",
    "-d lcl -N",
    "-d rmt -NN -c pid,tid",
    "-d peer -N -c tid,iaddr --no-source",
    "-c dso,pid --double-cl",
    "--show-all --full-symbols -c iaddr,pid",
]


def tables(report):
    return report.split(f"\n{RULE}\n                    Diagnosis")[0].splitlines()


def perf_tables(perf, *options):
    return perf("c2c", "report", "--stdio", "-f", *options).replace("-nan%", " 0.0%").splitlines()


def statistics(report):
    return {label: float(n) for label, n in re.findall(r"^  (\S.*?) +: +([\d.]+)", report, re.M)}


def lines(report):
    """The cells of each row in the table of lines."""
    table = report.split("Shared Data Cache Line Table")[1].split("Pareto")[0]
    return [row.split() for row in table.splitlines() if re.match(r" +\d+ +0x", row)]


def processes(recording, pids=(1000, 2000)):
    for pid in pids:
        recording.comm(f"p{pid}", pid)
        recording.mmap("/example/prog", CODE, 0x1000, pid=pid)
        recording.mmap("/example/a-library-with-a-long-name.so", CODE + 0x1000, 0x1000, pid=pid)
        recording.mmap("//anon", DATA, GIB, DATA, "rw-p", pid)
        for tid in pid + 1, pid + 2:
            recording.fork(pid, tid, pid)
    return recording


def random_address(rng):
    return DATA + 64 * int(rng.paretovariate(0.5) % 4096) + rng.choice([0, 0, 8, 12, 56])


def latency(rng):
    """Multiples of 840 have whole means, where perf's rounding would depend on the order."""
    return 840 * rng.randrange(1, 5)


def random_recording(seed, samples=1500):
    rng = random.Random(seed)
    recording = Recording(cpus=12, nodes=3)
    recording.event()
    recording.event("cpu/mem-stores/P")
    processes(recording)
    for _ in range(samples):
        pid = rng.choice([1000, 2000])
        recording.sample(
            pid=pid,
            tid=pid + rng.randrange(3),
            cpu=rng.randrange(12),
            ip=CODE + rng.choice([0x10, 0x24, 0x1008, 0x1100, 0x2040]),
            addr=random_address(rng),
            data_src=rng.choice(SOURCES),
            weight=latency(rng),
        )
    return recording


@pytest.mark.parametrize("seed, options", list(enumerate(OPTIONS)))
def test_generated_samples_print_as_in_perf(memperf, perf, tmp_path, seed, options):
    random_recording(seed).write(tmp_path / "perf.data")
    report = memperf("c2c", "report", "--stdio", *options.split())
    assert tables(report) == perf_tables(perf, *options.split())


@pytest.mark.parametrize("options", ["", "-d tot --show-all -c tid"])
def test_spe_records_count_once_as_in_perf(memperf, perf, tmp_path, options):
    rng = random.Random(1)
    recording = processes(SpeRecording(), [1000])
    for cpu in range(4):
        records = [
            recording.record(
                CODE + 4 * rng.randrange(3),
                rng.choice([LOAD, LOAD, STORE]),
                tid=1000 + cpu % 3,
                events="retired l1d_access tlb_access",
                va=random_address(rng),
                source=rng.choice([0, 8, 9, 10, 11, 13, 14]),
                latency=latency(rng),
            )
            for _ in range(200)
        ]
        recording.trace(*records, cpu=cpu)
    recording.write(tmp_path / "perf.data")
    report = memperf("c2c", "report", *options.split())
    assert statistics(report)["Total records"] == 800
    assert tables(report) == perf_tables(perf, *options.split())


def without_corrections(report):
    """Drops PA cnt, rejected kernel accesses to user data, and the names that perf takes from this
    machine's kernel, with the widths that follow from them."""
    wrong = r"(?<= \d )      \d |Rejects.*|\[k\] \S+|(?<=kallsyms\])  \S+|^# \..*"
    return [re.sub(wrong, "", line).split() for line in report]


@needs_corpus
@pytest.mark.parametrize("options", OPTIONS[:-1])
def test_real_recording_prints_as_in_perf(memperf, perf, options):
    arguments = ["-i", CORPUS / "c2c-cometlake-6.15.data", *options.split()]
    ours = tables(memperf("c2c", "report", "-f", *arguments))
    assert without_corrections(ours) == without_corrections(perf_tables(perf, *arguments))


def test_symbols_and_source_lines_print_as_in_perf(memperf, perf, tmp_path, compile_program):
    name = "a_function_whose_name_is_longer_than_the_column"
    source = f"int {name}(int *p) {{ return ++*p; }}\nint main(void) {{}}\n"
    program = compile_program(source, "-no-pie", name="a-program-whose-name-is-long-too")
    recording = Recording()
    recording.event()
    recording.comm("prog")
    recording.mmap(program, 0x400000, 0x2000)
    recording.mmap("//anon", DATA, GIB, DATA, "rw-p")
    for ip in range(0x401020, 0x401180, 0x10):
        recording.sample(ip=ip, addr=DATA, data_src=HITM, weight=10)
    recording.write(tmp_path / "perf.data")
    for options in [], ["--full-symbols"]:
        report = memperf("c2c", "report", *options)
        assert tables(report) == perf_tables(perf, *options)
        assert (name in report) == bool(options)


def one_event(**options):
    recording = Recording(**options)
    recording.event(sample_type=MEM_SAMPLE | Sample.PHYS_ADDR)
    return processes(recording)


def report_on(memperf, recording, *options):
    return memperf("c2c", "report", "-i", recording.write(memperf.folder / "it.data"), *options)


def test_remote_hitm_is_not_dram_too(memperf):
    counts = statistics(memperf("c2c", "report", "-f", "-i", CASES / "remote-hitm.data"))
    assert counts["Load Operations"] == counts["Load Remote HITM"] == 10
    assert counts["Load LLC Misses"] == 10
    assert counts["Load Remote DRAM"] == counts["Load MESI State Exclusive"] == 0


@pytest.mark.parametrize(
    "source, place",
    [
        (data_src(lvl="hit", snoopx="fwd", num="any_cache", remote=True), "Load Remote HIT"),
        (data_src(lvl="hit", snoop="hit", num="l4", remote=True), "Load Remote HIT"),
        (data_src(lvl="l3 hit", num="l3", remote=True), "Load Remote HIT"),
        (data_src(lvl="rem_ram1 hit", snoop="hit", num="l3", remote=True), "Load Remote DRAM"),
        (data_src(lvl="ram hit", num="ram", remote=True), "Load Remote DRAM"),
        (data_src(lvl="l3 rem_cce1 hit", snoop="hitm", num="any_cache", hops=1), "Load LLC hit"),
    ],
)
def test_a_load_has_one_source(memperf, source, place):
    recording = one_event()
    recording.sample(ip=CODE, addr=DATA, data_src=source)
    counts = statistics(report_on(memperf, recording, "--stats"))
    places = "LLC hit,Remote HITM,Remote HIT,Local DRAM,Remote DRAM".split(",")
    assert [f"Load {name}" for name in places if counts[f"Load {name}"]] == [place]


def test_private_copies_of_a_page_are_two_lines(memperf):
    report = memperf("c2c", "report", "-f", "-i", CASES / "private-pages.data")
    assert [(row[1], row[5]) for row in lines(report)] == [
        ("0x5000003e8000", "10"),
        ("0x5000007d0000", "10"),
    ]
    assert "verdict:" not in report
    assert "nan" not in report


@pytest.mark.parametrize(
    "first, second, nr_lines",
    [
        ({"path": "/a", "inode": 5}, {"path": "/link-to-a", "inode": 5}, 1),
        ({"path": "/a", "inode": 5}, {"path": "/a", "inode": 6}, 2),
        ({"path": "/a", "build_id": b"1" * 20}, {"path": "/a", "build_id": b"1" * 20}, 1),
        ({"path": "/a", "build_id": b"1" * 20}, {"path": "/b", "build_id": b"2" * 20}, 2),
        (
            {"path": "/dev/zero (deleted)", "inode": 5},
            {"path": "/dev/zero (deleted)", "inode": 6},
            2,
        ),
        ({"path": "/SYSV00000000 (deleted)", "inode": 5}, {"path": "/memfd:a", "inode": 5}, 2),
        ({"path": "/SYSV0000002a (deleted)"}, {"path": "/SYSV0000002a (deleted)"}, 1),
    ],
)
def test_shared_mappings_are_one_line_if_of_one_file(memperf, first, second, nr_lines):
    recording = one_event()
    recording.mmap(start=SHARED, size=0x2000, prot="rw-s", pid=1000, **first)
    recording.mmap(start=SHARED + GIB, size=0x1000, pgoff=0x1000, prot="rw-s", pid=2000, **second)
    recording.sample(pid=1000, ip=CODE, addr=SHARED + 0x1040, data_src=HITM)
    recording.sample(pid=2000, ip=CODE, addr=SHARED + GIB + 0x48, data_src=HITM)
    assert len(lines(report_on(memperf, recording))) == nr_lines


def test_fork_copies_private_memory_and_keeps_shared(memperf):
    recording = one_event()
    recording.mmap("//anon", SHARED, 0x1000, SHARED, "rw-s")
    recording.fork(3000)
    for pid in 1000, 3000:
        for address in DATA, SHARED:
            recording.sample(pid=pid, ip=CODE, addr=address, data_src=HITM)
    found = [(int(row[1], 16), row[5]) for row in lines(report_on(memperf, recording))]
    assert found == [(SHARED, "2"), (DATA, "1"), (DATA, "1")]


def test_kernel_and_user_accesses_to_user_data_are_one_line(memperf):
    recording = one_event()
    recording.kernel_mmap()
    recording.sample(ip=CODE, addr=DATA, data_src=HITM)
    recording.sample(ip=0xFFFFFFFF81000100, addr=DATA, data_src=HITM)
    report = report_on(memperf, recording)
    assert [row[5] for row in lines(report)] == ["2"]
    assert statistics(report)["No Page Map Rejects"] == 0


def test_physical_lines_are_counted_once_and_placed_on_nodes(memperf):
    recording = one_event(nodes=4)
    blocks = [[node, 1, 4, 1 << node] for node in range(4)]
    recording.features[Feature.MEM_TOPOLOGY] = recording.words([1, GIB, 4, *sum(blocks, [])])
    for physical in [0x1000, GIB, 0x1008, GIB, 3 * GIB, 0x1000]:
        recording.sample(ip=CODE, addr=DATA + physical % 64, data_src=HITM, phys_addr=physical)
    report = report_on(memperf, recording)
    assert lines(report)[0][2:4] == ["0-1,3", "3"]
    assert re.findall(r"% +(0x.) +(\S+) +(\d)", report) == [
        ("0x0", "0-1,3", "3"),
        ("0x8", "0", "1"),
    ]


@pytest.mark.parametrize(
    "size, options, nr_lines", [(64, [], 4), (128, [], 2), (128, ["--double-cl"], 1)]
)
def test_line_size_is_the_recordings(memperf, size, options, nr_lines):
    recording = one_event()
    recording.features[Feature.CLN_SIZE] = recording.pack("I", size)
    for offset in range(0, 256, 64):
        recording.sample(ip=CODE, addr=DATA + offset, data_src=HITM)
    assert len(lines(report_on(memperf, recording, *options))) == nr_lines


def test_result_does_not_depend_on_how_it_is_read(memperf, tmp_path):
    recording = random_recording(9, samples=6000)
    start = len(recording.records) - 6000
    recording.records += recording.records[start:] * 11
    expected = report_on(memperf, recording, "--jobs", 1)
    assert "verdict:" in expected
    assert report_on(memperf, recording, "--jobs", 5) == expected
    assert report_on(memperf, recording, "--memory", 0) == expected
    piped = memperf("c2c", "report", "-i", "-", input=recording.pipe_bytes(), text=False)
    assert piped.decode() == expected

    samples = recording.records[start:]
    random.Random(0).shuffle(samples)
    recording.records[start:] = samples
    assert report_on(memperf, recording) == expected

    result = memperf.run("c2c", "report", "-i", "it.data", "--memory", 0, env={"TMPDIR": "gone"})
    assert (result.returncode, result.stdout) == (1, "")
    assert "cannot keep samples in a temporary file in gone: No such file" in result.stderr


def test_filters_apply(memperf):
    recording = one_event()
    for pid, cpu in (1000, 0), (2000, 1), (2000, 2):
        recording.sample(pid=pid, cpu=cpu, ip=CODE, addr=DATA, data_src=HITM)
    for options, count in (["--pid", 2000], 2), (["-C", 0], 1), (["--comms", "p1000"], 1):
        assert statistics(report_on(memperf, recording, *options))["Total records"] == count


def test_lost_samples_are_reported(memperf, tmp_path):
    recording = one_event()
    recording.sample(ip=CODE, addr=DATA, data_src=HITM)
    recording.side_band(13, recording.words([7]))
    result = memperf.run("c2c", "report", "-i", recording.write(tmp_path / "it.data"))
    assert re.search(r"\b7 samples.* lost|lost.*\b7 samples", result.stdout + result.stderr)


def test_odd_names_are_escaped(memperf):
    report = memperf("c2c", "report", "-f", "-i", CASES / "odd-names.data", "-c", "tid,iaddr")
    assert "\\x1b" in report
    assert not re.search(r"[\x00-\x09\x0b-\x1f]", report)


@pytest.mark.parametrize(
    "options, message",
    [("-d rnt", "rmt"), ("-c pid,iadr", "iaddr"), ("-g", "does not have perf's option '-g'")],
)
def test_bad_options_are_explained(memperf, options, message):
    result = memperf.run("c2c", "report", *options.split())
    assert result.returncode == 2
    assert message in result.stderr
