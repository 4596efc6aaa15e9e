"""Opening a recording, and the commands that show what it holds."""

import os
import re
import struct
import subprocess

import pytest
from fixture import containers
from fixture.abi import Feature, Sample, UserRecord
from fixture.containers import build_id_record, compressed, counted, with_records
from fixture.places import CORPUS, needs_corpus
from fixture.recording import MEM_SAMPLE, Recording, c_string, padded

CORPUS_FILES = sorted(path.name for path in CORPUS.glob("*.data"))


class Nameless(Recording):
    def all_features(self, attr_size=None):
        return self.features


def small(kind=Recording, **options):
    r = kind(**options)
    r.event()
    r.comm("prog")
    r.mmap("/bin/prog", 0x400000, 0x1000)
    for i in range(6):
        r.sample(ip=0x400000 + i, addr=0x600000 + 8 * i, cpu=i % 4)
    return r


def without_looked_up_names(text):
    """perf names PMUs and tracepoints by the numbers that they have on this machine."""
    text = re.sub(r"(type(:| =) \d+) \((?!PERF_TYPE_[^R])\w+\)", r"\1", text)
    text = re.sub(r"\(\w+/(PERF_COUNT[^/]*)/\)", r"(\1)", text)
    return re.sub(r"(config(:| =) \w+) \((?!PERF_COUNT)[^)]*\)", r"\1", text)


def assert_same(memperf, perf, *arguments):
    ours, theirs = memperf(*arguments), perf(*arguments)
    if "/tmp/perf-vdso.so-" in theirs:  # perf's temporary copy of this machine's
        theirs = re.sub(r" +/tmp/perf-vdso.*\n", "", theirs) + f"{'':40} [vdso]\n"
    assert without_looked_up_names(ours) == without_looked_up_names(theirs)


@needs_corpus
@pytest.mark.parametrize("name", CORPUS_FILES)
def test_corpus_as_perf_shows_it(memperf, perf, name):
    commands = [["report", "--header-only", "-I"]]
    # perf lists nothing when features come before the events.
    if name != "fmt-pipe-noids-4.14.data":
        commands += [["evlist", "-v", "--trace-fields"], ["evlist", "-g"]]
    # Here it decodes neither a compressed pipe nor SPE.
    if name != "fmt-zstd-pipe-arm64-6.5.data" and not name.startswith("spe-"):
        commands += [["buildid-list"], ["buildid-list", "-H"]]
    for command in commands:
        assert_same(memperf, perf, *command, "-f", "-i", CORPUS / name)


@pytest.mark.parametrize("order", "<>")
def test_header_with_every_feature(memperf, perf, tmp_path, order):
    r = small(order=order)
    r.event("second")
    r.features |= containers.machine_features(r) | containers.bpf_features(r)
    r.write(tmp_path / "perf.data")
    assert_same(memperf, perf, "report", "--header-only")
    assert_same(memperf, perf, "report", "--header-only", "-I")
    for option in "-g", "-F", "-v":
        assert_same(memperf, perf, "evlist", option)


def test_names_of_events_that_the_file_does_not_name(memperf, perf, tmp_path):
    r = Nameless()
    configs = {
        0: [*range(11), 4 << 32 | 1],
        1: range(13),
        3: [c | op << 8 | miss << 16 for c in range(8) for op in range(4) for miss in range(3)],
        4: [0x1CD],
        5: [0],
        9: [0, 1],
    }
    for kind, numbers in configs.items():
        for config in numbers:
            r.event(type=kind, config=config)
    flags = "exclude_kernel exclude_user exclude_hv precise_ip exclude_host exclude_guest".split()
    for bits in range(64):
        r.event(type=0, config=0, **{flag: bits >> i & 1 for i, flag in enumerate(flags)})
    r.finish_round()
    r.write(tmp_path / "perf.data")
    assert_same(memperf, perf, "evlist", "-v")


def test_every_member_of_an_attribute(memperf, perf, tmp_path):
    class AllOnes(Nameless):
        def attr(self, event, size):
            return struct.pack("<IIqqQQ", 5, size, -1, -1, 2**25 - 1, 31).ljust(size, b"\xff")

    r = AllOnes()
    r.event()
    r.finish_round()
    r.write(tmp_path / "perf.data", attr_size=144)
    assert_same(memperf, perf, "evlist", "-v")


def test_pmus_are_named_by_the_file(memperf, tmp_path):
    r = Recording(arch="aarch64")
    r.event("arm_spe_0//", type=9)
    r.features[Feature.PMU_MAPPINGS] = counted(r, [r.pack("I", 9) + r.string("arm_spe_0")])
    r.write(tmp_path / "perf.data")
    assert memperf("evlist", "-v").startswith("arm_spe_0//: type: 9 (arm_spe_0), size")


