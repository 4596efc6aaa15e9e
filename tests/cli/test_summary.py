"""mem summary: its findings, its numbers, and that it stays on one screen."""

import json
import os
import platform
import pty
import random
import re

import pytest
from fixture import spe
from fixture.abi import Record, Sample, data_src
from fixture.heap import add_object, add_site
from fixture.places import CORPUS, ROOT, needs_corpus
from fixture.recording import MEM_SAMPLE, PID, Recording
from fixture.summaries import GIB, HEAP, L1, RAM, REMOTE_RAM, STORE, Scene, build_program

WORKLOADS = ROOT / "tests" / "workloads"
NOT_PARALLEL = 77
live = pytest.mark.skipif(platform.machine() != "x86_64", reason="the timer sampler needs x86-64")


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    return build_program(tmp_path_factory.mktemp("summary"))


def screen(memperf, *options, **more):
    """The text, which must fit and be printable, with its wrapped lines joined."""
    text = memperf("mem", "summary", *options, **more)
    assert len(text.splitlines()) <= 60 and max(map(len, text.splitlines())) <= 100, text
    assert text.replace("\n", "").isprintable(), text
    return re.sub(r"\n {13}", " ", text)


def document(memperf, *options, **more):
    return json.loads(memperf("mem", "summary", "--format", "json", *options, **more))


def findings(memperf, *options):
    return [(f["kind"], f["object"], f["percent"]) for f in document(memperf, *options)["findings"]]


def timer_scene(program):
    recording = Recording()
    recording.event("cpu-clock:u", type=1, config=0, sample_type=MEM_SAMPLE | Sample.RAW)
    recording.properties(sampler="timer")
    return Scene(program, recording)


def tick(scene, data, **fields):
    source = data_src(lvl="na", snoop="na")
    scene.access(
        1, data, source, 0, period=250_000, raw=bytes([1 if data else 4, 0, 8, 0]), **fields
    )


def test_the_whole_screen(memperf, program):
    scene = Scene(program, config1=30)
    scene.access(30, "table", RAM, 300, stride=4096)
    scene.access(100, "small", L1, 10)
    scene.access(5, "small", STORE, 0, period=100_000)
    scene.write(memperf)
    assert memperf("mem", "summary") == (
        """\
Summary of perf.data: 135 samples

FINDINGS, by share of cost
1. 90.0%  Waiting for DRAM on table, a global of 16 MiB
   Evidence: 30 samples missed every cache, which is 100% of the cost of this data.
   Where:    prog.c:4 in look_up (100.0% of this cost)
   Try:      keep the hot fields together and small, visit the data in address order or in blocks
             that fit the cache, or prefetch it.

  Cost   Samples  LEVEL                                 Median    99th  (cycles)
 90.0%        30  RAM                                      300     300
 10.0%       100  L1                                        10      10
     -         5  store, L1

  Cost   Samples  OBJECT
 90.0%        30  table  (prog, 16 MiB)
 10.0%       105  small  (prog, 64 bytes)

  Cost   Samples  FUNCTION
100.0%       135  look_up  (prog)

  Cost   Samples  MEMBER
 90.0%        30  struct row[1048576] +0 (table[].key)
 10.0%       105  long int[8] +0 (small[0])

HOW TO READ THIS
 - Sampled by cpu/mem-loads,ldlat=30/P.
 - Cost is period times latency; the 5 of 135 samples that have no latency add none.
 - The latency threshold is 30 cycles. Faster accesses, and so most cache hits, were not sampled:
   these shares are not hit rates.
 - Lost: nothing.
 - Unnamed data has 0.0% of the cost.
"""
    )


