"""The exports of reports, read back by other programs' parsers."""

import os
import pty
import re

import pytest
from fixture import spe
from fixture.abi import Feature, Sample, data_src
from fixture.exports import Profile, as_csv, sums, table
from fixture.places import CORPUS, needs_corpus
from fixture.recording import MEM_SAMPLE, PID, Recording
from fixture.reports import Workload, rows

BUILD_ID = bytes(range(1, 21))
DATA = 0x7F0000000000


@pytest.fixture(scope="module")
def workload(tmp_path_factory):
    return Workload(tmp_path_factory.mktemp("workload"))


def small(host="host", name="prog"):
    r = Recording()
    r.features[Feature.HOSTNAME] = r.string(host)
    r.event("loads", sample_type=MEM_SAMPLE | Sample.DATA_PAGE_SIZE)
    r.comm(name)
    r.mmap("/nowhere/prog", 0x400000, 0x1000, build_id=BUILD_ID)
    r.mmap("/nowhere/libx.so", 0x500000, 0x1000)
    r.sample(ip=0x400010, addr=2**64 - 8, weight=30, period=5, cpu=2, data_page_size=2 << 20)
    r.sample(ip=0x500010, data_src=data_src("store", "na", "na"))
    return r


def test_values_need_no_cleaning(memperf, tmp_path):
    small(name="=cmd").write(tmp_path / "perf.data")
    command = ["mem", "report", "-s", "comm,pid,cpu,time,mem,sym,dso,symbol_daddr,local_weight"]
    command += ["--data-page-size", "-F", "+weight1"]
    common = {"version": 1, "host": "host", "event": "loads", "sample": 1, "comm": "=cmd"}
    common |= {"pid": PID, "time": 1000 * 10**9, "symbol": "0x0000000000000010"}
    load = {"build_id": BUILD_ID.hex(), "overhead": 96.774194, "period": 30, "weight1": 30.0}
    load |= {"cpu": 2, "mem": "L1 hit", "dso": "prog", "symbol_daddr": "0xfffffffffffffff8"}
    load |= {"local_weight": 30, "data_page_size": 2 << 20}
    store = dict.fromkeys(load) | {"overhead": 3.225806, "period": 1, "cpu": 0, "dso": "libx.so"}
    expected = [common | load, common | store]
    assert table(memperf, "jsonl", *command) == expected
    assert table(memperf, "csv", *command) == [row | {"comm": "'=cmd"} for row in as_csv(expected)]


def test_a_row_has_a_build_id_if_all_its_samples_have_the_same(memperf, tmp_path):
    small().write(tmp_path / "perf.data")

    def build_ids(keys):
        return [row["build_id"] for row in table(memperf, "jsonl", "mem", "report", "-s", keys)]

    assert build_ids("mem") == [BUILD_ID.hex(), None]
    assert build_ids("comm") == [None]
    assert build_ids("comm,build_id") == [BUILD_ID.hex(), None]
    assert [row["build_id"] for row in table(memperf, "jsonl", "script", "-F", "comm")] == [
        BUILD_ID.hex(),
        None,
    ]


def test_a_breakdown_has_a_column_for_every_class(memperf, tmp_path):
    small().write(tmp_path / "perf.data")
    [row] = table(memperf, "jsonl", "mem", "report", "-F", "op,dtlb,ins_lat", "-s", "ins_lat")
    assert (row["op_load"], row["op_store"], row["op_ld_st"]) == (96.774194, 3.225806, 0)
    assert (row["dtlb_lx_hit"], row["ins_lat"], row["ins_lat_mean"]) == (0, None, None)


