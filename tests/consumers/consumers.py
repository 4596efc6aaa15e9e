"""Each export in its real consumer, with the report's totals. `make test-consumers` runs these."""

import json
import re
import subprocess

import pytest
from fixture.abi import Feature
from fixture.places import CORPUS, ROOT, needs_corpus
from fixture.recording import Recording
from fixture.reports import Workload, rows


@pytest.fixture(scope="module")
def workload(tmp_path_factory):
    return Workload(tmp_path_factory.mktemp("workload"))


@pytest.fixture(params=["generated", "spe", pytest.param("real", marks=needs_corpus)])
def recording(request, workload, tmp_path):
    """The options that read it."""
    if request.param == "real":
        return ["-f", "-i", CORPUS / "c2c-cometlake-6.15.data"]
    made = workload.trace(1) if request.param == "spe" else workload.samples(1, chains=True)
    return ["--itrace=M", "-i", made.write(tmp_path / "perf.data")]


def export(memperf, name, *command):
    path = memperf.folder / name
    path.write_bytes(memperf(*command, "--format", path.suffix[1:], text=False))


def duckdb(memperf, query):
    output = subprocess.check_output(["duckdb", "-json", "-c", query], cwd=memperf.folder)
    return [tuple(row.values()) for row in json.loads(output)]


def numbers(row):
    """DuckDB prints a sum, which has 128 bits, as a string."""
    return tuple(map(int, row))


def totals(memperf, recording):
    """The number of samples and their weight, from the text of the report."""
    text = memperf("mem", "report", *recording, "-F", "sample,period", "-g", "none", "--no-group")
    return tuple(sum(int(row[column]) for row in rows(text)) for column in (0, 1))


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_duckdb_reads_the_tables(memperf, recording, form):
    name, expected = f"export.{form}", totals(memperf, recording)

    export(memperf, name, "mem", "report", *recording)
    query = f"SELECT sum(sample), sum(period), count(COLUMNS(*)) FROM '{name}'"
    assert numbers(duckdb(memperf, query)[0][:2]) == expected

    export(memperf, name, "script", *recording, "-F", "+addr,+weight,+data_src")
    query = f"SELECT count(*), sum(coalesce(weight, 1)), count(COLUMNS(*)) FROM '{name}'"
    assert numbers(duckdb(memperf, query)[0][:2]) == expected

    export(memperf, name, "c2c", "report", *recording)
    query = f"SELECT sample, * FROM '{name}' WHERE \"table\" = 'total'"
    assert duckdb(memperf, query)[0][0] == expected[0]

    export(memperf, name, "mem", "diff", "-f", recording[-1], recording[-1])
    query = f"SELECT sum(sample_after) FROM '{name}' GROUP BY \"table\""
    assert [numbers(row) for row in duckdb(memperf, query)] == [expected[:1]] * 4


def test_duckdb_reads_the_documents(memperf, recording):
    samples = totals(memperf, recording)[0]
    export(memperf, "c2c.json", "c2c", "report", *recording)
    assert duckdb(memperf, "SELECT total.sample FROM 'c2c.json'") == [(samples,)]
    export(memperf, "diff.json", "mem", "diff", "-f", recording[-1], recording[-1])
    assert duckdb(memperf, "SELECT total.sample_before FROM 'diff.json'") == [(samples,)]


@pytest.mark.parametrize(("form", "reader"), [("csv", "read_csv"), ("jsonl", "read_json")])
def test_a_late_kernel_address_and_latency(memperf, form, reader):
    r = Recording()
    r.event()
    for offset in range(25_000):
        r.sample(addr=0x7F0000000000 + offset)
    r.sample(addr=2**64 - 8, weight=5)
    export(memperf, f"late.{form}", "script", "-i", r.write(memperf.folder / "perf.data"))
    query = f"SELECT max(addr), max(weight) FROM {reader}('late.{form}', sample_size = -1)"
    assert duckdb(memperf, query) == [("0xfffffffffffffff8", 5)]


def test_the_documented_fleet_query(memperf, workload):
    (memperf.folder / "fleet").mkdir()
    for number in range(3):
        r = workload.samples(number)
        r.features[Feature.HOSTNAME] = r.string(f"host{number}")
        path = r.write(memperf.folder / f"{number}.data")
        export(memperf, f"fleet/{number}.jsonl", "mem", "report", "-sobject,sym,mem", "-i", path)
    query = re.search(r"```sql\n(.*?)```", (ROOT / "Documentation/exports.md").read_text(), re.S)[1]
    inputs = [f"-i{number}.data" for number in range(3)]
    merged = rows(memperf("mem", "report", *inputs, "-Fperiod", "-sobject,sym,mem"))
    result = duckdb(memperf, query)
    assert (len(result), max(row[3] for row in result)) == (20, 3)
    for _, name, symbol, _, weight in result[:5]:
        assert int(weight) == sum(
            int(row[0]) for row in merged if row[1:3] == [name, f"[.] {symbol}"] and "RAM" in row[3]
        )


def test_go_tool_pprof(memperf, recording):
    export(memperf, "mem.pprof", "mem", "report", *recording)

    def total(*options):
        command = ["go", "tool", "pprof", "-top", "-nodefraction=0", *options, "mem.pprof"]
        text = subprocess.check_output(command, cwd=memperf.folder, text=True)
        return int(re.search(r"accounting for (\d+)", text)[1])

    assert (total("-sample_index=sample"), total()) == totals(memperf, recording)
    levels = rows(memperf("mem", "report", *recording, "-Fperiod", "-smem", "-g", "none"))
    assert total("-tagfocus=level=RAM") == sum(int(row[0]) for row in levels if "RAM" in row[1])
    assert 0 < total("-tagfocus=object=anon") < total()
