"""`report` and `mem report` where perf is wrong, or has no counterpart."""

import os
import pty
import random
import struct
from collections import Counter

import pytest
from fixture import spe
from fixture.abi import Feature, Record, Sample, data_src
from fixture.places import CASES
from fixture.recording import MEM_SAMPLE, Recording
from fixture.reports import ANONYMOUS, CONTEXT_USER, Workload, rows

STORE = data_src("store", "l1 hit")


@pytest.fixture(scope="module")
def workload(tmp_path_factory):
    return Workload(tmp_path_factory.mktemp("workload"))


@pytest.fixture
def mem_report(memperf, tmp_path):
    """The text for a recording or a case."""

    def mem_report(recording, *arguments, **options):
        if isinstance(recording, str):
            path = CASES / f"{recording}.data"
        else:
            path = recording.write(tmp_path / "perf.data")
        return memperf("mem", "report", "-f", "-i", path, *arguments, **options)

    return mem_report


@pytest.fixture
def r():
    recording = Recording()
    recording.event()
    recording.comm("prog")
    return recording


@pytest.mark.parametrize(
    ("case", "fields", "expected"),
    [
        ("remote-ram-and-cache", "mem", {"Remote Any cache hit": 99, "Remote RAM hit": 1}),
        ("snoop-fwd-and-peer", "snoop", {"Fwd": 1, "Peer": 9}),
        ("spe-calls-and-returns", "mem_op", {"LOAD": 1}),
        ("spe-bad-byte", "mem", {"RAM hit": 2}),
        ("spe-packet-across-buffers", "mem", {"RAM hit": 3}),
        ("spe-gap-between-buffers", "mem_op", {"LOAD": 1}),
        ("spe-timeless-remap", "dso", {"prog": 1, "later.so": 1}),
        ("spe-per-thread-context", "pid", {"1000:p1000": 3}),
    ],
)
def test_cases(mem_report, case, fields, expected):
    text = mem_report(case, "--itrace=M", "-s", fields)
    assert {value: int(samples) for _, samples, value in rows(text)} == expected


def test_load_without_data_source_takes_its_level_from_events(mem_report):
    text = mem_report("spe-no-data-source", "--itrace=M", "-s", "local_weight,mem")
    assert ["400", "L3 miss"] in [row[2:] for row in rows(text)]


def test_values_that_print_alike_are_one(mem_report):
    texts = [
        tuple(row[2:])
        for row in rows(
            mem_report("same-text-different-bits", "-s", "mem,snoop,tlb,locked,blocked")
        )
    ]
    assert len(texts) == len(set(texts)) == 2


@pytest.mark.parametrize("key", ["mem", "snoop", "tlb", "locked", "blocked", "mem_op"])
def test_any_data_source_gives_one_row_for_each_text(memperf, mem_report, r, key):
    rng = random.Random(key)
    for _ in range(2000):
        r.sample(data_src=rng.getrandbits(46) & rng.getrandbits(46) & rng.getrandbits(46))
    lines = mem_report(r, "-q", "-x", "|", "-F", "sample", "-s", key).split("\n")[:-3]
    counts = [line.split("|") for line in lines]
    assert len({text.strip() for _, text in counts}) == len(counts) > 1
    assert sum(int(count) for count, _ in counts) == 2000


def test_simd_arithmetic_is_a_sample_without_an_address(mem_report):
    by_level = rows(mem_report("spe-simd-arithmetic", "--itrace=M", "-s", "mem_op,mem,snoop"))
    [nr_simd] = [row[1] for row in by_level if row[2:] == ["N/A"] * 3]
    for key in "symbol_daddr", "dcacheline", "object":
        text = mem_report("spe-simd-arithmetic", "--itrace=M", "-s", key)
        assert f"# Note: {nr_simd} SIMD operations" in text
        assert "0000000000000000" not in text


def test_trace_losses_show_in_the_report(mem_report):
    assert "# Note: 1 " in mem_report("spe-bad-byte")
    assert "# Note: " in mem_report("spe-gap-between-buffers")


