"""Whatever the container, the reader hands out the same records, or says what is wrong."""

import itertools
import random
import struct
import subprocess
import sys
from collections import namedtuple

import pytest
from fixture import containers
from fixture.abi import Feature, Record, Sample, UserRecord
from fixture.containers import compressed, data_section, pack_records, with_records
from fixture.places import BUILD, CORPUS, needs_corpus
from fixture.recording import Recording, c_string

HOST, OTHER = "<>" if sys.byteorder == "little" else "><"
EVERY_FIELD = sum(Sample) & ~Sample.WEIGHT
Result = namedtuple("Result", "verdict reason header records")


def dump(*paths, **options):
    program = BUILD / "sanitized" / "tests" / "container" / "dump-spans"
    done = subprocess.run([program, *paths], capture_output=True, timeout=120, **options)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    lines = (line.split("\t") for line in done.stdout.decode().splitlines())
    return [Result(v, why, bytes.fromhex(h), bytes.fromhex(r)) for v, why, h, r in lines]


@pytest.fixture
def read(tmp_path):
    """Gives one Result for each of the byte strings."""

    def read(*contents):
        for number, content in enumerate(contents):
            (tmp_path / str(number)).write_bytes(content)
        return dump(*map(str, range(len(contents))), cwd=tmp_path)

    return read


def branch_flags(r, mispredicted, cycles):
    return mispredicted | cycles << 4 if r.order == "<" else mispredicted << 63 | cycles << 44


def every_record(order):
    r = Recording(order=order)
    r.event(precise_ip=2, exclude_guest=1)
    rich = r.event("rich", sample_type=EVERY_FIELD, regs_user=0b11, regs_intr=0b1)
    r.properties(sampler="timer")
    r.raw(UserRecord.TIME_CONV, r.words([1, 2, 3, 4, 5]) + bytes([1, 1, 0, 0, 0, 0, 0, 0]))
    r.raw(UserRecord.ID_INDEX, r.words([1, 1000, 0, 1, 2]))
    r.raw(UserRecord.THREAD_MAP, r.words([1, 1000]) + c_string("a thread", 16))
    r.raw(UserRecord.CPU_MAP, r.pack("HBBHH", 2, 0, 0, 1, 3))
    r.raw(UserRecord.CPU_MAP, r.pack("HHHH", 0, 2, 1, 3))
    r.raw(UserRecord.CPU_MAP, r.pack("HHHIH", 1, 1, 4, 5, 0))
    r.raw(UserRecord.EVENT_UPDATE, r.words([1, 1000, 0x3FF0000000000000]))
    r.raw(UserRecord.AUXTRACE_INFO, r.pack("IIQQ", 1, 0, 5, 6))
    r.comm("prog", tid=1001, cpu=1, exec=True)
    r.kernel_mmap()
    r.mmap("/bin/prog", 0x400000, 0x1000, 0x2000, inode=77, event=rich, cpu=2)
    r.mmap("/lib/lib.so", 0x7F0000, 0x1000, build_id=bytes(range(20)))
    r.fork(1002, 1003)
    r.switch(other=(5, 6))
    for kind, body in {
        Record.LOST: r.words([1000, 7]),
        Record.THROTTLE: r.words([1, 2, 3]),
        Record.READ: r.pack("IIQQ", 1, 2, 3, 4),
        Record.AUX: r.words([1, 2, 3]),
        Record.ITRACE_START: r.pack("II", 1, 2),
        Record.LOST_SAMPLES: r.words([9]),
        Record.NAMESPACES: r.pack("IIQQQ", 1, 2, 1, 3, 4),
        Record.KSYMBOL: r.pack("QIHH", 1, 2, 3, 4) + c_string("bpf_prog"),
        Record.BPF_EVENT: r.pack("HHI", 1, 2, 3) + b"tag45678",
        Record.CGROUP: r.words([1]) + c_string("/slice"),
        Record.TEXT_POKE: r.pack("QHH", 1, 2, 2) + b"abcd",
    }.items():
        r.side_band(kind, body, cpu=3)
    r.sample(ip=0x400100, tid=1001, cpu=1, addr=0x601000, weight=(30, 2, 1))
    text = struct.unpack(order + "Q", b"as it is")[0]
    r.sample(
        rich,
        cpu=3,
        read=[5, 1004],
        callchain=[1, 2, 3],
        raw=b"raw bytes stay",
        branch_stack=[1, 0x10, 0x20, branch_flags(r, 1, 300)],
        regs_user=[2, 11, 12],
        stack_user=[8, text, 8],
        regs_intr=[2, 13],
        phys_addr=0x1234,
        aux=[8, text],
    )
    r.raw(UserRecord.AUXTRACE, r.pack("QQQIIII", 16, 1, 2, 3, 4, 5, 0), payload=bytes(range(16)))
    r.finish_round()
    r.exit(1002, 1003)
    return r


