"""Boots Debian's kernel under emulation, once for all tests, and runs shell lines in it.

The guest has two CPUs, no network and no disk. Recordings are made there and read here.
"""

import io
import re
import shutil
import subprocess
import tarfile
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from fixture.places import BUILD, ROOT

VM = BUILD / "tests" / "vm"
PATIENCE_SECONDS = 300
# The shell would take its own applet for a bare "setpriv".
AS_USER = "/usr/local/bin/setpriv --reuid 1000 --regid 1000 --clear-groups"


def as_user_with(*capabilities):
    names = ",".join(f"+{name}" for name in capabilities)
    return f"{AS_USER} --inh-caps {names} --ambient-caps {names}"


def copy_into(root, source, path):
    target = root / str(path).lstrip("/")
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def pack_root(root):
    """Programs keep their paths, so that a reader here finds their symbols."""
    programs = [BUILD / "memperf", VM / "feed", VM / "without-call", Path(shutil.which("setpriv"))]
    for folder in "proc", "sys", "dev", "tmp", "usr/local/bin":
        (root / folder).mkdir(parents=True)
    for program in programs:
        copy_into(root, program, program)
        (root / "usr/local/bin" / program.name).symlink_to(program)
    libraries = subprocess.check_output(["ldd", *programs], text=True)
    for library in set(re.findall(r"(/\S+) \(0x", libraries)):
        copy_into(root, library, library)
    for module in (VM / "modules").glob("*.ko"):
        copy_into(root, module, module.name)
    copy_into(root, shutil.which("busybox"), "bin/busybox")
    copy_into(root, ROOT / "tests" / "vm" / "init", "init")
    (root / "bin/sh").symlink_to("busybox")
    pack = "chmod -R a+rX . && find . | cpio --quiet -o -H newc -R 0:0 >../initrd"
    subprocess.run(pack, shell=True, cwd=root, check=True)
    return root.parent / "initrd"


class Emulator:
    def __init__(self, folder):
        self.console = folder / "console"
        # The core gives the counter's conversion to time only if it trusts the counter.
        boot = (
            "console=ttyS0 quiet panic=-1 oops=panic panic_on_warn=1 tsc=reliable mitigations=off"
        )
        self.process = subprocess.Popen(
            # With a thread for each CPU, one may run into a breakpoint that the kernel, patching
            # its code, has already removed.
            ["qemu-system-x86_64", "-accel", "tcg,thread=single", "-smp", "2", "-m", "1G"]
            + ["-nodefaults", "-nic", "none", "-display", "none", "-no-reboot"]
            + ["-kernel", VM / "kernel" / "vmlinuz", "-initrd", pack_root(folder / "root")]
            + ["-append", boot, "-serial", f"file:{self.console}"]
            + ["-chardev", "stdio,id=port,signal=off", "-device", "virtio-serial"]
            + ["-device", "virtserialport,chardev=port"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def read_line(self):
        watchdog = threading.Timer(PATIENCE_SECONDS, self.process.kill)
        watchdog.start()
        try:
            line = self.process.stdout.readline()
        finally:
            watchdog.cancel()
        if not line:
            pytest.exit(f"the guest died or hung:\n{self.console.read_text()[-4000:]}", 1)
        return line

    def ask(self, line):
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()
        return tarfile.open(fileobj=io.BytesIO(self.process.stdout.read(int(self.read_line()))))


@dataclass
class Output:
    stdout: str
    stderr: str


@dataclass
class Guest:
    emulator: Emulator
    folder: Path

    def __call__(self, line, status=0, paranoid=2):
        """Runs a shell line as root. The files that it leaves appear in the test's folder."""
        answer = self.emulator.ask(f"echo {paranoid} >/proc/sys/kernel/perf_event_paranoid; {line}")
        for member in filter(tarfile.TarInfo.isfile, answer):
            (self.folder / Path(member.name).name).write_bytes(answer.extractfile(member).read())
        output = Output(*((self.folder / name).read_text() for name in ("stdout", "stderr")))
        ended_with = int((self.folder / "status").read_text())
        assert ended_with == status, output.stderr
        return output

    @contextmanager
    def changed(self, change, undo):
        self(change)
        try:
            yield self
        finally:
            self(undo)


@pytest.fixture(scope="session")
def emulator(tmp_path_factory):
    emulator = Emulator(tmp_path_factory.mktemp("guest"))
    with emulator.process:
        try:
            emulator.read_line()
            yield emulator
        finally:
            emulator.process.kill()


@pytest.fixture
def guest(emulator, tmp_path):
    return Guest(emulator, tmp_path)