@pytest.mark.parametrize(
    "command",
    [
        "mem report -s mem,sym",
        "mem report -s dso --percent-limit 15",
        "report -n --show-total-period -s comm",
        "report -n --show-total-period -s sym --comms child",
    ],
)
def test_the_rows_are_the_reports(memperf, tmp_path, workload, command):
    workload.samples(1, events=2, grouped=True, chains=True).write(tmp_path / "perf.data")
    words = [*command.split(), "--kallsyms", workload.kallsyms]
    text = rows(memperf(*words, "-g", "none", "--no-group", "--show-total-period"))
    exported = table(memperf, "jsonl", *words)
    assert len(exported) == len(text) > 1
    for row, cells in zip(exported, text, strict=True):
        shares = [f"{row[key]:.2f}%" for key in ("overhead_children", "overhead") if key in row]
        assert cells[: len(shares) + 2] == [*shares, str(row["sample"]), str(row["period"])]


@pytest.mark.parametrize("form", ["csv", "pprof"])
def test_workers_do_not_change_an_export(memperf, tmp_path, workload, form):
    workload.samples(2, count=4000, chains=True).write(tmp_path / "perf.data")
    command = ["mem", "report", "--format", form, "--jobs"]
    assert memperf(*command, 1, text=False) == memperf(*command, 5, text=False)


@pytest.mark.parametrize("command", ["script", "report", "mem report"])
def test_a_profile_has_the_reports_totals(memperf, tmp_path, workload, command):
    workload.samples(3, chains=True).write(tmp_path / "perf.data")
    profile = Profile(memperf, *command.split())
    assert profile.default == ("weight" if command == "mem report" else "period")
    samples = [{"level": None} | sample for sample in profile.samples]

    def report(*words):
        return table(memperf, "jsonl", *words)

    by_level = report("mem", "report", "-s", "mem")
    assert sums(samples, "level", "weight") == sums(by_level, "mem", "period")
    by_object = report("report", "--no-children", "-s", "object")
    assert sums(samples, "object", "period") == sums(by_object, "object", "period")
    by_symbol = sums(report("mem", "report", "-s", "sym"), "symbol", "sample")
    assert sums(samples, "symbol", "sample")["lookup"] == by_symbol["lookup"]
    assert sum(sample["cost"] for sample in samples) == sum(
        row["period"] * (row["weight"] or 0) for row in report("script", "-F", "period,weight")
    )
    assert ["lookup", "function_with_a_long_name", "outer", "main"] in [s["stack"] for s in samples]


def test_a_profile_of_several_hosts(memperf, tmp_path):
    small("one", b"a\xff").write(tmp_path / "1.data")
    small("two").write(tmp_path / "2.data")
    profile = Profile(memperf, "mem", "report", "-i", "1.data", "-i", "2.data", "-s", "cpu")
    assert {
        (s["host"], s["comm"], s["cpu"], s["cost"]) for s in profile.samples if s["build_id"]
    } == {("one", "a\ufffd", "2", 150), ("two", "prog", "2", 150)}
    assert {s["build_id"] for s in profile.samples} == {BUILD_ID.hex(), ""}


def test_a_profile_counts_an_spe_record_once(memperf, tmp_path):
    r = spe.SpeRecording(period=1024)
    r.trace(r.record(0x10, va=DATA, latency=7, events="retired l1d_access l1d_refill tlb_access"))
    r.write(tmp_path / "perf.data")
    [sample] = Profile(memperf, "script").samples
    assert [sample[key] for key in ("sample", "period", "weight", "cost")] == [1, 1024, 7, 7168]


def test_a_profile_of_timer_samples_is_of_time(memperf, tmp_path):
    r = small()
    r.properties(sampler="timer")
    r.records.insert(0, r.records.pop())
    r.write(tmp_path / "perf.data")
    profile = Profile(memperf, "mem", "report")
    assert (profile.default, profile.units["cost"]) == ("cost", "nanoseconds")
    assert "weight" not in profile.units
    assert sum(sample["cost"] for sample in profile.samples) == 6