@pytest.mark.parametrize(
    ("source", "kinds"),
    [
        (RAM, ["dram"]),
        (data_src(lvl="l3 miss"), ["dram"]),
        (data_src(lvl="l1 miss"), []),
        (data_src(lvl="lfb hit"), []),
        (REMOTE_RAM, ["dram", "remote"]),
        (data_src(lvl="hit", num="any_cache", remote=True, hops=2), ["remote"]),
        (data_src(lvl="hit", num="l2", remote=True, hops=1), []),
        (data_src(tlb="l2 miss"), ["tlb"]),
        (data_src(lock="locked"), ["atomic"]),
    ],
)
def test_each_kind_of_finding(memperf, program, source, kinds):
    scene = Scene(program)
    scene.access(20, "table", source, 100)
    scene.access(200, "small")
    scene.write(memperf)
    assert findings(memperf) == [(kind, "table", 50.0) for kind in kinds]


@pytest.mark.parametrize(("count", "weight"), [(19, 10_000), (100, 5)])
def test_thin_evidence_gives_no_finding(memperf, program, count, weight):
    scene = Scene(program)
    scene.access(count, "table", RAM, weight)
    scene.access(1000, "small")
    scene.write(memperf)
    assert "FINDINGS\n   None:" in screen(memperf)


def test_a_cost_spread_over_many_objects_is_one_finding(memperf, program):
    scene = Scene(program)
    for site in range(50):
        add_site(scene.recording, site, "make", "a.c", site + 1)
        add_object(scene.recording, site, HEAP + 4096 * site, 64)
        scene.access(2, HEAP + 4096 * site, RAM)
    scene.write(memperf)
    assert findings(memperf) == [("dram", None, 100.0)]
    assert "prog.c:4 in look_up" in screen(memperf)


def test_periods_weigh_costs_and_percentiles(memperf, program):
    scene = Scene(program)
    scene.access(1, "table", RAM, 200, period=980)
    scene.access(19, "table", RAM, 4095, period=1)
    scene.access(1, "table", RAM, 100_001, period=1)
    scene.access(50, "table", RAM, 0, period=1000)
    scene.write(memperf)
    (level,) = document(memperf)["levels"]
    assert (level["median"], level["p99"], level["samples"]) == (200, 4095, 71)
    assert level["cost"] == 980 * 200 + 19 * 4095 + 100_001
    assert level["histogram"] == [[192, 224, 98.0], [3584, 4096, 1.9], [98304, 114688, 0.1]]


def test_core_types_merge(memperf, program):
    recording = Recording()
    events = [recording.event(f"cpu_{core}/mem-loads/P") for core in ("core", "atom")]
    scene = Scene(program, recording)
    for event in events:
        scene.access(10, "table", RAM, event=event)
    scene.write(memperf)
    assert findings(memperf) == [("dram", "table", 100.0)]


def test_an_spe_record_counts_once_at_the_traces_period(memperf, program):
    scene = Scene(program, spe.SpeRecording(period=4096))
    recording = scene.recording
    recording.events[0].config2 = 25
    access = {"va": program["table"], "latency": 50, "source": 0}
    events = "retired l1d_access tlb_access tlb_walk"
    atomic = spe.LOAD[0], 0b110
    recording.trace(
        *(recording.record(program["look_up"], events=events, **access) for _ in range(30)),
        *(recording.record(program["count_hit"], atomic, **access) for _ in range(20)),
    )
    scene.write(memperf)
    result = document(memperf)
    assert (result["samples"], result["cost"]) == (50, 50 * 50 * 4096)
    assert result["sampling"]["latency_threshold"] == 25
    assert findings(memperf) == [("tlb", "table", 60.0), ("atomic", "table", 40.0)]
    memperf("mem", "summary", "--itrace=i1i", status=2)


def test_false_sharing_names_both_lines_and_stores_add_no_cost(memperf, program):
    scene = Scene(program)
    scene.contend(20, period=100_000)
    scene.access(400, "small")
    scene.write(memperf)
    text = screen(memperf)
    assert "1. 50.0%  False sharing of counters.hits and counters.misses" in text
    assert "prog.c:5 in count_hit writes counters.hits; prog.c:6 in count_miss writes" in text
    (line,) = document(memperf)["contended_lines"]
    assert line["address"] == hex(program["counters"])
    assert [(m["offset"], m["writers"]) for m in line["members"]] == [
        (0, [PID + 1]),
        (8, [PID + 2]),
    ]


