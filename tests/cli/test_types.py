"""The type and member of a sample's data, on real binaries with generated samples."""

import re
import shutil

import pytest
from fixture.binaries import Binary, tool
from fixture.places import ROOT
from fixture.recording import Recording

SOURCE = ROOT / "tests" / "workloads" / "types.c"
LIBRARY = ["-shared", "-fPIC", "-nostdlib", "-fvisibility=hidden", "-fno-stack-protector"]
HEAP = 0x7000000
UNKNOWN = "(unknown)"

STORES = {
    "member": "struct order +0x8 (price)",
    "nested": "struct order +0x14 (address.zip)",
    "fixed_index": "struct order +0x58 (stats[3].hits)",
    "any_index": "struct order +0x28 (stats[].hits)",
    "in_union": "struct order +0x60 (amount)",
    "in_unnamed_union": "struct order +0x68 ({raw|cooked})",
    "flexible": "struct order +0x80 (tail[])",
    "named_by_typedef": "link_t +0x8 (received)",
    "through_pointers": "struct item +0x8 (weight)",
    "array_of_structs": "struct item +0x8 (weight)",
    "through_global": "struct order +0x8 (price)",
    "in_loop": "struct item +0x8 (weight)",
    "after_call": "struct item +0x8 (weight)",
    "from_result": "struct order +0x8 (price)",
    "on_stack": "link_t +0x8 (received)",
    "untyped": UNKNOWN,
    "past_the_end": UNKNOWN,
    "before_the_start": UNKNOWN,
    "by_byte_offset": UNKNOWN,
    "either_type": UNKNOWN,
}


def report(memperf, binary, samples, key="typeoff"):
    """The value of `key` for each sample, given as (ip, addr)."""
    recording = Recording()
    recording.event()
    binary.load(recording)
    recording.mmap("//anon", HEAP, 1 << 20, prot="rw-p")
    for number, (ip, addr) in enumerate(samples):
        recording.sample(ip=ip, addr=addr, weight=number + 1)
    recording.write(memperf.folder / "perf.data")
    text = memperf("report", "--stdio", "-s", f"local_weight,{key}")
    rows = dict(re.findall(r"(?m)^ +[\d.]+% +(\d+) +(.*?) *$", text))
    return [rows[str(number + 1)] for number in range(len(samples))]


def last_store(binary, function, objdump="objdump"):
    store = r"^st\w+\t.*\[|^(mov|or|and|lock (inc|add|xadd))\w* +(\S+,)?\S*\(\S+\)$"
    found = [pair for pair in binary.instructions(function, objdump) if re.search(store, pair[1])]
    beyond_frame = [pair for pair in found if not re.search(r"\[(sp|x29)|\(%r[sb]p\)", pair[1])]
    return (beyond_frame or found)[-1][0]


def stores(memperf, binary, functions, **options):
    samples = [(last_store(binary, function, **options), HEAP) for function in functions]
    return dict(zip(functions, report(memperf, binary, samples), strict=True))


@pytest.mark.parametrize(
    "build",
    [
        "gcc -gdwarf-5",
        "gcc -gdwarf-4 -fdebug-types-section",
        "gcc -O0",
        "gcc -Os -gz",
        "gcc -gsplit-dwarf",
        "clang -gdwarf-5",
        "clang -gdwarf-4",
        "aarch64-linux-gnu-gcc",
        "aarch64-linux-gnu-gcc -O0",
        "clang --target=aarch64-linux-gnu",
    ],
)
def test_an_instruction_names_its_member(memperf, compile_program, build):
    compiler, *flags = build.split()
    objdump = "aarch64-linux-gnu-objdump" if "aarch64" in build else "objdump"
    if not shutil.which(compiler) or not shutil.which(objdump):
        pytest.skip(f"{compiler} or {objdump} is not installed")
    unrolling = ["-fno-unroll-loops"]
    binary = Binary(compile_program(SOURCE, *LIBRARY, *unrolling, *flags, compiler=compiler))
    assert stores(memperf, binary, list(STORES), objdump=objdump) == STORES


@pytest.mark.parametrize("version", [2, 4, 5])
def test_bit_fields(memperf, compile_program, version):
    binary = Binary(compile_program(SOURCE, *LIBRARY, f"-gdwarf-{version}"))
    assert stores(memperf, binary, ["bit_field", "shared_byte"]) == {
        "bit_field": "struct order +0x71 (region)",
        "shared_byte": "struct order +0x70 ({open|paid})",
    }