def test_lost_samples_show_in_the_report(mem_report, r):
    r.sample()
    r.side_band(Record.LOST_SAMPLES, r.words([7]))
    r.side_band(Record.LOST, r.words([1000, 55]))
    text = mem_report(r)
    assert "# Total Lost Samples: 7\n" in text
    assert any(line.startswith("# Note:") and "55" in line for line in text.splitlines())


def test_cut_recording_gives_its_whole_records(memperf, r, tmp_path):
    for _ in range(10):
        r.sample()
    (tmp_path / "perf.data").write_bytes(r.pipe_bytes()[:-8])
    text = memperf("mem", "report", "-s", "comm", status=3)
    assert rows(text) == [["100.00%", "9", "prog"]]
    assert "# Note: " in text


def test_control_characters_are_escaped(mem_report):
    text = mem_report("odd-names", "-s", "comm,pid,dso,sym,dso_daddr")
    assert "\\x1b" in text
    assert all(character >= " " for character in text.replace("\n", ""))
    assert all(row[0].endswith("%") for row in rows(text))


@pytest.mark.parametrize(
    ("options", "samples"),
    [("-C 1", 2), ("-t load", 6), ("-t store", 1), ("-t load,store", 7), ("-U", 4), ("--pid 7", 2)],
)
def test_every_filter_works(mem_report, workload, options, samples):
    r = Recording()
    r.event()
    workload.start(r)
    r.sample(data_src=STORE)
    for _ in range(2):
        r.sample(pid=7, cpu=1)
    for _ in range(4):
        r.sample(ip=workload.symbols["main"])
    text = mem_report(r, "-F", "sample", *options.split())
    assert rows(text) == [[str(samples)]]


def test_filter_applies_to_each_sample_of_a_row(mem_report, r):
    r.comm("other", pid=7)
    r.sample(pid=7, weight=30)
    r.sample(weight=10)
    assert rows(mem_report(r, "-s", "mem", "-c", "prog")) == [["25.00%", "1", "L1 hit"]]


def test_stores_have_no_weight_column(mem_report, r):
    r.sample(data_src=STORE)
    assert "Local Weight" not in mem_report(r, "-t", "store")


def test_breakdowns_of_a_trace(mem_report):
    r = spe.SpeRecording()
    r.trace(r.record(va=8, source=0, latency=25), r.record(va=8, source=14, latency=75))
    text = mem_report(r, "--itrace=M", "-F", "op,cache,mem")
    assert "#    Load       L1  Other      RAM  Other\n" in text
    assert rows(text) == [["100.0%", "25.0%", "75.0%", "75.0%", "25.0%"]]


def test_data_address_alone_groups_across_functions(mem_report, workload):
    r = Recording()
    r.event()
    workload.start(r)
    for function in workload.functions:
        r.sample(ip=function, addr=workload.symbols["table"] + 8)
    assert rows(mem_report(r, "-s", "symbol_daddr")) == [["100.00%", "4", "[.] table+0x8"]]


def test_bss_past_the_file_mapping_has_its_symbol_and_binary(mem_report, workload):
    r = Recording()
    r.event()
    workload.start(r)
    zeroed = workload.symbols["zeroed"]
    r.mmap("//anon", zeroed + 4095 & -4096, 1 << 16, prot="rw-p")
    r.sample(addr=zeroed + 0x8000)
    text = mem_report(r, "-F", "symbol_daddr,dso_daddr")
    assert rows(text) == [["[.] zeroed+0x8000", "prog"]]


def test_kernel_access_names_the_user_mapping(mem_report, r):
    r.mmap("/data/index", ANONYMOUS, 4096, prot="r--p")
    r.sample(ip=0xFFFFFFFF81000000, addr=ANONYMOUS)
    assert rows(mem_report(r, "-s", "dso_daddr")) == [["100.00%", "1", "index"]]


