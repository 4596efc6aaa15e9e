"""The timer sampler on real programs: its classes, and its cost beside `perf record`.

    python3 -m timer.programs [ROUNDS]

Times are CPU times, the least of the rounds. `slower` is the workload's own time over that of a
run with no recorder. `recorder` is the recorder's time less its start and end, which slows the
workload only if they share a CPU.
"""

import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from fixture.places import BUILD, ROOT

from timer.samples import CLASSES, read_samples

QUERY = """
create table t(a integer primary key, b);
with recursive c(i) as (select 1 union all select i + 1 from c where i < 500000)
insert into t select i, i * 2654435761 % 4294967296 from c;
create index by_b on t(b);
select count(*) from t x join t y on x.b = y.b;
"""
LOOKUPS = """
import random
table = {random.getrandbits(40): i for i in range(600000)}
keys = list(table)
random.shuffle(keys)
sum(table[key] for key in keys)
"""
# Its time does not depend on caches, and so repeats on a busy machine.
ARITHMETIC = (
    'int main(void) { for (long i = 0, x = 3; i < 1e9; i++) { x *= x; asm("" : "+r"(x)); } }'
)
PROGRAMS = {
    "arithmetic": ["./arithmetic"],
    "sort": ["sort", "--parallel=1", "numbers"],
    "xz": ["xz", "-6", "-T1", "-c", "some-numbers"],
    "sqlite3": ["sqlite3", ":memory:", QUERY],
    "python3": [sys.executable, "-c", LOOKUPS],
}


def make_inputs():
    generator = random.Random(1)
    numbers = "".join(f"{generator.getrandbits(64)}\n" for _ in range(1500000))
    Path("numbers").write_text(numbers)
    Path("some-numbers").write_text(numbers[:2000000])
    subprocess.run("gcc -O2 -xc - -o arithmetic".split(), input=ARITHMETIC.encode(), check=True)


def children_time():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def run(recorder, command):
    """The CPU seconds of the command, and of the rest."""
    timed = ["bash", "-c", 'TIMEFORMAT="%3U %3S"; { time "$@" >/dev/null; } 2>time', "-"]
    before = children_time()
    subprocess.run([*recorder, *timed, *command], check=True, env=os.environ | {"LC_ALL": "C"})
    own = sum(map(float, Path("time").read_text().split()))
    return own, children_time() - before - own


def least(runs):
    return [min(times) for times in zip(*runs, strict=True)]


def measure(name, command, recorders, rounds):
    runs = [[run(recorder, command) for recorder in recorders.values()] for _ in range(rounds)]
    (alone, _), *recorded = map(least, zip(*runs, strict=True))
    classes = Counter(sample.precision for sample in read_samples(Path("perf.data")))
    print(
        f"{name}: {alone:.2f} s,", *(f"{classes[c] / classes.total():.1%} {c}" for c in CLASSES[1:])
    )
    for tool, (own, rest) in zip(list(recorders)[1:], recorded, strict=True):
        _, fixed = least(run(recorders[tool], ["true"]) for _ in range(3))
        print(f"  {tool:8} slower {own / alone - 1:6.1%}  recorder {(rest - fixed) / alone:6.1%}")


def main(rounds):
    perf = subprocess.check_output([ROOT / "scripts" / "install-reference-perf"], text=True).strip()
    recorders = {
        "none": [],
        "perf": [perf, *"record -q -N -e cpu-clock -F 4000 -o theirs.data --".split()],
        "memperf": [BUILD / "memperf", *"mem record -q -N --sampler=timer --".split()],
    }
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        make_inputs()
        for name, command in PROGRAMS.items():
            if shutil.which(command[0]):
                measure(name, command, recorders, rounds)
            else:
                print(f"{name}: not installed")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