@pytest.mark.parametrize("order", "<>")
def test_an_old_pipe_names_tracepoints_in_its_tracing_data(memperf, order):
    r = Nameless(order=order)
    r.event(type=2, config=7)
    data = padded(containers.tracing_data(r, "sched", "wakeup", 7))
    r.raw(UserRecord.TRACING_DATA, r.pack("II", len(data), 0), payload=data)
    listed = memperf("evlist", "--trace-fields", input=r.pipe_bytes(), text=False)
    assert listed == b"sched:wakeup: trace_fields: first,second\n"


def test_a_killed_recorder_s_events_are_named_by_their_updates(memperf, tmp_path):
    r = small()
    r.records.insert(0, r.encode(UserRecord.EVENT_UPDATE, r.words([2, 1000]) + c_string("loads")))
    (tmp_path / "perf.data").write_bytes(containers.killed(r))
    result = memperf.run("evlist")
    assert (result.stdout, result.returncode) == ("loads\n", 3)
    assert "the recorder did not finish it" in result.stderr


def test_names_stay_text(memperf, tmp_path):
    r = Recording()
    r.event("a\x1b[2J\nb")
    r.features[Feature.HOSTNAME] = r.string("h\x1b\n")
    r.features[Feature.BUILD_ID] = build_id_record(r, "/p\x1b", b"\1" * 20)
    r.write(tmp_path / "perf.data")
    assert memperf("evlist") == "a\\x1b[2J\\nb\n"
    assert memperf("buildid-list") == "01" * 20 + " /p\\x1b\n"
    assert "# hostname : h\\x1b\\n\n" in memperf("report", "--header-only")


def test_build_ids_from_mappings_and_call_chains(memperf, perf, tmp_path):
    r = Recording()
    r.event(sample_type=MEM_SAMPLE | Sample.CALLCHAIN)
    binaries = {"/hit": b"\1" * 20, "/caller": b"\2" * 16, "/data": b"\3" * 20, "/no-id": None}
    for i, (path, build_id) in enumerate(binaries.items(), 1):
        r.mmap(path, 0x1000 * i, 0x1000, build_id=build_id)
    r.sample(ip=0x1000, addr=0x3000, callchain=[-512, 0x1000, 0x2000])
    r.sample(ip=0x4000)
    r.write(tmp_path / "perf.data")
    expected = f"{'02' * 16:40} /caller\n{'01' * 20} /hit\n{'':40} /no-id\n"
    assert memperf("buildid-list") == perf("buildid-list") == expected


def test_build_id_of_a_binary(memperf, compile_program):
    program = compile_program("int main(void) {}", "-Wl,--build-id=0x0123456789abcdef")
    assert memperf("buildid-list", "-i", program) == "0123456789abcdef\n"


@pytest.mark.parametrize("order", "<>")
def test_perf_reads_the_same_samples_from_every_container(memperf, perf, tmp_path, order):
    r = small(order=order)
    r.write(tmp_path / "file")
    r.write(tmp_path / "short-attr", attr_size=80)
    r.write(tmp_path / "pipe", pipe=True)
    compressed(r).write(tmp_path / "zstd2")
    compressed(r, kind=UserRecord.COMPRESSED).write(tmp_path / "zstd-pipe", pipe=True)
    head, parts = with_records(r, r.records[:2]), [r.records[2::2], r.records[3::2]]
    containers.write_directory(head, tmp_path / "threads", parts)
    containers.write_directory(head, tmp_path / "zstd-threads", parts, compress=True)

    command = "script", "-F", "comm,cpu,time,event,addr,ip,dso"
    expected = perf(*command, "-i", "file")
    assert expected.count("/bin/prog") == 6
    for name in "file", "short-attr", "pipe", "zstd2", "zstd-pipe", "threads", "zstd-threads":
        assert memperf(*command, "-i", name) == expected, name
    for name in "file", "pipe":
        with open(tmp_path / name) as redirected:
            assert memperf(*command, "-i", "-", stdin=redirected) == expected
        content = (tmp_path / name).read_bytes()
        assert memperf(*command, input=content, text=False).decode() == expected


def test_a_live_pipe_is_read_as_it_comes(memperf, tmp_path):
    r = small()
    for _ in range(3):
        r.finish_round()
        r.sample(ip=0x400010)
    os.mkfifo(tmp_path / "fifo")
    command = [*memperf.command, "script", "-F", "ip", "-i", tmp_path / "fifo"]
    with subprocess.Popen(["timeout", "20", *command], stdout=subprocess.PIPE) as process:
        with open(tmp_path / "fifo", "r+b", buffering=0) as fifo:
            fifo.write(r.pipe_bytes())
            assert process.stdout.readline().strip() == b"400000"
        assert len(process.stdout.readlines()) == 8
    assert process.returncode == 0