@pytest.mark.parametrize("seed", range(3))
def test_cache_lines_group_alike_in_any_order(mem_report, workload, seed):
    r = Recording()
    r.event()
    workload.start(r)
    line = workload.symbols["table"] + 128 & -64
    for pid, start in (1000, 0x10000), (2000, 0x50000):
        r.mmap("/dev/shm/ring", start, 4096, prot="rw-s", pid=pid, inode=9)
    accesses = [(1000, 0x10048), (2000, 0x50070), (1000, 0x10040), (1000, line), (1000, line + 8)]
    accesses.append((2000, line))
    random.Random(seed).shuffle(accesses)
    for pid, address in accesses:
        r.sample(pid=pid, addr=address)
    in_table = f"[.] table+{line - workload.symbols['table']:#x}"
    assert rows(mem_report(r, "-F", "sample,dcacheline")) == [
        ["3", "[s] 0x0000000000000040"],
        ["2", in_table],
        ["1", in_table],
    ]


def test_group_whose_leader_has_no_samples(mem_report):
    r = Recording()
    r.event("cycles")
    loads = r.event("mem-loads")
    r.features[Feature.GROUP_DESC] = r.pack("I", 1) + r.string("{anon_group}") + r.pack("II", 0, 2)
    r.sample(loads)
    text = mem_report(r, "-s", "mem")
    assert "of events 'anon group { mem-loads }'" in text
    assert rows(text) == [["100.00%", "1", "L1 hit"]]


def test_hierarchy_by_level_then_function(mem_report, r):
    r.sample(ip=1, weight=60)
    r.sample(ip=2, weight=10)
    r.sample(ip=1, weight=30, data_src=data_src(lvl="l2 hit"))
    assert rows(mem_report(r, "-H", "-s", "mem,addr")) == [
        ["70.00%", "2", "L1 hit"],
        ["60.00%", "1", "0x1"],
        ["10.00%", "1", "0x2"],
        ["30.00%", "1", "L2 hit"],
        ["30.00%", "1", "0x1"],
    ]


def test_deep_recursion_counts_once(memperf, workload, tmp_path):
    r = Recording()
    r.event(sample_type=MEM_SAMPLE | Sample.CALLCHAIN)
    workload.start(r)
    lookup, _, outer, main = workload.functions
    for _ in range(3):
        r.sample(ip=lookup, callchain=[CONTEXT_USER, lookup, *[outer] * 700, main])
    r.write(tmp_path / "perf.data")
    assert rows(memperf("report", "-g", "none", "-s", "sym", "--max-stack", "1000")) == [
        ["100.00%", "100.00%", "[.] lookup"],
        ["100.00%", "0.00%", "[.] main"],
        ["100.00%", "0.00%", "[.] outer"],
    ]
    [by_file] = rows(memperf("report", "-g", "none", "-s", "srcfile", "--max-stack", "1000"))
    assert by_file[:2] == ["100.00%", "100.00%"]


@pytest.fixture
def timer_sampled(workload):
    r = Recording()
    r.event("cpu-clock", type=1, config=0, sample_type=MEM_SAMPLE | Sample.RAW)
    r.properties(sampler="timer")
    workload.start(r)
    table = workload.symbols["table"]
    for precision, address in [(1, table), (1, table + 4), (1, table + 8), (4, 0)]:
        raw = struct.pack("<BBH", precision, 0, 4)
        r.sample(ip=workload.functions[0], addr=address, raw=raw, data_src=data_src(lvl="na"))
    return r


def test_timer_sampled_report_says_so(mem_report, timer_sampled):
    text = mem_report(timer_sampled)
    assert "# Precision    : 75.0% exact, 0.0% next, 0.0% unknown, 25.0% none\n" in text
    assert "# Total weight : N/A\n" in text
    assert "# Unnamed data : 25.0% of samples\n#    25.0% no data address\n" in text
    assert rows(text) == [
        ["75.00%", "3", "table", "[.] lookup", "prog", "exact"],
        ["25.00%", "1", "[no address]", "[.] lookup", "prog", "none"],
    ]


def test_timer_shows_no_latency(mem_report, timer_sampled):
    text = mem_report(
        timer_sampled, "-F", "weight1,ins_lat", "-s", "local_weight,weight,ins_lat,mem"
    )
    assert rows(text) == [["N/A"] * 6]


