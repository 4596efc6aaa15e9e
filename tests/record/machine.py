"""A machine of tests/machines, with memperf running on its fake kernel."""

import shutil
import struct
from dataclasses import dataclass

from conftest import Program
from fixture.abi import Sample
from fixture.places import BUILD, ROOT

MACHINES = ROOT / "tests" / "machines"
DEVICES = "bus/event_source/devices"
FLAGS = (
    "disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap "
    "comm freq inherit_stat enable_on_exec task watermark - - mmap_data sample_id_all "
    "exclude_host exclude_guest - - mmap2 comm_exec use_clockid context_switch - - ksymbol "
    "bpf_event - - - build_id"
).split()
KERNEL, USER = 1, 2
NOT_MEMORY, LOAD, STORE = 1, 2, 4


@dataclass
class Opened:
    """An event that was opened, or refused, on its CPUs."""

    refusal: int
    target: str
    cpus: list
    is_member: bool
    type: int
    configs: tuple
    rate: int
    precise_ip: int
    sample_type: Sample
    flags: set


def parse_open(line):
    refusal, pid, cpu, identity, leader, attr = line.split()
    attr = bytes.fromhex(attr)
    kind, config, rate, sample_type, bits, config1, config2 = struct.unpack_from(
        "I4xQQQ8xQ8xQQ", attr
    )
    return Opened(
        refusal=int(refusal),
        target="all" if pid == "-1" else "task",
        cpus=[int(cpu)],
        is_member=identity != leader,
        type=kind,
        configs=(config, config1, config2, *struct.unpack_from("Q", attr, 128)),
        rate=rate,
        precise_ip=bits >> 15 & 3,
        sample_type=Sample(sample_type),
        flags={name for bit, name in enumerate(FLAGS) if bits >> bit & 1} - {"-"},
    )


class Machine:
    def __init__(self, name, folder, privileged=True, paranoid=2):
        self.root, self.log = folder / "sys", folder / "opens"
        heading, *lines = (MACHINES / f"{name}.sysfs").read_text().splitlines()
        arch, cpuid = (word.split("=")[1] for word in heading.split()[1:])
        for line in lines:
            self.write(*line.split("\t"))
        self.write("proc/self/status", f"CapEff:\t{privileged << 38:016x}\nSeccomp:\t0")
        self.write("proc/self/uid_map", "0 0 4294967295")
        self.write("proc/sys/kernel/perf_event_paranoid", paranoid)
        self.write("proc/sys/kernel/perf_event_max_sample_rate", 100000)
        self.write("proc/kallsyms", "ffffffff81000000 T _text")
        self.write("proc/modules", "xfs 4096 1 - Live 0xffffffffc0000000")
        self.write("proc/cpuinfo", "flags\t: fpu")
        self.env = {"MEMPERF_ARCH": arch, "PERF_CPUID": cpuid, "SYSFS_PATH": str(self.root)}
        self.env["FAKE_LOG"] = str(self.log)
        self.program = Program([BUILD / "tests" / "record" / "memperf-on-fake"], folder)

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(f"{content}\n")

    def remove(self, path):
        path = self.root / path
        shutil.rmtree(path) if path.is_dir() else path.unlink()

    def run(self, arguments, *feed, status=0, options=None, **env):
        """`arguments` are split at spaces. See fake-kernel.h for `feed` and `env`."""
        self.log.write_text("")
        self.write("feed", "\n".join(feed))
        env = (
            self.env | {"FAKE_FEED": str(self.root / "feed")} | {k: str(v) for k, v in env.items()}
        )
        result = self.program.run(*arguments.split(), env=env, **options or {})
        assert result.returncode == status, result.stderr
        return result

    def plan(self, arguments):
        """The lines of --dry-run, as dictionaries."""
        command, _, rest = arguments.partition("record")
        lines = self.run(f"{command}record --dry-run{rest}").stdout.splitlines()
        assert not self.opened()
        return [dict(pair.split("=", 1) for pair in line.split()) for line in lines]

    def opened(self):
        """The events of the last run, in order."""
        events = []
        for event in map(parse_open, self.log.read_text().splitlines()):
            if events and vars(events[-1]) | {"cpus": 0} == vars(event) | {"cpus": 0}:
                events[-1].cpus += event.cpus
            else:
                events.append(event)
        return events


def samples(count=1, cpu=0, event=0, mode=USER, op=LOAD, weight=50, address=0x1000):
    """A line of the feed. The addresses count up."""
    return f"sample {cpu} {event} {count} {mode} {op} {weight} {address}"
