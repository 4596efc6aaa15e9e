"""Runs memperf and perf 7.3 in turn, and prints a table; see Documentation/performance.md."""

import argparse
import itertools
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench.inputs import Inputs
from bench.jobs import SETS

ROOT = Path(__file__).resolve().parents[2]


def digest(job, path):
    """The number of rows, and a sum over them that ignores their order and padding."""
    with open(path, "rb") as lines:
        if job.command.startswith("c2c"):
            lines = itertools.takewhile(lambda line: b"Global Shared" not in line, lines)
        hashes = [hash(tuple(line.split())) for line in lines if line.strip() and line[:1] != b"#"]
    return len(hashes), sum(hashes)


class Contender:
    def __init__(self, program, job, recording, home):
        arguments = job.command.replace("{input}", str(recording))
        if "{input}" not in job.command:
            arguments += " -f -i -" if job.piped else f" -f -i {recording}"
        self.command = [str(program), *shlex.split(arguments)]
        self.source = ["cat", recording] if job.piped else None
        self.env = {"HOME": str(home), "PATH": os.environ["PATH"]}
        self.seconds = []
        self.megabytes = 0

    def run(self, prefix=(), stdout=subprocess.DEVNULL):
        start = time.perf_counter()
        feeder = self.source and subprocess.Popen(self.source, stdout=subprocess.PIPE)
        subprocess.run(
            [*prefix, *self.command],
            stdin=feeder.stdout if feeder else subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.DEVNULL,
            env=self.env,
            check=True,
        )
        if feeder:
            feeder.wait()
        return time.perf_counter() - start

    def warm_up(self, output):
        """An untimed run, which gives the peak RSS and the output to compare."""
        with tempfile.NamedTemporaryFile("r") as usage, open(output, "wb") as stdout:
            self.run(["time", "-f", "%M", "-o", usage.name], stdout)
            self.megabytes = int(usage.read()) / 1024

    def __str__(self):
        return f"{statistics.median(self.seconds) * 1000:,.1f} ms, {self.megabytes:,.0f} MB"


def measure(job, contenders, runs, folder):
    """Returns the table's row, and whether the results agree."""
    compares = len(contenders) == 2 and not job.differs
    digests = set()
    for contender in contenders:
        contender.warm_up(folder / "output" if compares else os.devnull)
        digests.add(digest(job, folder / "output") if compares else None)
    for _ in range(runs):
        contenders[0].seconds += [contenders[0].run() for _ in range(3)]
        for reference in contenders[1:]:
            reference.seconds.append(reference.run())

    cells = [f"`{job.name}`", *map(str, contenders)]
    if len(contenders) == 2:
        ours, theirs = (statistics.median(contender.seconds) for contender in contenders)
        is_met = theirs / ours >= job.floor and contenders[0].megabytes <= (job.megabytes or 1e9)
        cells.append(f"{theirs / ours:.1f}x")
        cells.append(f"{job.floor}x" + (f", {job.megabytes} MB" if job.megabytes else ""))
        cells[-1] += "" if is_met else " MISSED"
        cells.append(job.differs or ("same" if len(digests) == 1 else "DIFFERENT"))
    return "| " + " | ".join(cells) + " |", len(digests) == 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--inputs", type=Path, help="where the generated files are kept")
    parser.add_argument("--set", choices=SETS, default="headline")
    parser.add_argument("--only", default="", help="the jobs whose name has this in it")
    parser.add_argument("--runs", type=int, default=3, help="of perf; memperf runs 3 times as many")
    parser.add_argument("--seed", type=int, default=1, help="for other inputs")
    parser.add_argument("--without-perf", action="store_true")
    options = parser.parse_args()

    build = options.build.resolve()
    inputs = Inputs(build, (options.inputs or build / "bench").resolve())
    installer = ROOT / "scripts" / "install-reference-perf"
    programs = [build / "memperf"]
    if not options.without_perf:
        programs.append(subprocess.check_output([installer], text=True).strip())

    print("| Job [input] | memperf | perf 7.3 | Ratio | Target | Results |\n" + "|---" * 6 + "|")
    all_agree = True
    for job in (job for job in SETS[options.set] if options.only in job.name):
        recording = inputs.recording(f"{job.shape} --seed {options.seed}")
        with tempfile.TemporaryDirectory(dir=inputs.folder) as home:
            taking_part = programs if job.in_perf else programs[:1]
            contenders = [Contender(program, job, recording, home) for program in taking_part]
            row, agrees = measure(job, contenders, options.runs, Path(home))
        print(row, flush=True)
        all_agree &= agrees
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