def samples(count, order=HOST):
    r = Recording(order=order)
    r.event()
    rng = random.Random(1)
    for _ in range(count):
        r.sample(ip=rng.getrandbits(47), addr=rng.getrandbits(47))
    return r


def joined(r):
    return b"".join(r.records)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("pipe", [False, True])
def test_every_container_gives_the_same_records(read, order, pipe):
    plain = every_record(order)
    forms = [plain, compressed(plain), compressed(plain, kind=UserRecord.COMPRESSED, piece_size=7)]
    forms.append(with_records(plain, forms[1].records))  # compressed, but does not say so
    contents = [form.pipe_bytes() if pipe else form.file_bytes() for form in forms]
    results = read(*contents) + [dump("-", input=content)[0] for content in contents]
    expected = joined(every_record(HOST))
    for result in results:
        assert result.verdict == "whole", result.reason
        assert (result.records[-len(expected) :] if pipe else result.records) == expected
        assert result.header.count(b"precise_ip = 2, mmap_data = 1, sample_id_all = 1, excl") == 1


def test_a_plain_record_goes_before_the_inner_one_that_it_interrupts(read):
    r = samples(2)
    first, second = r.records
    end_of_round = r.encode(UserRecord.FINISHED_ROUND)
    parts = [*pack_records(r, first + second[:20]), end_of_round, *pack_records(r, second[20:])]
    [result] = read(with_records(r, parts).file_bytes())
    assert result.records == first + end_of_round + second


@pytest.mark.parametrize("order", "<>")
def test_records_cross_many_spans(order):
    r, host = samples(50, order), samples(50)
    r.records *= 2500
    for form in r, compressed(r):
        assert dump("-", input=form.pipe_bytes())[0].records.endswith(joined(host) * 2500)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("compress", [False, True])
def test_directory(tmp_path, order, compress):
    r = samples(24, order)
    parts = [r.records[i : i + 2] for i in range(2, 24, 2)] + [[]]
    containers.write_directory(with_records(r, r.records[:2]), tmp_path / "d", parts, compress)
    whole, one_file = dump(tmp_path / "d", tmp_path / "d" / "data")
    assert (whole.verdict, whole.records) == ("whole", joined(samples(24)))
    assert one_file.verdict == "partial" and "name the directory" in one_file.reason


@pytest.mark.parametrize("order", "<>")
def test_every_truncation_of_a_file_gives_its_whole_records(read, order):
    r = samples(3, order)
    r.features = {Feature.HOSTNAME: r.string("host")}
    content, expected = r.file_bytes(), joined(samples(3))
    offset, size = data_section(r, content)
    for length, result in enumerate(read(*(content[:n] for n in range(len(content))))):
        assert result.verdict == ("refused" if length < offset else "partial"), length
        assert ("cut short" if length else "empty") in result.reason
        present = max(0, min(length - offset, size))
        assert len(result.records) == present
        assert result.records.startswith(expected[: present - present % len(r.records[0])])


def test_every_truncation_of_compressed_records(read):
    r = samples(4)
    packed = [pack_records(r, record)[0] for record in r.records]
    content = with_records(r, packed).pipe_bytes()
    ends = list(itertools.accumulate(map(len, packed)))
    start = len(content) - ends[-1]
    for length, result in enumerate(read(*(content[: start + n] for n in range(ends[-1])))):
        complete = sum(end <= length for end in ends)
        records = result.records[start - 16 :]
        assert records.startswith(b"".join(r.records[:complete]))
        cut_record_is_visible = len(records) % len(r.records[0])
        assert (length in [0, *ends]) != bool(result.verdict == "partial" or cut_record_is_visible)


