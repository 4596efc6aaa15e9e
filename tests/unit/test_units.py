"""Runs each cmocka program, as built with ASan and UBSan."""

import subprocess
from pathlib import Path

import pytest
from fixture.places import BUILD, ROOT

PROGRAMS = sorted(path.stem for path in Path(__file__).parent.glob("test-*.c"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_unit(name):
    program = BUILD / "sanitized" / "tests" / "unit" / name
    result = subprocess.run([program], cwd=ROOT, capture_output=True, errors="replace", timeout=120)
    assert result.returncode == 0, result.stdout + result.stderr
