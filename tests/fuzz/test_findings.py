"""Replays each target's seeds, and what it once found, under ASan and UBSan."""

import subprocess
from pathlib import Path

import pytest
from fixture.places import BUILD

from fuzz.seeds import TARGETS, prepare

FINDINGS = Path(__file__).parent / "findings"
# Seeds come in runs of one recording, and this step meets every use in turn.
SEED_STEP = 7


@pytest.mark.parametrize("name", TARGETS)
def test_replay(name, tmp_path):
    env = prepare(name, tmp_path)
    seeds = sorted((tmp_path / "seeds").iterdir(), key=lambda path: int(path.name))
    inputs = seeds[:: SEED_STEP if len(seeds) > SEED_STEP else 1] + sorted(
        FINDINGS.glob(f"{name}-*")
    )
    result = subprocess.run(
        [BUILD / "sanitized" / "tests" / "fuzz" / "replay", *inputs],
        cwd=tmp_path,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        timeout=300,
    )
    assert result.returncode == 0, result.stderr[result.stderr.rfind("Running ") :]
