"""Each fuzz target's first inputs, and the folder that it runs in."""

import os
import shutil

from fixture import containers, spe
from fixture.abi import KERNEL, Feature, Record, Sample, UserRecord, data_src
from fixture.heap import add_object, add_site
from fixture.places import CASES
from fixture.recording import MEM_SAMPLE, PID, Recording, c_string, padded
from record.machine import Machine

CODE, JIT, DATA, KERNEL_TEXT = 0x400000, 0x500000, 0x7F0000000000, 0xFFFFFFFF81000000
# At least as many as any table in targets.c has.
USES = 16


def program(r=None, **event):
    """A process with two threads and a child, and no samples yet."""
    r = r or Recording()
    if not r.events:
        r.event(**event)
    r.kernel_mmap()
    r.comm("prog", exec=True)
    r.mmap("/bin/prog", CODE, 0x1000, build_id=bytes(range(20)))
    r.mmap("//anon", JIT, 0x1000, prot="rwxp")
    r.mmap("//anon", DATA, 0x10000, prot="rw-p")
    r.mmap("/dev/shm/x", DATA + 0x8000, 0x1000, prot="rw-s", inode=5)
    r.fork(PID, PID + 1)
    r.fork(PID + 2)
    return r


def contend(r, count=6, **fields):
    for i in range(count):
        source = data_src("store") if i % 3 == 2 else data_src(lvl="l3 hit", snoop="hitm")
        where = {"tid": PID + i % 2, "cpu": i % 4, "addr": DATA + i % 2 * 8}
        r.sample(ip=CODE + i, weight=(90, 5, 3), data_src=source, **where, **fields)
        if i % 3 == 2:
            r.finish_round()
    return r


def side_band(order="<"):
    r = program(Recording(order=order))
    for kind, body in [
        (Record.LOST, r.words([1000, 5])),
        (Record.THROTTLE, r.words([1, 1000, 1000])),
        (Record.READ, r.pack("IIQQ", PID, PID, 55, 1000)),
        (Record.AUX, r.words([0, 64, 1])),
        (Record.ITRACE_START, r.pack("II", PID, PID)),
        (Record.LOST_SAMPLES, r.words([3])),
        (Record.NAMESPACES, r.pack("IIQ", PID, PID, 7) + r.words(range(14))),
        (Record.KSYMBOL, r.pack("QIHH", -0x40000000, 64, 1, 0) + c_string("bpf_prog")),
        (Record.BPF_EVENT, r.pack("HHIQ", 2, 0, 33, 0)),
        (Record.CGROUP, r.words([7]) + c_string("/jobs")),
        (Record.TEXT_POKE, padded(r.pack("QHH", KERNEL_TEXT, 5, 5) + bytes(10))),
    ]:
        r.side_band(kind, body, KERNEL)
    r.switch(other=(PID, PID + 1))
    r.raw(UserRecord.ID_INDEX, r.words([1, 1000, 0, 0, -1]))
    r.raw(UserRecord.THREAD_MAP, r.words([1, PID]) + bytes(16))
    r.raw(UserRecord.CPU_MAP, padded(r.pack("HHHH", 0, 2, 0, 1)))
    r.raw(UserRecord.CPU_MAP, r.pack("HHHHQQ", 1, 1, 8, 0, 0, 15))
    r.raw(UserRecord.EVENT_UPDATE, r.words([2, 1000]) + c_string("renamed"))
    r.raw(UserRecord.AUXTRACE_ERROR, r.words([1, 2, 3, 4, 5]) + c_string("error", 64))
    r.records.append(containers.build_id_record(r, "/bin/prog", bytes(20), UserRecord.BUILD_ID))
    r.sample(ip=-0x40000000 % 2**64)
    r.exit(PID + 2)
    return contend(r, 3)


def every_field(order="<"):
    r = Recording(order=order)
    everything = sum(Sample) & ~Sample.WEIGHT
    for name in ("leader", "member"):
        masks = {"regs_user": 3, "regs_intr": 1, "branch_sample_type": 8}
        r.event(name, sample_type=everything, read_format=0xF, **masks)
    r.features |= containers.machine_features(r)
    fields = {
        "read": [2, 9, 9, 100, 1000, 200, 1004],
        "callchain": [-128, KERNEL_TEXT, -512, CODE + 1, JIT],
        "branch_stack": [2, CODE, CODE + 8, 0x51, JIT, CODE, 2],
        "regs_user": [2, 1, 2],
        "regs_intr": [2, 1],
        "stack_user": [8, 0, 8],
        "aux": [8, 0],
    }
    return contend(program(r), 3, raw=bytes(12), phys_addr=0x1000, **fields)


def tracepoint(order="<"):
    r = Recording(order=order)
    r.event("sched:wakeup", type=2, config=7, sample_type=MEM_SAMPLE | Sample.RAW)
    r.features[Feature.TRACING_DATA] = containers.tracing_data(r, "sched", "wakeup", 7)
    return contend(program(r), 2, raw=r.pack("HHII", 7, 0, 1, 2))


def timer():
    r = Recording()
    r.event("cpu-clock", type=1, config=0, sample_type=MEM_SAMPLE | Sample.RAW)
    r.properties(sampler="timer")
    return contend(program(r), 12, raw=b"\1\0\x08\0", period=250000)