def test_perf_reads_past_extension_records(memperf, perf, tmp_path):
    r = small()
    r.properties(sampler="none")
    r.extension(999, b"unknown", version=2)
    r.records = r.records[-2:] + r.records[:-2]
    for pipe in False, True:
        r.write(tmp_path / "perf.data", pipe=pipe)
        theirs, ours = perf.run("script", "-F", "ip"), memperf.run("script", "-F", "ip")
        assert (theirs.stdout.count("\n"), theirs.stderr) == (6, "")
        assert (ours.stdout, ours.returncode) == (theirs.stdout, 0)
        assert ours.stderr.count("from a newer memperf") == 1


def patched(offset, value):
    content = small().file_bytes()
    return content[:offset] + struct.pack("<Q", value) + content[offset + 8 :]


def many_events():
    r = Nameless(cpus=1)
    r.event()
    return r.words([0x32454C4946524550, 16]) + r.encode(64, r.attr(r.events[0], 64)) * 65536


def many_cpus():
    r = small()
    r.features[Feature.NRCPUS] = r.pack("II", 1 << 30, 1)
    return r.file_bytes()


BAD_INPUTS = {
    "it is empty": lambda: b"",
    "it is text": lambda: b"prog 1000 [000] 1.000000: cycles\n",
    "not a perf.data": lambda: bytes(200),
    "PERFFILE": lambda: b"PERFFILE" + bytes(200),
    "zcat": lambda: b"\x1f\x8b\x08" + bytes(200),
    "cut short within its header": lambda: b"PERFILE2h",
    "header has the impossible size": lambda: patched(8, 1 << 40),
    "attributes have the impossible size": lambda: patched(16, 0),
    "list of events": lambda: patched(32, 1 << 60),
    "describes no events": lambda: patched(32, 0),
    "impossible offset": lambda: patched(40, 8),
    "more events than the limit of 65535": many_events,
    "CPUs, more than the limit of 65536": many_cpus,
}


@pytest.mark.parametrize("cause", BAD_INPUTS)
def test_bad_input_is_named_with_its_cause(memperf, tmp_path, cause):
    content = BAD_INPUTS[cause]()
    (tmp_path / "bad").write_bytes(content)
    from_file = memperf.run("evlist", "-i", "bad", text=False)
    from_pipe = memperf.run("evlist", input=content, text=False)
    for result, name in (from_file, "bad"), (from_pipe, "standard input"):
        assert (result.returncode, result.stdout) == (1, b"")
        assert result.stderr.decode().startswith(f"memperf: cannot read {name}: ")
        assert cause in result.stderr.decode()


def test_missing_file_and_plain_directory(memperf):
    assert "cannot read perf.data: No such file" in memperf.run("evlist").stderr
    assert "directory with no file 'data'" in memperf.run("evlist", "-i", ".").stderr


def test_no_temporary_space_is_a_message(memperf):
    result = memperf.run("evlist", input=small().file_bytes(), text=False, env={"TMPDIR": "absent"})
    assert result.returncode == 1 and b"temporary file in absent: No such" in result.stderr


def test_a_fifo_in_a_directory_is_not_opened(memperf, tmp_path):
    containers.write_directory(small(), tmp_path / "perf.data", [])
    os.mkfifo(tmp_path / "perf.data" / "data.0")
    result = memperf.run("buildid-list")
    assert result.returncode == 1
    assert "perf.data/data.0: it is not a regular file" in result.stderr


def test_a_decompression_bomb_is_refused(memperf, tmp_path):
    r = small()
    block_of_128_kib = struct.pack("<I", 128 << 13 | 2)[:3] + b"\x08"
    frame = b"\x28\xb5\x2f\xfd\x00\x58" + block_of_128_kib * 16000
    r.records.append(r.encode(UserRecord.COMPRESSED, frame))
    compressed_flag = compressed(r).features[Feature.COMPRESSED]
    with_records(r, r.records, COMPRESSED=compressed_flag).write(tmp_path / "perf.data")
    result = memperf.run("buildid-list")
    assert result.returncode == 1 and "expand more than the limit" in result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_ownership(memperf, tmp_path):
    os.chown(small().write(tmp_path / "perf.data"), 12345, 12345)
    result = memperf.run("evlist")
    assert result.returncode == 1 and "owned by user 12345" in result.stderr
    assert memperf("evlist", "-f") == "cpu/mem-loads,ldlat=30/P\n"
