"""From each way of getting memperf, its main job runs outside the checkout, without privilege."""

import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from fixture.places import BUILD, ROOT

VERSION = os.environ["MEMPERF_VERSION"]
PROGRAM = """
#include <stdlib.h>
#include <time.h>
#define WORDS (1 << 23)
__attribute__((noinline)) static long *make_table(void)
{
	long *table = malloc(WORDS * sizeof(long));
	for (long i = 0; i < WORDS; i++)
		table[i] = i;
	return table;
}
int main(void)
{
	volatile long *table = make_table();
	while (clock() < CLOCKS_PER_SEC / 2)
		for (unsigned long i = 0; i < 1000000; i++)
			table[i * 2654435761 % WORDS]++;
}
"""


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def debian_package():
    return BUILD / f"memperf_{VERSION}_{output('dpkg', '--print-architecture').strip()}.deb"


def install_and_remove(source, prefix):
    jobs = f"-j{os.cpu_count()}"
    output("make", "-s", jobs, "O=build", "DESTDIR=", f"PREFIX={prefix}", "install", cwd=source)
    shutil.rmtree(source)


def from_tarball(folder):
    output("tar", "-xf", BUILD / f"memperf-{VERSION}.tar.gz", cwd=folder)
    install_and_remove(folder / f"memperf-{VERSION}", folder / "usr")


def from_clone(folder):
    output("git", "clone", "-q", ROOT.as_uri(), folder / "clone")
    install_and_remove(folder / "clone", folder / "usr")


def from_debian_package(folder):
    output("dpkg-deb", "-x", debian_package(), folder)


@pytest.fixture
def folder():
    """Unlike pytest's own, one that other users can enter."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


def unprivileged_user(home):
    """The options that make subprocess run as one."""
    if os.geteuid():
        return {}
    nobody = pwd.getpwnam("nobody")
    os.chown(home, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@pytest.mark.parametrize("obtain", [from_debian_package, from_tarball, from_clone])
def test_main_job(obtain, folder, compile_program):
    obtain(folder)
    home = folder / "home"
    home.mkdir()
    shutil.copy(compile_program(PROGRAM), home)
    env = {"HOME": str(home), "PATH": f"{folder}/usr/bin:/usr/bin:/bin"}
    user = unprivileged_user(home)

    def run(line):
        return output(*line.split(), cwd=home, env=env, stdin=subprocess.DEVNULL, **user)

    run("memperf mem record --heap -- ./prog")
    assert (home / "perf.data").stat().st_uid != 0
    assert "make_table" in run("memperf mem report -q -s object").strip().splitlines()[0]
    assert "make_table" in run("memperf mem summary")
    assert "--heap" in run("man memperf-mem-record")


def test_debian_package_depends_on_what_the_program_loads():
    depends = output("dpkg-deb", "-f", debian_package(), "Depends")
    for library in ("libc6 (>=", "libdw1", "libelf1", "libzstd1", "libzydis", "libcapstone"):
        assert library in depends
    output("apt-get", "--simulate", "install", debian_package())