def trace(**options):
    r = program(spe.SpeRecording(**options))
    r.switch(other=(0, 0))
    for cpu in (0, 1, 0):
        loads = [
            r.record(CODE, tid=PID + cpu, va=DATA, pa=64, source=9, latency=90, issue=3)
            for _ in range(3)
        ]
        others = r.record(CODE, spe.STORE, va=DATA + 8) + r.record(CODE, spe.CALL, target=JIT)
        where = {"cpu": -1, "tid": PID} if r.timeless else {"cpu": cpu}
        r.side_band(Record.AUX, r.words([0, 64, 0]), cpu=cpu)
        r.trace(*loads, others, **where)
        r.finish_round()
    return r


def for_each_use(recordings):
    return [data + bytes([use]) for data in recordings for use in range(USES)]


def cases(pattern):
    return [path.read_bytes() for path in sorted(CASES.glob(pattern))]


def container_seeds():
    bpf = contend(program())
    bpf.features |= containers.bpf_features(bpf)
    whole = [bpf, containers.compressed(side_band())]
    whole += [make(order) for make in (every_field, tracepoint, side_band) for order in "<>"]
    files = [r.file_bytes() for r in whole] + [r.pipe_bytes() for r in whole[:4]]
    return for_each_use([*files, containers.killed(side_band())])


def record_seeds():
    chains = program(sample_type=MEM_SAMPLE | Sample.CALLCHAIN)
    contend(chains, callchain=[-512, CODE, JIT, CODE])
    made = [side_band(), every_field(), tracepoint(), timer(), chains]
    return for_each_use([r.file_bytes() for r in made] + cases("[!s]*.data"))


def spe_seeds():
    made = [trace(), trace(version=1), trace(timeless=True), trace(midr=spe.AMPERE_ONE)]
    files = [r.file_bytes() for r in made] + [containers.compressed(made[0]).pipe_bytes()]
    return for_each_use(files + cases("spe-*.data"))


def heap_seeds():
    r = Recording()
    r.event()
    r.properties(heap="tracked")
    contend(program(r))
    add_site(r, 1, "make", "/src/a.c", 41)
    add_object(r, 1, DATA, 32, died=r.clock - 2000)
    add_object(r, 1, DATA + 8, 64, born=r.clock - 2000)

    def varint(value):
        return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)

    # As util/heap/log.h has them: a caller, a mapping, an allocation, its end, and the mapping's.
    events = [(4, 0, 2 * CODE, 1, 0), (2, 1, 2 * (DATA - CODE), 4096, 1), (1, 1, 0, 64, 1)]
    events += [(0, 4000, 0), (3, 2000, 0, 64, 0)]
    body = b"".join(varint(number) for event in events for number in event)
    block = r.pack("IIQI", 4096, len(body), fixed_recording().clock - 12000, PID) + body
    return [*for_each_use([r.file_bytes()]), block, block.ljust(4096, b"\0") + block]


def event_syntax_seeds():
    return [
        b"cycles:u,{cpu/mem-loads,ldlat=30/,r1cd}:P",
        b"{cpu_core/mem-loads-aux/,cpu_core/event=0xcd,umask=1,name='a,b',period=9/pp}:S",
        b"cpu_atom/config=1,config1=0x2,freq=100,call-graph=fp/k",
        b"L1-dcache-load-misses,page-faults/period=1/,sched:sched_switch,mem:0x1000/8:rw",
    ]


def filter_seeds():
    return [
        b"period > 1000, mem_op == load || mem_op == store",
        b"ip >= 0xffffffff00000000,weight1 != 30 , mem_lvl == l3 || addr & 0x3f || uid <= 0",
    ]


def symbol_list_seeds():
    return [
        b"500000 10 first\n0x500008 0x100 with spaces \r\n\n500000 0 _ZN1a1bEv\n",
        b"ffffffff81000000 T _text\nffffffff81000010 t work\nffffffff81000020 D data\n"
        b"ffffffffc0000000 t in_module\t[xfs]\n0000000000000000 A hidden\n",
    ]


def fixed_recording():
    """For the targets whose input is not a recording."""
    r = program()
    r.kernel_mmap(0xFFFFFFFFC0000000, 0x1000, "/lib/modules/xfs.ko")
    contend(r)
    for address in (JIT, JIT + 9, KERNEL_TEXT + 0x18, 0xFFFFFFFFC0000004):
        r.sample(ip=address, addr=DATA, pid=PID if address == JIT + 9 else PID + 2)
    return r


TARGETS = {
    "container": container_seeds,
    "records": record_seeds,
    "spe": spe_seeds,
    "heap": heap_seeds,
    "event-syntax": event_syntax_seeds,
    "filter": filter_seeds,
    "symbol-lists": symbol_list_seeds,
}


def prepare(name, folder):
    """Fills the folder that a target runs in, and returns its environment."""
    shutil.rmtree(folder / "seeds", ignore_errors=True)
    for needed in ("seeds", "symfs/tmp"):
        (folder / needed).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(TARGETS[name]()):
        (folder / "seeds" / str(number)).write_bytes(seed)
    fixed_recording().write(folder / "fixed.data")
    return Machine("intel-alder-lake", folder).env | {
        "FUZZ_TARGET": name,
        "PATH": os.environ["PATH"],
        "SYSFS_PATH": "sys",
        "TMPDIR": ".",
        "UBSAN_OPTIONS": "print_stacktrace=1",
    }