@pytest.mark.parametrize("order", "<>")
def test_killed_recorder(read, order):
    r = samples(5, order)
    for result in read(containers.killed(r), containers.killed(compressed(r))):
        assert (result.verdict, result.records) == ("partial", joined(samples(5)))
        assert "did not finish" in result.reason


def test_a_finished_file_may_have_no_records(read):
    [result] = read(samples(0).file_bytes())
    assert (result.verdict, result.records) == ("whole", b"")
    assert b"# hostname : host" in result.header


@pytest.mark.parametrize("order", "<>")
def test_a_stream_finds_the_records_after_damage(order):
    r, host = samples(10, order), samples(10)
    r.records.insert(5, b"\xff" * 13)
    host.records.insert(5, b"\xff" * 13)
    assert dump("-", input=r.pipe_bytes())[0].records.endswith(joined(host))


def test_damaged_zstd_is_counted_and_the_next_frame_is_read(read):
    r = samples(3)
    packed = [pack_records(r, record, UserRecord.COMPRESSED)[0] for record in r.records]
    packed[1] = packed[1][:8] + b"\xff" * (len(packed[1]) - 8)
    [result] = read(with_records(r, packed).file_bytes())
    assert result.records == r.records[0] + r.records[2]
    assert result.reason.startswith(f"{len(packed[1]) - 8} bytes of compressed records")


def test_32_bit_big_endian_feature_bitmap(read):
    content = bytearray(samples(1, ">").file_bytes())
    content[72:80] = content[76:80] + content[72:76]
    assert b"# hostname : host" in read(content)[0].header


@pytest.mark.parametrize("size", [64, 72, 96, 128, 144, 400])
def test_attributes_of_any_size(read, size):
    r = samples(2)
    for result in read(r.file_bytes(attr_size=size), r.pipe_bytes(attr_size=size)):
        assert result.verdict == "whole" and result.records.endswith(joined(r))
        assert f"size = {size}, config = 0x1cd".encode() in result.header


@pytest.mark.parametrize("junk", [b"", b"\1", b"\xff" * 2, b"\1\0\0\0\xff\xff\xff\x7f" * 3])
def test_unusable_and_unknown_sections_are_skipped(read, junk):
    r = samples(2)
    r.features = dict.fromkeys([*Feature, 40, 255], junk)
    for result in read(r.file_bytes(), r.pipe_bytes()):
        assert result.verdict == "whole" and result.records.endswith(joined(r))


@pytest.mark.parametrize("order", "<>")
def test_random_damage_trips_no_sanitizer(read, order):
    r = every_record(order)
    r.features |= containers.machine_features(r) | containers.bpf_features(r)
    r.features[Feature.TRACING_DATA] = containers.tracing_data(r, "sched", "wakeup", 7)
    forms = [r.file_bytes(), r.pipe_bytes(), compressed(r).file_bytes()]
    rng, damaged = random.Random(order), []
    for _ in range(300):
        content = bytearray(rng.choice(forms))
        for _ in range(rng.choice([1, 5, 40])):
            content[rng.randrange(len(content))] = rng.choice([0, 1, 8, 0x7F, 0xFF])
        damaged.append(content)
    verdicts = [result.verdict for result in read(*damaged)]
    assert verdicts.count("whole") > 100


@needs_corpus
def test_the_corpus_has_as_many_samples_as_its_manifest_says():
    rows = [line.split("\t") for line in (CORPUS / "MANIFEST.tsv").read_text().splitlines()[1:]]
    results = dump(*(CORPUS / row[0] for row in rows))
    for (name, expected, *_), result in zip(rows, results, strict=True):
        count, at = 0, 0
        while at < len(result.records):
            kind, _, size = struct.unpack_from("=IHH", result.records, at)
            count += kind == Record.SAMPLE
            trace = kind == UserRecord.AUXTRACE
            at += size + (struct.unpack_from("=Q", result.records, at + 8)[0] if trace else 0)
        assert (name, result.verdict, at) == (name, "whole", len(result.records))
        assert count == int(expected) or name.startswith("spe-")
