"""The `object` keys, on generated recordings."""

import pytest
from fixture.heap import add_object, add_site
from fixture.recording import PID, Recording

HEAP, STACK = 0x7F0000000000, 0x7FFC00000000


@pytest.fixture
def recording():
    recording = Recording()
    recording.event()
    recording.properties(heap="tracked")
    recording.comm("prog", exec=True, time=10)
    recording.mmap("//anon", HEAP, 1 << 20, prot="rw-p", time=11)
    return recording


def objects(memperf, recording, **options):
    path = recording.write(memperf.folder / "perf.data", **options)
    text = memperf(
        "script", "-F", "object,object_offset", "-i", "-", input=path.read_bytes(), text=False
    )
    return [" ".join(line.split()) for line in text.decode().splitlines()]


def test_every_kind_has_a_name(memperf, recording):
    recording.mmap("[stack]", STACK, 0x21000, prot="rw-p")
    recording.mmap("/data/index.db", 0x10000, 0x1000, pgoff=0x5000, prot="r--s")
    for address in (STACK + 8, 0x10010, HEAP + 0x40, 0x999000, 0, 0xFFFF888000001000):
        recording.sample(addr=address)
    assert objects(memperf, recording) == [
        "stack: prog/1000 0x8",
        "file: index.db 0x5010",
        "[anon] 0x40",
        "[unmapped] N/A",
        "[no address] N/A",
        "[kernel] N/A",
    ]


@pytest.mark.parametrize("pipe", [False, True])
def test_a_reused_address_goes_to_its_owner_at_the_time(memperf, recording, pipe):
    for time in (99, 100, 199, 200, 300):
        recording.sample(addr=HEAP + 0x18, time=time)
        recording.finish_round()
    add_site(recording, 1, "open_ledger", "/src/bank.c", 41)
    add_site(recording, 2, "", "", 0, binary="/lib/libz.so", address=0x11D9)
    add_object(recording, 1, HEAP + 0x10, 32, born=100, died=200)
    add_object(recording, 2, HEAP, 64, born=300)
    assert objects(memperf, recording, pipe=pipe) == [
        "[anon] 0x18",
        "heap: open_ledger (bank.c:41) 0x8",
        "heap: open_ledger (bank.c:41) 0x8",
        "[anon] 0x18",
        "heap: libz.so+0x11d9 0x18",
    ]


def test_an_allocation_belongs_to_one_process_and_ends_at_exec(memperf, recording):
    recording.sample(addr=HEAP, time=100)
    recording.sample(addr=HEAP, time=101, pid=2000)
    recording.comm("next", exec=True, time=150)
    recording.sample(addr=HEAP, time=200)
    add_site(recording, 1, "main", "a.c", 1)
    add_object(recording, 1, HEAP, 64, born=50)
    assert objects(memperf, recording) == ["heap: main (a.c:1) 0x0", "[unmapped] N/A", "[anon] 0x0"]


def test_a_stack_is_known_by_how_its_thread_was_started(memperf, recording):
    stack, arena = 0x7E0000000000, 0x7D0000000000
    recording.mmap("//anon", stack, 0x801000, prot="---p")
    recording.mmap("//anon", stack + 0x1000, 0x800000, prot="rw-p")
    recording.fork(PID, 1001)
    recording.comm("worker", tid=1001)
    recording.mmap("//anon", arena, 1 << 27, prot="---p")
    recording.mmap("//anon", arena, 0x21000, prot="rw-p")
    recording.fork(PID, 1002)
    recording.sample(addr=stack + 0x1010)
    recording.sample(addr=arena)
    recording.exit(PID, 1001)
    recording.fork(PID, 1003)
    recording.sample(addr=stack + 0x1010, tid=1003)
    assert objects(memperf, recording) == [
        "stack: worker/1001 0x10",
        "[anon] 0x0",
        "stack: reused 0x10",
    ]
