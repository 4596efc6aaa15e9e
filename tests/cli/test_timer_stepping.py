"""Holds the timer sampler's evaluator to what the processor does, one instruction at a time."""

import platform
import subprocess

import pytest
from fixture.places import BUILD
from timer.truth import LOOPS, SOURCE

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="runs x86-64 code")


def single_step(*arguments):
    command = [BUILD / "tests" / "timer" / "single-step", *map(str, arguments)]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return {name: int(count) for name, count in map(str.split, output.splitlines())}


def mistakes(counts):
    return sum(count for name, count in counts.items() if name.startswith("wrong"))


def test_random_instructions():
    result = subprocess.run(
        [BUILD / "tests" / "timer" / "random-steps", "1", "20000"], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout
    assert " ran 0 times" not in result.stdout


@pytest.mark.parametrize("build", ["gcc -O0", "gcc -Os", "clang -O0", "clang -O3 -march=native"])
def test_every_instruction_of_the_loops(compile_program, build):
    compiler, *flags = build.split()
    binary = compile_program(SOURCE, "-DBYTES=0x100000UL", "-s", *flags, compiler=compiler)
    for loop in LOOPS:
        counts = single_step("--after-stop", 800, binary, loop, 0)
        assert mistakes(counts) == 0, (loop, counts)
        assert counts["exact"] > 0
        assert loop != "list" or counts["next"] > 50


def test_the_dynamic_linker():
    counts = single_step(30000, "ls")
    assert mistakes(counts) <= counts["exact"] / 1000
    assert counts["unknown"] < counts["exact"] / 4


def test_the_same_code_with_no_function_bounds():
    """A jump from outside the window goes unseen, which is the one cause of mistakes."""
    counts = single_step("--as-jit", 30000, "ls")
    assert mistakes(counts) <= counts["exact"] / 100
    assert counts["unknown"] < counts["exact"] / 4