def test_a_profile_is_not_for_a_terminal(memperf, tmp_path):
    small().write(tmp_path / "perf.data")
    ends = pty.openpty()
    result = memperf.run("report", "--format", "pprof", stdout=ends[1])
    for end in ends:
        os.close(end)
    assert (result.returncode, "terminal" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    "command",
    [
        "report --format json",
        "report --format csv -H",
        "report --format jsonl --header",
        "mem report --format csv -D",
        "mem report --format pprof -F sym",
        "script --format pprof -F sym",
        "c2c report --format pprof",
        "c2c report -i perf.data -i perf.data",
    ],
)
def test_what_an_export_cannot_do_is_refused(memperf, tmp_path, command):
    small().write(tmp_path / "perf.data")
    assert memperf(*command.split(), status=2) == ""


@pytest.mark.parametrize(
    "command",
    ["report --format csv", "report --format pprof", "c2c report --format json"],
)
def test_a_failed_write_is_an_error(memperf, tmp_path, command):
    small().write(tmp_path / "perf.data")
    with open("/dev/full", "wb") as full:
        result = memperf.run(*command.split(), stdout=full)
    assert (result.returncode, "No space left" in result.stderr) == (1, True)


def contended():
    r = Recording()
    r.event()
    r.comm("prog")
    r.mmap("/nowhere/prog", 0x400000, 0x1000, build_id=BUILD_ID)
    r.mmap("//anon", DATA, 0x1000, prot="rw-p")
    r.fork(PID, PID + 1)
    hitm, store = data_src(lvl="l3 hit", snoop="hitm"), data_src("store")
    for i in range(40):
        where = {"tid": PID + i % 2, "cpu": i % 2, "addr": DATA + 8 * (i % 2)}
        r.sample(ip=0x400010, weight=100, data_src=hitm, **where)
        r.sample(ip=0x400010, data_src=store, **where)
    return r


def test_c2c(memperf, tmp_path):
    contended().write(tmp_path / "perf.data")
    document = table(memperf, "json", "c2c", "report", "-c", "tid,iaddr")
    assert (document["schema"], document["version"]) == ("memperf-c2c", 1)
    for row in document["total"], *document["lines"]:
        assert (row["host"], row["sample"], row["lcl_hitm"], row["stores"]) == ("host", 80, 40, 40)
    [finding] = document["findings"]
    assert (finding["verdict"], finding["dcacheline"]) == ("false sharing", hex(DATA))
    assert {(use["byte"], use["access"]) for use in document["uses"]} == {
        (byte, access) for byte in (0, 8) for access in ("read", "write")
    }
    assert [
        (row["byte"], row["tid"], row["pid"], row["mean_lcl"], row["mean_rmt"], row["build_id"])
        for row in document["accesses"]
    ] == [(0, PID, None, 100, None, BUILD_ID.hex()), (8, PID + 1, None, 100, None, BUILD_ID.hex())]

    flat = table(memperf, "jsonl", "c2c", "report", "-c", "tid,iaddr")
    assert table(memperf, "csv", "c2c", "report", "-c", "tid,iaddr") == as_csv(flat)
    blank = dict.fromkeys(flat[0]) | {"version": 1}
    assert flat == [blank | {"table": "total"} | document["total"]] + [
        blank | {"table": name} | row
        for name in ("findings", "uses", "lines", "accesses")
        for row in document[name]
    ]
    twice = table(memperf, "csv", "c2c", "report", "-c", "tid,iaddr", *["-i", "perf.data"] * 2)
    assert twice == as_csv(flat) * 2
    assert table(memperf, "json", "c2c", "report", "--stats")["lines"] == []


@needs_corpus
def test_c2c_of_a_real_recording_has_the_reports_totals(memperf):
    command = ["c2c", "report", "-i", CORPUS / "c2c-cometlake-6.15.data"]
    text, document = memperf(*command), table(memperf, "json", *command)
    for label, key in [("Total records", "sample"), ("Load Local HITM", "lcl_hitm")]:
        assert document["total"][key] == int(re.search(rf"{label} +: +(\d+)", text)[1])
    assert sums(document["accesses"], "dcacheline", "lcl_hitm") == sums(
        document["lines"], "dcacheline", "lcl_hitm"
    )
