"""Scores the timer sampler on loops whose accesses are known. Run as a module, it does them all."""

import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from fixture.places import BUILD, ROOT

from timer.samples import read_samples

SOURCE = ROOT / "tests" / "workloads" / "timer-loops.c"
LOOPS = (
    "stream strided random-loads random-stores hash list tree memcpy memcpy-1k vector counter "
    "atomic compute"
).split()
# Without the red zone, a frame lies where it does in any function that calls another.
LEVELS = ("-O0", "-O0 -mno-red-zone", "-O2", "-O3 -march=native")
LINKS = ("-fPIE -pie -s", "-fno-PIE -no-pie")
LEAST_RIGHT, MOST_STRAY = 0.9, 0.01


@dataclass
class Score:
    """The loop's samples, by where their address lies; a loop's own variables are `local`."""

    places: Counter

    def share(self, *places):
        return sum(self.places[place] for place in places) / self.places.total()

    @property
    def right(self):
        return self.share("object", "local")

    @property
    def right_of_memory(self):
        memory = 1 - self.share("none")
        return self.right / memory if memory else 1


def place_of(sample, truth):
    if sample.precision in ("none", "unknown"):
        assert sample.addr == 0
        return sample.precision
    for start, end, stride, width in truth["object"]:
        if start <= sample.addr < end and (sample.addr - start) % stride < width:
            return "object"
    if any(start <= sample.addr < end for start, end in truth["stack"] + truth["constants"]):
        return "local"
    return "stray"


def record(binary, loop, milliseconds):
    """The samples in the loop, and what the program says that it touched."""
    data = binary.with_name("perf.data")
    command = [BUILD / "memperf", "mem", "record", "--sampler=timer", "-N", "-o", data, "--"]
    output = subprocess.run(
        [*command, binary, loop, str(milliseconds)], capture_output=True, text=True, check=True
    ).stdout
    truth = defaultdict(list)
    for kind, *numbers in map(str.split, output.splitlines()):
        truth[kind].append([int(number, 16) for number in numbers])
    [(start, end)] = truth["code"]
    return [
        sample
        for sample in read_samples(data)
        if sample.tid != sample.pid and (start <= sample.ip < end or loop.startswith("memcpy"))
    ], truth


def score(samples, truth):
    return Score(Counter(place_of(sample, truth) for sample in samples))


def misses(loop, result):
    """A loop that only computes is right if nothing is blamed on an object."""
    if result.share("stray") > MOST_STRAY:
        yield "WRONG"
    if loop != "compute" and result.right < LEAST_RIGHT:
        yield "below-of-all"
    if loop != "compute" and result.right_of_memory < LEAST_RIGHT:
        yield "below-of-memory"


def main(loops):
    """Every miss is shown and counted. Only wrong addresses fail: the rest varies with the CPU."""
    print(f"{'':60} samples object  local unknown   none  stray | right, of all and of memory")
    tally = Counter()
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder) / "loops"
        for build in (f"{c} {o} {k}" for c in ("gcc", "clang") for o in LEVELS for k in LINKS):
            subprocess.run([*build.split(), "-pthread", SOURCE, "-o", binary], check=True)
            for loop in loops:
                result = score(*record(binary, loop, 250))
                shares = [result.share(p) for p in ("object", "local", "unknown", "none", "stray")]
                missed = list(misses(loop, result))
                tally.update(["runs", *missed])
                print(
                    f"{build:46} {loop:13} {result.places.total():7}",
                    *(f"{share:6.1%}" for share in shares),
                    f" | {result.right:6.1%} {result.right_of_memory:6.1%}",
                    *missed,
                    flush=True,
                )
    print(", ".join(f"{count} {what}" for what, count in tally.items()))
    return 1 if tally["WRONG"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or LOOPS))
