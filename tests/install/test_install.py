"""make install into a staging folder, what make says is missing, and completion."""

import os
import shlex
import shutil
import subprocess

import pytest
from fixture.places import BUILD, ROOT


def make(*arguments, **options):
    """Takes the build as it is, whatever flags it was made with."""
    command = ["make", "-s", "-C", ROOT, "-o", "all", f"O={os.path.relpath(BUILD, ROOT)}"]
    env = {"PATH": os.environ["PATH"]}
    subprocess.run([*command, *arguments], env=env, check=True, **options)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def test_install_and_uninstall_touch_only_their_own_files(tmp_path):
    stage = tmp_path / "a stage"
    prefix = stage / "opt" / "tools"
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin" / "perf").write_text("the system's")
    variables = [f"DESTDIR={stage}", "PREFIX=/opt/tools"]

    make("install", *variables, umask=0o077)
    assert {name for name in files_in(stage) if "/man/man" not in name} == {
        "opt/tools/bin/memperf",
        "opt/tools/bin/perf",
        "opt/tools/lib/memperf/libmemperf-heap.so",
        "opt/tools/share/bash-completion/completions/memperf",
    }
    pages = files_in(prefix / "share" / "man")
    assert {"man1/memperf.1", "man1/memperf-mem-report.1", "man7/memperf-fields.7"} <= pages
    assert all(page.startswith(("man1/memperf", "man7/memperf-")) for page in pages)
    assert all(path.stat().st_mode & 0o004 for path in prefix.rglob("*memperf*"))
    assert subprocess.check_output([prefix / "bin" / "memperf", "version"]).startswith(b"memperf")

    make("uninstall", *variables)
    assert files_in(stage) == {"opt/tools/bin/perf"}
    assert (prefix / "bin" / "perf").read_text() == "the system's"
    assert not (prefix / "lib" / "memperf").exists()


def test_every_missing_package_is_named_at_once(tmp_path):
    for program in ("bash", "ar", "make", "pkg-config", "sort", "xargs", "echo"):
        (tmp_path / program).symlink_to(shutil.which(program))
    result = subprocess.run(
        [ROOT / "scripts" / "packages", "check", "-nostdinc"],
        env={"PATH": tmp_path, "CC": shutil.which("gcc"), "KERNEL_SOURCE": "/nowhere"},
        capture_output=True,
        text=True,
    )
    named = set(result.stderr.splitlines()[0].split())
    assert result.returncode == 1
    assert {"libdw-dev", "linux-source-6.12", "protobuf-c-compiler", "xz-utils"} <= named
    assert not {"gcc", "make", "pkg-config"} & named


def complete(line):
    """What bash offers for a line whose words are split as it splits them."""
    words = [str(BUILD / "memperf"), *line.split(" ")]
    script = f"""
        source scripts/completion.bash
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        _memperf {shlex.join([words[0], words[-1], words[-2]])}
        echo "${{COMPREPLY[*]}}"
    """
    return subprocess.check_output(["bash", "-c", script], cwd=ROOT, text=True).strip()


@pytest.mark.parametrize(
    "line, offered",
    [
        ("re", "record report"),
        ("m", "mem"),
        ("mem d", "diff doctor"),
        ("c2c re", "record report"),
        ("mem -t load rec", "record"),
        ("mem record --hea", "--heap"),
        ("report --hea", "--header --header-only"),
        ("script --itr", "--itrace"),
        ("mem report -s symbol_d", "symbol_daddr"),
        ("mem report --sort = mem,object_", "mem,object_kind mem,object_offset"),
        ("report -F +symbol_d", "+symbol_daddr"),
        ("report -F overhead_c", "overhead_children"),
        ("script -F ip,-brstacks", "ip,-brstacksym"),
        ("record -F sym", ""),
        ("report -i ", ""),
        ("record -- ./program --hea", ""),
    ],
)
def test_completion(line, offered):
    assert complete(line) == offered