def test_a_global_resolves_by_address_whatever_the_code(memperf, compile_program):
    binary = Binary(compile_program(SOURCE, *LIBRARY))
    addresses = [binary["stats"] + 56, binary["history"] + 16 * 90000 + 8, binary["total"], HEAP]
    samples = [(0x10, address) for address in addresses]
    assert report(memperf, binary, samples) == [
        "struct tally[8] +0x38 (stats[3].hits)",
        "struct tally[100000] +0x8 (history[].hits)",
        "long int +0 (no field)",
        UNKNOWN,
    ]


def test_a_struct_carved_from_a_global_pool(memperf, compile_program):
    binary = Binary(compile_program(SOURCE, *LIBRARY))
    samples = [(last_store(binary, f), binary["pool"] + 8) for f in ("member", "untyped")]
    assert report(memperf, binary, samples) == [STORES["member"], "char[4096] +0 (pool[])"]


def test_type_and_cache_line(memperf, compile_program):
    binary = Binary(compile_program(SOURCE, *LIBRARY))
    samples = [(last_store(binary, function), HEAP) for function in ("member", "in_union")]
    assert report(memperf, binary, samples, "type") == ["struct order"] * 2
    assert report(memperf, binary, samples, "typecln") == [
        "struct order: cache-line 0",
        "struct order: cache-line 1",
    ]


@pytest.mark.skipif(not shutil.which("dwz"), reason="dwz is not installed")
def test_types_that_dwz_moved_to_a_shared_file(memperf, compile_program, tmp_path):
    one, two = (compile_program(SOURCE, *LIBRARY, name=name) for name in ("one", "two"))
    tool("dwz", "-m", tmp_path / "shared.debug", "-M", "shared.debug", one, two)
    assert stores(memperf, Binary(one), ["nested"]) == {"nested": STORES["nested"]}
    (tmp_path / "shared.debug").unlink()
    assert stores(memperf, Binary(one), ["nested"]) == {"nested": UNKNOWN}


def test_nothing_is_named_without_dwarf(memperf, compile_program):
    binary = Binary(compile_program(SOURCE, *LIBRARY, "-g0"))
    samples = [(last_store(binary, "member"), binary["total"])]
    assert report(memperf, binary, samples) == [UNKNOWN]


CLASSES = """
#include <atomic>
#include <vector>
namespace bank {
struct Empty {};
struct Named : Empty { const char *name; };
struct Counted { long count; void bump() { count = 1; } };
class Account : public Named, public Counted {
public:
    std::atomic<long> balance;
    static long rate;
};
struct Branch { virtual void open(); long staff; };
}
using namespace bank;
std::vector<Account> *none() { return new std::vector<Account>; }
extern "C" {
void inherited(Account &account) { account.bump(); }
void atomic(Account *account) { account->balance += 2; }
void in_vector(std::vector<Account> &accounts, long i) { accounts[i].name = nullptr; }
void defined_elsewhere(Branch *branch) { branch->staff = 1; }
}
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_classes(memperf, compile_program, tmp_path, compiler):
    other = tmp_path / "other.cc"
    other.write_text(
        "namespace shop { struct Branch { long stock, sales; } shop; }"
        "namespace bank { struct Branch { virtual void open(); long staff; };"
        "void Branch::open() {} }"
    )
    binary = Binary(compile_program(CLASSES, other, *LIBRARY, compiler=compiler))
    expected = {
        "inherited": "Account +0x8 (count)",
        "atomic": "Account +0x10 (balance)",
        "in_vector": "Account +0 (name)",
        "defined_elsewhere": "struct Branch +0x8 (staff)",
    }
    assert stores(memperf, binary, list(expected)) == expected


@pytest.mark.skipif(not shutil.which("aarch64-linux-gnu-gcc"), reason="no arm64 compiler")
def test_arm64_atomics(memperf, compile_program):
    source = """
    struct lock { long owner, waiters; struct lock *next; };
    long add(struct lock *l) { return __atomic_fetch_add(&l->waiters, 2, __ATOMIC_SEQ_CST); }
    long swap(struct lock *l) { return __sync_val_compare_and_swap(&l->next->owner, 0, 1); }
    """
    compiler = "aarch64-linux-gnu-gcc"
    binary = Binary(compile_program(source, *LIBRARY, "-march=armv8.1-a", compiler=compiler))
    listing = binary.instructions(objdump="aarch64-linux-gnu-objdump")
    samples = [(at, HEAP) for at, text in listing if text.startswith(("ldadd", "cas"))]
    assert report(memperf, binary, samples) == [
        "struct lock +0x8 (waiters)",
        "struct lock +0 (owner)",
    ]
