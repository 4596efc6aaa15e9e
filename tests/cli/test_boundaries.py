"""Neither --jobs, nor where chunks, slices and passes end, changes what a command prints."""

import random

import pytest
from fixture import containers
from fixture.abi import UserRecord
from fixture.commands import READING_COMMANDS, busy_program

# These show where the records lie, or read none.
COMMANDS = [c for c in READING_COMMANDS if c not in ("report -D", "report --header-only", "evlist")]


def shifted(r, seed):
    """With records of any size that mean nothing between the others, so that all of those move."""
    rng, records = random.Random(seed), []
    for record in r.records:
        records.append(record)
        if rng.random() < 0.1:
            records.append(r.encode(UserRecord.STAT_CONFIG, bytes(8 + rng.randrange(9000))))
    return containers.with_records(r, records)


@pytest.fixture(scope="module", params=["samples", "trace", "damaged"])
def forms(request, tmp_path_factory):
    """One recording in several forms. It is long enough for several slices and passes."""
    r = busy_program(3000, seed=1, trace=request.param == "trace", filler=3000)
    # As in perf, switches give only a file a Latency column, which also orders tied rows.
    r.events[-1].flags["context_switch"] = 0
    if request.param == "damaged":
        for place in range(50, len(r.records), 300):
            r.records[place] = b"\xfe" * place * 37 + r.records[place]
    folder = tmp_path_factory.mktemp("forms")
    return [
        r.write(folder / "file"),
        r.write(folder / "pipe", pipe=True),
        containers.compressed(r).write(folder / "zstd"),
        shifted(r, 1).write(folder / "shifted"),
        containers.compressed(shifted(r, 2)).write(folder / "shifted-zstd-pipe", pipe=True),
    ]


def outcome(memperf, command, path, jobs):
    """A pipe-mode recording comes through a real pipe."""
    words = command.split() + ([] if "buildid" in command else ["--jobs", jobs])
    # As in perf, a pipe has no Children column by default.
    words += ["--no-children"] if command.startswith(("report", "mem report")) else []
    if "pipe" in path.name and "perf.data" not in command:
        result = memperf.run(*words, input=path.read_bytes(), text=False)
    else:
        (memperf.folder / "perf.data").unlink(missing_ok=True)
        (memperf.folder / "perf.data").symlink_to(path)
        result = memperf.run(*words, text=False)
    assert result.returncode in (0, 3), result.stderr.decode()
    messages = result.stderr.replace(b"memperf: -:", b"memperf: perf.data:")
    text = result.stdout.replace(b"Summary of -:", b"Summary of perf.data:")
    return result.returncode, messages, text.splitlines()


@pytest.mark.parametrize("command", COMMANDS)
def test_every_form_gives_the_same_output(memperf, forms, command):
    expected = outcome(memperf, command, forms[0], 1)
    assert expected[2]
    for jobs, path in enumerate(forms, 2):
        assert outcome(memperf, command, path, jobs) == expected, path.name


def test_the_dump_is_the_same_for_any_jobs(memperf, tmp_path):
    path = shifted(busy_program(300), 1).write(tmp_path / "file")
    assert outcome(memperf, "report -D", path, 1) == outcome(memperf, "report -D", path, 3)
