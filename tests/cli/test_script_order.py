"""The order of lines, whatever the workers, the container and the disorder of the file."""

import random

import pytest
from fixture import spe
from fixture.abi import Sample
from fixture.recording import MEM_SAMPLE, Recording

START = 2000 * 10**9


def numbered_samples(seed, spread):
    """Rounds of buffers that overlap in time. A sample's ip is its place in the file."""
    rng = random.Random(seed)
    recording = Recording()
    recording.event(sample_type=MEM_SAMPLE | Sample.CALLCHAIN)
    recording.sample(ip=0xAAAAAAAA, time=0xBBBBBBBB, callchain=[0xAAAAAAAA] * 12)
    template = recording.records.pop()
    times = []
    for round_number in range(10):
        for _ in range(rng.randrange(3000, 6000)):
            times.append(START + round_number * spread + rng.randrange(2 * spread))
            record = template.replace(recording.words([0xAAAAAAAA]), recording.words([len(times)]))
            recording.records.append(
                record.replace(recording.words([0xBBBBBBBB]), recording.words(times[-1:]))
            )
        recording.finish_round()
    return recording, sorted((time, number + 1) for number, time in enumerate(times))


@pytest.mark.parametrize("spread", [1, 10**6])
def test_plain_samples(memperf, tmp_path, spread):
    recording, expected = numbered_samples(spread, spread)
    recording.write(tmp_path / "perf.data")
    before = [expected[0], *expected]
    lines = "".join(
        f"    0.{time - last:09}: \n\t{number:16x}\n\n"
        for (time, number), (last, _) in zip(expected, before, strict=False)
    )
    options = ["script", "-F", "time,ip", "--ns", "--deltatime", "--max-stack", 1]
    outputs = [memperf(*options, "--jobs", jobs) for jobs in (1, 2, 7)]
    outputs.append(memperf(*options, "-i", "-", input=recording.pipe_bytes(), text=False).decode())
    assert [output == lines for output in outputs] == [True] * 4


def test_an_spe_record_with_no_time_comes_first(memperf, tmp_path):
    recording = spe.SpeRecording()
    recording.trace(spe.record(3, time=START + 3), spe.record(1), spe.record(5, time=START + 5))
    recording.trace(spe.record(2, time=START + 2), spe.record(4, time=START + 4), cpu=1)
    recording.write(tmp_path / "perf.data")
    assert memperf("script", "--itrace=i", "-F", "ip").split() == ["1", "2", "3", "4", "5"]


def test_spe_records_out_of_order(memperf, tmp_path):
    rng = random.Random(1)
    recording = spe.SpeRecording()
    times = []
    for turn in range(8):
        records = []
        for step in range(3000):
            times.append(START + turn // 4 * 3000 + step + rng.randrange(50))
            records.append(spe.address(spe.PC, len(times)) + spe.timestamp(times[-1]))
        recording.trace(*records, cpu=turn % 4)
    recording.write(tmp_path / "perf.data")
    expected = [f"{i + 1:x}" for i in sorted(range(len(times)), key=times.__getitem__)]
    for jobs in (1, 5):
        assert memperf("script", "--itrace=i", "-F", "ip", "--jobs", jobs).split() == expected