def test_a_cheap_contended_line_keeps_its_place_among_costlier_findings(memperf, program):
    scene = Scene(program)
    scene.contend()
    for data in ("table", "small", HEAP):
        scene.access(30, data, data_src(lvl="rem_ram1 hit", tlb="l2 miss"), 5000)
    scene.write(memperf)
    assert len(findings(memperf)) == 10
    assert re.search(r"False sharing.*\n(   .*\n)+   \d more", screen(memperf))


def test_nodes(memperf, program):
    scene = Scene(program, nodes=2)
    scene.access(3, "table", RAM, cpu=0, phys_addr=4096)
    scene.access(1, "table", REMOTE_RAM, cpu=0, phys_addr=GIB)
    scene.access(4, "table", RAM, cpu=3)
    scene.write(memperf)
    pairs = [(n["cpu_node"], n["memory_node"], n["percent"]) for n in document(memperf)["nodes"]]
    assert pairs == [(0, 0, 37.5), (0, 1, 12.5)]


@pytest.mark.parametrize(
    ("data", "offsets", "words"),
    [
        ("table", random.Random(1).sample(range(0, 1 << 24, 64), 600), "jumps about"),
        ("table", range(0, 600 << 14, 1 << 14), "sweep it in address order"),
        ("table", [0, 1 << 23] * 300, None),
        ("small", [0, 8] * 300, None),
    ],
)
def test_a_timer_finding_needs_data_too_wide_for_the_cache(memperf, program, data, offsets, words):
    scene = timer_scene(program)
    for offset in offsets:
        tick(scene, program[data] + offset)
    for _ in range(200):
        tick(scene, 0)
    scene.write(memperf)
    text = screen(memperf)
    assert findings(memperf) == ([("stall", "table", 75.0)] if words else [])
    assert (words or "None:") in text
    assert "0.20 s of CPU time" in text and "75.0% exact" in text
    assert not re.search("DRAM|LEVEL|Median|threshold", text)


def test_a_recording_of_no_memory_events_shows_only_functions(memperf, program):
    recording = Recording()
    recording.event("cycles", type=0, config=0, sample_type=Sample.IP | Sample.TID | Sample.TIME)
    scene = Scene(program, recording)
    scene.access(30, 0)
    scene.write(memperf)
    text = screen(memperf)
    assert re.findall(r"Samples  (\w+)", text) == ["FUNCTION"]
    assert "No sample has a data address" in text and "No sample has a latency" in text


def test_no_samples(memperf, program):
    Scene(program).write(memperf)
    assert "no samples" in screen(memperf, "--html", "page.html")
    assert document(memperf)["objects"] == []


def test_losses_and_unnamed_data(memperf, program):
    scene = Scene(program)
    scene.access(60, HEAP)
    scene.access(30, "small")
    scene.recording.side_band(Record.LOST, scene.recording.words([1000, 10]))
    scene.recording.side_band(Record.LOST_SAMPLES, scene.recording.words([10]))
    scene.write(memperf)
    text = screen(memperf)
    assert "Lost: 10 samples, 10.0% of all." in text
    assert (
        "Unnamed data has 66.7% of the cost: heap or anonymous memory (record with --heap)" in text
    )