def many_rows(count=30000):
    """A recording, and the samples and weight of each (ip, address)."""
    rng = random.Random(1)
    r = Recording()
    r.event()
    samples, weights = Counter(), Counter()
    for _ in range(count):
        key, weight = (rng.randrange(1, 50), rng.randrange(1, 400)), rng.randrange(1, 4)
        r.sample(
            pid=rng.randrange(1, 9), ip=key[0], addr=key[1], weight=weight, time=rng.randrange(99)
        )
        samples[key] += 1
        weights[key] += weight
    return r, samples, weights


def test_many_rows_are_right_and_the_same_for_any_jobs(memperf, tmp_path):
    r, samples, weights = many_rows()
    r.write(tmp_path / "perf.data")
    text = memperf("mem", "report", "-F", "period,sample,addr,symbol_daddr", "--jobs", 3)
    order = sorted(samples, key=lambda key: (-weights[key], -samples[key], key))
    assert rows(text) == [
        [str(weights[ip, addr]), str(samples[ip, addr]), hex(ip), f"[.] {addr:#018x}"]
        for ip, addr in order
    ]
    for options in ["-s", "+pid"], ["-H", "-s", "comm,sym,dcacheline"]:
        assert len({memperf("mem", "report", *options, "--jobs", jobs) for jobs in (1, 2, 7)}) == 1


def test_failed_write_is_an_error(memperf, r, tmp_path):
    r.sample()
    r.write(tmp_path / "perf.data")
    with open("/dev/full", "w") as full:
        result = memperf.run("report", stdout=full)
    assert result.returncode == 1
    assert "No space left" in result.stderr


def test_closed_pipe_ends_quietly(memperf, r, tmp_path):
    r.sample()
    r.write(tmp_path / "perf.data")
    reader, writer = os.pipe()
    os.close(reader)
    result = memperf.run("report", stdout=writer)
    os.close(writer)
    assert result.stderr == ""


def test_terminal_gets_pager_and_colour(memperf, r, tmp_path):
    r.sample()
    r.write(tmp_path / "perf.data")
    env = {"PAGER": "cat >paged", "TERM": "xterm"}
    assert "\x1b" not in memperf("report", env=env)
    assert not (tmp_path / "paged").exists()
    master, terminal = pty.openpty()
    memperf("report", env=env, stdout=terminal)
    os.close(terminal)
    os.close(master)
    assert "\x1b[31m 100.00%\x1b[m" in (tmp_path / "paged").read_text()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("mem report -s snop", "'snoop'"),
        ("report -F overhed", "'overhead'"),
        ("report -s parent", "lacks perf's --sort key 'parent'"),
        ("report -s symbol_from", "branch stacks"),
        ("report --tui", "--tui"),
        ("report -p main", "-p"),
        ("report -t .", "separator"),
        ("report -g sideways", "sideways"),
        ("report -g", "no call chains"),
        ("report -b", "no branch stacks"),
        ("report --percent-limit 101", "percentage"),
        ("report --time-quantum 3h", "3h"),
        ("mem report -t exec", "neither load nor store"),
    ],
)
def test_refusals_name_the_cause(memperf, r, tmp_path, command, message):
    r.sample()
    r.write(tmp_path / "perf.data")
    result = memperf.run(*command.split())
    assert result.returncode in (1, 2)
    assert message in result.stderr
    assert result.stdout == ""


def test_mem_report_needs_data_sources(memperf, tmp_path):
    r = Recording()
    r.event(sample_type=Sample.IP | Sample.TID)
    r.sample()
    r.write(tmp_path / "perf.data")
    result = memperf.run("mem", "report")
    assert result.returncode == 1
    assert "perf.data: the samples have no data source" in result.stderr


@pytest.mark.parametrize("command", ["report", "script"])
def test_stacks_that_are_not_unwound_get_a_notice(memperf, tmp_path, command):
    r = Recording()
    r.event(sample_type=MEM_SAMPLE | Sample.CALLCHAIN | Sample.STACK_USER, exclude_callchain_user=1)
    r.sample(ip=0x1000)
    r.write(tmp_path / "perf.data")
    assert memperf.run(command).stderr.count("call chains have only kernel frames") == 1
