"""The folders include each other only in the order that the architecture page gives."""

import re

from fixture.places import ROOT


def test_no_folder_reaches_the_wrong_way():
    page = (ROOT / "Documentation" / "architecture.md").read_text()
    layers = re.findall(r"^\| `util/([\w-]+)` \|", page, re.MULTILINE)
    assert sorted(layers) == sorted(folder.name for folder in (ROOT / "util").iterdir())

    wrong = []
    for rank, layer in enumerate(layers):
        allowed = {f"util/{lower}" for lower in layers[: rank + 1]}
        for path in (ROOT / "util" / layer).rglob("*.[ch]"):
            for included in re.findall(r'#include "([^/"]+/[^/"]+)', path.read_text()):
                if included not in allowed:
                    wrong.append(f"{path.relative_to(ROOT)} includes from {included}")
    assert not wrong
