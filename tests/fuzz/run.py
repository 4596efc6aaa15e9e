"""Runs the fuzz targets side by side. Corpus, log and findings of each stay in BUILD/work/NAME."""

import argparse
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fuzz.seeds import TARGETS, prepare

# A target that keeps failing is probably failing in one place.
MOST_FINDINGS = 5


def fuzz_until(deadline, fuzzer, folder, env):
    """Returns the CPU seconds, the executions, and what was found or None."""
    options = {
        "max_total_time": max(1, round(deadline - time.monotonic())),
        "max_len": 16384,
        "timeout": 300,
        "rss_limit_mb": 2048,
        "malloc_limit_mb": 512,
        "close_fd_mask": 3,
        "print_final_stats": 1,
        "print_funcs": 0,
        "artifact_prefix": "findings/",
    }
    command = [fuzzer, *(f"-{key}={value}" for key, value in options.items()), "corpus", "seeds"]
    with open(folder / "log", "a+", errors="replace") as log:
        start = log.tell()
        process = subprocess.Popen(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        log.seek(start)
        text = log.read()
    executions = sum(map(int, re.findall(r"number_of_executed_units: (\d+)", text)))
    finding = " ".join(re.findall(r"SUMMARY: (.*)", text) + re.findall(r"findings/\w\S+", text))
    return usage.ru_utime + usage.ru_stime, executions, (finding or "failed") if status else None


def fuzz(name, build, seconds):
    folder = build / "work" / name
    env = prepare(name, folder)
    for kept in ("corpus", "findings"):
        (folder / kept).mkdir(exist_ok=True)
    start, cpu, executions, findings = time.monotonic(), 0, 0, []
    while time.monotonic() < start + seconds and len(findings) < MOST_FINDINGS:
        used, count, finding = fuzz_until(start + seconds, build / "tests/fuzz/fuzzer", folder, env)
        cpu, executions = cpu + used, executions + count
        if finding:
            findings.append(finding)
            print(f"{name}: {finding}", flush=True)
    print(
        f"{name}: {time.monotonic() - start:.0f} s, {cpu:.0f} s of CPU, "
        f"{executions} executions, {len(findings)} findings",
        flush=True,
    )
    return len(findings)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets at once")
    parser.add_argument("targets", nargs="*", default=list(TARGETS), help=", ".join(TARGETS))
    args = parser.parse_args()
    with ThreadPoolExecutor(args.jobs) as pool:
        counts = pool.map(lambda name: fuzz(name, args.build.resolve(), args.seconds), args.targets)
        return any(list(counts))


if __name__ == "__main__":
    sys.exit(main())