def test_recordings_merge_by_name(memperf, program):
    for name, start in (("a.data", HEAP), ("b.data", HEAP + 4096)):
        scene = Scene(program)
        add_site(scene.recording, start % 7, "make", "a.c", 7)
        add_object(scene.recording, start % 7, start, 640)
        scene.access(10, start, RAM, 400)
        scene.contend()
        scene.write(memperf, name)
    both = ["-i", "a.data", "-i", "b.data"]
    assert findings(memperf, *both) == [
        ("false_sharing", None, 50.0),
        ("dram", "heap: make (a.c:7)", 50.0),
    ]
    result = document(memperf, *both)
    assert result["inputs"][1] == {"path": "b.data", "host": "host"}
    assert result["functions"][0]["build_id"] == program.build_id.hex()
    assert "allocations of up to 640 bytes" in screen(memperf, *both)

    scene = timer_scene(program)
    tick(scene, HEAP)
    scene.write(memperf, "timer.data")
    result = memperf.run("mem", "summary", *both, "-i", "timer.data")
    assert result.returncode == 1 and "costs do not add" in result.stderr


def crowded(program, seed):
    """Everything at once, with names that are long, wide, or not text at all."""
    chance = random.Random(seed)
    recording = Recording(nodes=2)
    for _ in range(4):
        recording.event("e" * 300, sample_type=MEM_SAMPLE | Sample.PHYS_ADDR, config1=30)
    scene = Scene(program, recording, nodes=2)
    for i, piece in enumerate([b"x", b"\xff\x1b[31m\n", "\u4e16".encode(), b"a b "]):
        name = piece * chance.choice([1, 20, 300])
        recording.mmap(f"/{i}", HEAP + GIB + (i << 20), 1 << 20, prot="rw-p")
        recording.extension(2, recording.pack("IIQ", i, 1, 1) + b"\0".join([name] * 3) + b"\0")
        add_object(recording, i, HEAP + (i << 20), 1 << 20)
        scene.contend(10, HEAP + (i << 20), comm=piece[:15])
    for _ in range(3000):
        level = chance.choice(["l1 hit", "l2 hit", "l3 miss", "ram hit", "rem_ram1 hit", "na"])
        source = data_src(
            chance.choice(["load", "store"]),
            level,
            tlb="l2 miss",
            lock=chance.choice(["", "locked"]),
        )
        start = chance.choice(
            [0, 1 << 63, 4096, program["table"], *range(HEAP, HEAP + (5 << 20), 1 << 20)]
        )
        scene.access(
            1,
            start and start + chance.randrange(1 << 20),
            source,
            chance.choice([0, 5, 5, 300, 70_000]),
            event=chance.choice(recording.events),
            cpu=chance.randrange(4),
            phys_addr=chance.randrange(2 * GIB),
        )
    recording.side_band(Record.LOST, recording.words([1000, 10]))
    return scene


@pytest.mark.parametrize("seed", range(2))
def test_any_input_fits_and_gives_one_result(memperf, program, seed):
    scene = crowded(program, seed)
    scene.write(memperf)
    assert "more: see --html" in screen(memperf)
    outputs = [
        (
            memperf("mem", "summary", "--format=json", "--html=p.html", "--jobs", jobs),
            (memperf.folder / "p.html").read_bytes().decode(),
        )
        for jobs in (1, 5)
    ]
    assert outputs[0] == outputs[1]
    piped = document(memperf, "-i", "-", input=scene.recording.pipe_bytes(), text=False)
    for part in ("findings", "levels", "objects", "functions", "members", "nodes"):
        assert piped[part] == json.loads(outputs[0][0])[part]


@needs_corpus
def test_the_corpus_leads_to_the_line_with_most_hitms(memperf):
    text = screen(memperf, "-f", "-i", CORPUS / "c2c-cometlake-6.15.data")
    assert re.search(r"sharing of 0xffff8ce9afe0a740\n.*HITMs.*\n.*reader.out", text)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("perf.data", "Put -i before a recording"),
        ("-i ./prog -- true", "either a recording to read or a command"),
        ("./prog -- true", "unexpected argument './prog'"),
        ("--", "no command follows"),
        ("-o - -- true", "-o must name a file"),
        ("--html ./perf.data", "would overwrite the recording"),
        ("--format csv", "neither text nor json"),
    ],
)
def test_refusals(memperf, program, arguments, message):
    before = Scene(program).write(memperf).read_bytes()
    result = memperf.run("mem", "summary", *arguments.split())
    assert result.returncode == 2 and message in result.stderr
    assert (memperf.folder / "perf.data").read_bytes() == before


