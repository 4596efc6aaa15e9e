"""Reports of several recordings."""

import pytest
from fixture.abi import Feature, Sample
from fixture.binaries import Binary
from fixture.exports import table
from fixture.recording import MEM_SAMPLE, Recording
from fixture.reports import CONTEXT_USER, Workload, rows

BOTH = ["-i", "1.data", "-i", "2.data"]


@pytest.fixture(scope="module")
def workload(tmp_path_factory):
    return Workload(tmp_path_factory.mktemp("workload"))


@pytest.mark.parametrize("kind", ["plain", "chains", "spe"])
@pytest.mark.parametrize(
    "command",
    [
        "mem report",
        "mem report -s object,srcline,type,pid,cpu,time -F +cache",
        "report -s comm,sym",
        "report -s dso,sym --comms child,prog",
    ],
)
def test_a_file_given_twice(memperf, tmp_path, workload, kind, command):
    r = workload.samples(1, events=2, chains=kind == "chains")
    (workload.trace(1) if kind == "spe" else r).write(tmp_path / "1.data")
    words = [*command.split(), "--kallsyms", workload.kallsyms, "-i", "1.data"]
    once = table(memperf, "jsonl", *words)
    doubled = [row | {"sample": 2 * row["sample"], "period": 2 * row["period"]} for row in once]
    assert once
    assert sorted(table(memperf, "jsonl", *words, "-i", "1.data"), key=str) == sorted(
        doubled, key=str
    )


@pytest.mark.parametrize("options", ["-s sym", "-H -s comm,dso -g none", "--no-children -s dso"])
def test_the_text_is_that_of_one_file(memperf, tmp_path, workload, options):
    workload.samples(2, events=2, grouped=True, chains=True).write(tmp_path / "1.data")
    words = ["report", "-q", *options.split(), "-i", "1.data"]
    assert sorted(rows(memperf(*words, "-i", "1.data"))) == sorted(rows(memperf(*words)))


def test_other_builds_hosts_and_orders_of_events(memperf, tmp_path, compile_program):
    source = "long table[8] = {1}; void scan(void) { table[1]++; } int main() { scan(); }"
    for number, events in [(1, ["loads", "stores"]), (2, ["other", "stores", "loads"])]:
        (tmp_path / str(number)).mkdir()
        padding = "long pad[99] = {1}; void first(void) { pad[0]++; }" * (number - 1)
        flags = ["-O0", "-no-pie"][:number]
        binary = Binary(compile_program(padding + source, *flags, name=f"{number}/prog"))
        r = Recording()
        r.features[Feature.HOSTNAME] = r.string(f"host{number}")
        named = {name: r.event(name, sample_type=MEM_SAMPLE | Sample.CALLCHAIN) for name in events}
        binary.load(r, identified=True)
        chain = [CONTEXT_USER, binary["scan"], binary["main"] + 4]
        where = {"ip": binary["scan"], "addr": binary["table"] + 8, "callchain": chain}
        r.sample(named["loads"], weight=10 * number, **where)
        r.write(tmp_path / f"{number}.data")

    text = memperf("mem", "report", *BOTH, "-s", "sym,symbol_daddr", "-g", "folded,count,callee")
    assert "Samples: 2  of event 'loads'\n# Total weight : 30" in text
    assert rows(text) == [["100.00%", "2", "[.] scan", "[.] table+0x8"], ["2 scan;main"]]
    assert rows(memperf("mem", "report", *BOTH, "-s", "host", "-g", "none")) == [
        ["66.67%", "1", "host2"],
        ["33.33%", "1", "host1"],
    ]
    exported = table(memperf, "jsonl", "mem", "report", *BOTH, "-s", "sym")
    assert [(row["host"], row["period"]) for row in exported] == [("host2", 20), ("host1", 10)]
    assert exported[0]["build_id"] == binary.build_id.hex() != exported[1]["build_id"]


def one_sample(sample_type=MEM_SAMPLE, **properties):
    r = Recording()
    r.event(sample_type=sample_type)
    r.properties(**properties)
    r.sample(ip=0x10)
    return r


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (one_sample(sampler="timer"), "only one of them is timer-sampled"),
        (one_sample(MEM_SAMPLE | Sample.CALLCHAIN), "different columns"),
    ],
)
def test_unlike_recordings_are_refused(memperf, tmp_path, other, message):
    one_sample().write(tmp_path / "1.data")
    other.write(tmp_path / "2.data")
    result = memperf.run("report", *BOTH)
    assert (result.returncode, result.stdout, message in result.stderr) == (1, "", True)


def test_a_missing_or_cut_file(memperf, tmp_path):
    one_sample().write(tmp_path / "1.data")
    assert "2.data" in memperf.run("report", *BOTH).stderr
    cut = one_sample()
    cut.sample(ip=0x10)
    (tmp_path / "2.data").write_bytes(cut.pipe_bytes()[:-8])
    assert rows(memperf("report", *BOTH, "-F", "sample", status=3)) == [["2"]]


def test_latency_is_a_share_of_its_own_total(memperf, tmp_path):
    r = Recording()
    r.event(context_switch=1)
    r.switch(tid=1000)
    r.sample(tid=1000, period=10)
    r.switch(tid=1001, cpu=1)
    r.sample(tid=1001, cpu=1, period=10)
    r.write(tmp_path / "1.data")
    once = ["report", "-s", "pid", "-i", "1.data"]
    text = rows(memperf(*once))
    assert text[0][0] == "50.00%" != text[0][1]
    assert rows(memperf(*once, "-i", "1.data")) == text
    exported = table(memperf, "jsonl", *once, "-F", "+latency")
    assert [f"{row['latency']:.2f}%" for row in exported] == [row[1] for row in text]
