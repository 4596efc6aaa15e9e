"""Runs memperf and the reference perf the same way, each in the test's own folder."""

import fcntl
import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from fixture.places import BUILD, ROOT


@dataclass
class Program:
    command: list
    folder: Path

    def run(self, *arguments, env=None, text=True, timeout=60, **options):
        """The finished process, whatever its status. HOME is the test's folder."""
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.run(
            [*self.command, *map(str, arguments)],
            cwd=self.folder,
            env={"PATH": os.environ["PATH"], "HOME": str(self.folder)} | (env or {}),
            errors="surrogateescape" if text else None,
            timeout=timeout,
            **options,
        )

    def __call__(self, *arguments, status=0, **options):
        """The standard output of a run that must exit with `status`."""
        result = self.run(*arguments, **options)
        assert result.returncode == status, result.stderr
        return result.stdout


class EmulatedProgram(Program):
    def run(self, *arguments, **options):
        if "record" in arguments[:2] or "--" in arguments:
            pytest.skip("qemu-user has no perf_event_open")
        if "preexec_fn" in options:
            pytest.skip("a cap on the process would be one on the emulator")
        return super().run(*arguments, **options)


@pytest.fixture
def memperf(tmp_path):
    """MEMPERF_RUNNER goes before the program: an emulator, or valgrind."""
    runner = shlex.split(os.environ.get("MEMPERF_RUNNER", ""))
    kind = EmulatedProgram if runner and "qemu" in runner[0] else Program
    return kind([*runner, str(BUILD / "memperf")], tmp_path)


@pytest.fixture(scope="session")
def reference_perf():
    with open(BUILD / "reference-perf.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        result = subprocess.run(
            [ROOT / "scripts" / "install-reference-perf"], capture_output=True, text=True
        )
    if result.returncode:
        pytest.skip(f"perf 7.3 could not be installed: {result.stderr[-200:]}")
    return result.stdout.strip()


@pytest.fixture
def perf(reference_perf, tmp_path):
    return Program([reference_perf], tmp_path)


@pytest.fixture
def compile_program(tmp_path):
    """Builds C or C++ from a file, or from its text, and returns the binary."""

    def compile_program(source, *flags, name="prog", compiler="gcc"):
        if isinstance(source, str):
            path = tmp_path / f"{name}.{'cc' if '++' in compiler else 'c'}"
            path.write_text(source)
            source = path
        binary = tmp_path / name
        subprocess.run(
            [compiler, "-g", "-O2", "-pthread", source, *flags, "-o", binary], check=True
        )
        return binary

    return compile_program


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if not reporter or hasattr(config, "workerinput"):
        return
    passed, failed, errors, skipped = (
        len(reporter.stats.get(outcome, [])) for outcome in ("passed", "failed", "error", "skipped")
    )
    print(
        f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" if skipped else "")
    )