def test_a_page_that_cannot_be_written_is_an_error(memperf, program):
    Scene(program).write(memperf)
    result = memperf.run("mem", "summary", "--html", "/dev/full")
    assert result.returncode == 1 and "No space left" in result.stderr


TIMER = ["--sampler=timer", "-N"]


@live
def test_the_demo_names_its_array_and_line(memperf, compile_program):
    source = WORKLOADS / "demo.c"
    lines = source.read_text().splitlines()
    line = 1 + next(i for i, text in enumerate(lines) if "accounts[payee]" in text)
    text = screen(memperf, *TIMER, "--", compile_program(source, name="demo"))
    assert re.search(r"1\. \d\d\.\d%  Stalled on accounts, a global of 128 MiB", text)
    assert f"demo.c:{line} in settle_payments" in text
    assert text.endswith(screen(memperf))


@live
@pytest.mark.parametrize("fixed", [False, True])
def test_false_sharing_before_and_after_its_fix(memperf, compile_program, fixed):
    binary = compile_program(WORKLOADS / "sharing.c", "-D_GNU_SOURCE", *["-DPADDED"] * fixed)
    result = memperf.run("mem", "summary", *TIMER, "--format=json", "--", binary, "heap")
    if result.returncode == NOT_PARALLEL:
        pytest.skip("two threads never ran at the same time for long enough")
    summary = json.loads(result.stdout)
    assert summary["objects"][0]["name"].startswith("heap: open_ledger")
    assert [finding["kind"] for finding in summary["findings"]] == ["false_sharing"] * (not fixed)
    for finding in summary["findings"]:
        assert re.search(r"sharing.c:\d+ in deposit writes credits", finding["where"])
        assert re.search(r"sharing.c:\d+ in withdraw writes debits", finding["where"])


@live
def test_only_the_command_gets_the_heap_library(memperf):
    show = 'echo "preload=$LD_PRELOAD" >'
    for option, expected in ([], "libmemperf-heap.so\n"), (["--no-heap"], "preload=\n"):
        controller, terminal = pty.openpty()
        command = ["--", "sh", "-c", f"{show} command; exit 7"]
        pager = {"PAGER": f"{show} pager; cat > shown"}
        memperf("mem", "summary", *TIMER, *option, *command, env=pager, stdout=terminal, status=7)
        os.close(controller)
        os.close(terminal)
        assert (memperf.folder / "command").read_text().endswith(expected)
        assert (memperf.folder / "pager").read_text() == "preload=\n"
        assert "FINDINGS" in (memperf.folder / "shown").read_text()


def test_missing_binaries_take_one_line(memperf, program):
    scene = Scene(program)
    scene.access(30, "small")
    for number in range(10):
        scene.recording.mmap(f"/missing/lib{number}.so", GIB + 4096 * number, 4096)
        scene.recording.sample(ip=GIB + 4096 * number, addr=HEAP, weight=10)
    scene.write(memperf)
    result = memperf.run("mem", "summary")
    assert result.stderr == ""
    assert result.stdout.endswith(
        " - No symbols for 25.0% of the cost. 'memperf mem report' lists the binaries to supply.\n"
    )


def test_the_cost_of_a_source_line_adds_up_over_recordings(memperf, program):
    inputs = []
    for function in ("count_hit", "look_up", "look_up", "look_up"):
        scene = Scene(program)
        scene.access(30, "table", RAM, 300, stride=4096, function=function)
        inputs += ["-i", scene.write(memperf, f"{len(inputs)}.data")]
    assert "prog.c:4 in look_up (75.0% of this cost)" in screen(memperf, *inputs)


def test_the_longest_evidence_of_a_plain_case_is_whole(memperf, program):
    scene = Scene(program)
    scene.contend(600)
    scene.write(memperf)
    assert "..." not in screen(memperf)
