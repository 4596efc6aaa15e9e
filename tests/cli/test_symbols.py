"""Names and source lines, on real binaries with generated samples."""

import os
import random
import re
import shutil
from pathlib import Path

import pytest
from fixture.abi import KERNEL, Feature, Record, Sample
from fixture.binaries import Binary, list_build_id, tool
from fixture.recording import MEM_SAMPLE, PID, Recording, c_string

PROGRAM = """#include <stdio.h>
long table[100000], seeded = 1;
static inline long twice(long *at)
{
	return *at * 2;
}
static __attribute__((noinline, used)) long hidden(long *at)
{
	return twice(at) + 1;
}
int main(int count, char **words)
{
	return puts(words[hidden(table + count)]) + seeded;
}
"""
UNKNOWN = "[unknown]"
TEXT = 0xFFFFFFFF81000000
MODULE = 0xFFFFFFFFC0100000


@pytest.fixture
def recording():
    recording = Recording()
    recording.event()
    recording.comm("prog")
    return recording


def names(program, recording, addresses, *options, fields="ip,sym"):
    for address in addresses:
        recording.sample(ip=address)
    recording.write(program.folder / "perf.data")
    lines = program("script", "-F", fields, *options).splitlines()
    return [line.split(None, 1)[1].strip() for line in lines]


def rows(memperf, key, *options):
    return re.findall(r"(?m)^ +[\d.]+% +(.*?) *$", memperf("report", "-s", key, *options))


def complaints(memperf, *options):
    result = memperf.run("report", "-s", "sym", *options)
    return result.stdout + result.stderr


ALIASES = """
#include <stdlib.h>
#include <string>
extern "C" {
int __inner() { return rand(); }
int outer() __attribute__((alias("__inner")));
int a_weak_one() __attribute__((weak, alias("__inner")));
int outer_and_longer() __attribute__((alias("__inner")));
}
asm(".text; label: nop; nop; .type sizeless, @function; sizeless: nop; .data; mark: .quad 1, 2");
template <class T> struct Box {
    T value;
    __attribute__((noinline)) Box(T v) : value(v) { rand(); }
};
int main(int, char **words) { return Box<std::string>(words[0]).value.size() + outer(); }
"""


@pytest.mark.parametrize(
    "flags", ["", "-no-pie", "-s -rdynamic", "-fcf-protection -Wl,-z,ibtplt,-z,now"]
)
def test_every_address_is_named_as_in_perf(memperf, perf, compile_program, recording, flags):
    binary = Binary(compile_program(ALIASES, "-g0", *flags.split(), compiler="g++"))
    binary.load(recording)
    addresses = [at for _, start, size, *_ in binary.segments for at in range(start, start + size)]
    ours = names(memperf, recording, addresses, fields="ip,sym,symoff,dso")
    assert ours == names(perf, recording, [], fields="ip,sym,symoff,dso")
    assert any(name.startswith("outer_and_longer+") for name in ours)
    assert any(name.startswith("rand@plt+") for name in ours)


def test_the_c_library_is_named_as_in_perf(memperf, perf, recording):
    binary = Binary(Path(tool("gcc", "-print-file-name=libc.so.6").strip()).resolve())
    binary.load(recording)
    pick = random.Random(1)
    code = [(start, size) for _, start, size, _, flags in binary.segments if "E" in flags]
    addresses = [start + pick.randrange(size) for start, size in code for _ in range(3000)]
    ours = names(memperf, recording, addresses, fields="ip,sym,symoff")
    assert ours == names(perf, recording, [], fields="ip,sym,symoff")


def test_demangling(memperf, compile_program, recording):
    plain = {
        "_ZN4shop4Cart3addEi": "shop::Cart::add(int)",
        "_ZN4shop3sumEl.cold": "shop::sum(long) [clone .cold]",
        "_ZN4core3fmt5write17h0123456789abcdefE": "core::fmt::write",
        "_ZN4shop5STOCK17h0123456789abcdefE.1": "shop::STOCK.1",
        "_RNvNtCs1234_4shop4cart3add": "shop::cart::add",
        "_Znonsense": "_Znonsense",
        "f": "f",
    }
    source = "".join(
        f'void f{i}(void) asm("{n}"); void f{i}(void) {{}}' for i, n in enumerate(plain)
    )
    binary = Binary(compile_program(source, "-shared", "-O0"))
    binary.load(recording)
    assert names(memperf, recording, [binary[name] for name in plain]) == list(plain.values())
    assert names(memperf, recording, [], "--no-demangle") == list(plain)


@pytest.mark.parametrize("target", ["i386", "armv7", "thumbv7", "aarch64", "powerpc64", "mips"])
def test_any_class_and_byte_order(memperf, compile_program, recording, target):
    if not shutil.which("ld.lld"):
        pytest.skip("lld is not installed")
    source = "int first(int a) { return a * 3; }\nint _start(int a) { return a + 7; }\n"
    flags = [f"--target={target}-linux-gnu", "-nostdlib", "-static", "-fuse-ld=lld", "-w"]
    flags += ["-mabi=elfv2"] if target == "powerpc64" else []
    binary = Binary(compile_program(source, *flags, compiler="clang"))
    binary.load(recording)
    assert names(memperf, recording, [binary["_start"] & ~1]) == ["_start"]
    assert rows(memperf, "srcline") == ["prog.c:2"]


def test_data_past_the_file_mapping(memperf, compile_program, recording):
    binary = Binary(compile_program(PROGRAM))
    binary.load(recording)
    recording.sample(ip=binary["main"], addr=binary["table"] + 0x80000)
    recording.write(memperf.folder / "perf.data")
    assert rows(memperf, "symbol_daddr,dso_daddr", "--mem-mode")[0].split()[-2:] == [
        "table+0x80000",
        "prog",
    ]


def split_debug_file(binary, place):
    place.parent.mkdir(parents=True, exist_ok=True)
    tool("objcopy", "--only-keep-debug", binary.path, place)
    tool("objcopy", "--strip-all", f"--add-gnu-debuglink={place}", binary.path)


@pytest.mark.parametrize("identity", ["-Wl,--build-id", "-Wl,--build-id=none"])
@pytest.mark.parametrize("place", ["bin/prog.dbg", "bin/.debug/prog.dbg", "usr/lib/debug/bin/prog"])
def test_separate_debug_file(memperf, compile_program, recording, tmp_path, place, identity):
    (tmp_path / "bin").mkdir()
    binary = Binary(compile_program(PROGRAM, identity).rename(tmp_path / "bin/prog"))
    split_debug_file(binary, tmp_path / place)
    binary.load(recording, "/bin/prog")
    assert names(memperf, recording, [binary["hidden"]], "--symfs", tmp_path) == ["hidden"]
    assert rows(memperf, "srcline", "--symfs", tmp_path) == ["prog.c:5"]

    compile_program(PROGRAM.replace("hidden", "other"), identity).rename(tmp_path / place)
    assert names(memperf, recording, [], "--symfs", tmp_path) != ["other"]


def test_debug_file_by_build_id(memperf, compile_program, recording, tmp_path):
    binary = Binary(compile_program(PROGRAM))
    name = binary.build_id.hex()
    split_debug_file(binary, tmp_path / f"usr/lib/debug/.build-id/{name[:2]}/{name[2:]}.debug")
    binary.load(recording, "/prog")
    assert names(memperf, recording, [binary["hidden"]], "--symfs", tmp_path) == ["hidden"]


def test_symbols_compressed_inside_the_binary(memperf, compile_program, recording, tmp_path):
    binary = Binary(compile_program(PROGRAM))
    tool("objcopy", "--only-keep-debug", binary.path, tmp_path / "mini")
    tool("xz", "-0", tmp_path / "mini")
    tool("objcopy", "-S", f"--add-section=.gnu_debugdata={tmp_path}/mini.xz", binary.path)
    binary.load(recording)
    assert names(memperf, recording, [binary["hidden"]]) == ["hidden"]


@pytest.mark.parametrize("in_mapping", [True, False])
def test_a_changed_binary_is_never_used(memperf, compile_program, recording, in_mapping):
    binary = Binary(compile_program(PROGRAM))
    binary.load(recording, identified=in_mapping)
    if not in_mapping:
        list_build_id(recording, binary.path, binary.build_id)
    compile_program(PROGRAM.replace("* 2", "* 3"))
    assert names(memperf, recording, [binary["main"]]) == [UNKNOWN]
    assert rows(memperf, "srcline")[0].startswith("prog[")
    assert f"{binary.build_id.hex()}) has changed" in complaints(memperf)


def test_perfs_cache_supplies_a_deleted_binary(memperf, perf, compile_program, recording):
    binary = Binary(compile_program(PROGRAM))
    binary.load(recording, identified=True)
    perf("buildid-cache", "-a", binary.path)
    binary.path.unlink()
    assert names(memperf, recording, [binary["hidden"]]) == ["hidden"]
    shutil.rmtree(memperf.folder / ".debug")
    assert "is missing" in complaints(memperf)


def test_the_recorders_copy_survives_a_rebuild_in_place(memperf, perf, compile_program):
    source = "int main(void) { for (volatile int i = 0; i < 30000000; i++); }"
    binary = compile_program(source)
    if memperf.run("record", "-e", "cpu-clock:u", binary).returncode:
        pytest.skip("this user may not record")
    binary.write_bytes(compile_program(PROGRAM, name="other").read_bytes())
    assert "[.] main" in rows(memperf, "sym")
    assert "[.] main" in rows(perf, "sym", "--stdio")


def test_a_fifo_or_a_damaged_file_gives_no_names(memperf, compile_program, recording, tmp_path):
    binary = Binary(compile_program(PROGRAM))
    binary.load(recording)
    whole = binary.path.read_bytes()
    binary.path.unlink()
    os.mkfifo(binary.path)
    assert names(memperf, recording, [binary["hidden"]]) == [UNKNOWN]
    binary.path.unlink()
    for size in (0, 3, 64, 1000, len(whole) - 3000):
        binary.path.write_bytes(whole[:size])
        assert names(memperf, recording, []) == [UNKNOWN]


@pytest.mark.parametrize("build", ["gcc -gdwarf-4", "gcc -gdwarf-5 -gz", "clang -gdwarf-5"])
def test_source_lines_agree_with_binutils(memperf, compile_program, recording, build):
    compiler, *flags = build.split()
    binary = Binary(compile_program(PROGRAM, *flags, compiler=compiler))
    binary.load(recording)
    addresses = [at for name in ("main", "hidden") for at, _ in binary.instructions(name)]
    names(memperf, recording, addresses)
    lines = tool("addr2line", "-se", binary.path, *(hex(at - binary.bias) for at in addresses))
    expected = set(re.findall(r"prog\.c:\d+", lines))
    assert set(rows(memperf, "srcline")) - {"prog.c:0"} == expected
    assert rows(memperf, "srcfile") == ["prog.c"]


def test_inlined_callers_as_in_perf(memperf, perf, compile_program):
    source = "#include <map>\nint main(int n, char **) { std::map<int, int> m; return m[n]; }\n"
    binary = Binary(compile_program(source, "-no-pie", compiler="g++"))
    recording = Recording()
    recording.event(sample_type=MEM_SAMPLE | Sample.CALLCHAIN)
    binary.load(recording)
    for at, _ in binary.instructions("main"):
        recording.sample(ip=at, callchain=[-512, at])
    recording.write(memperf.folder / "perf.data")
    ours = memperf("script", "-F", "ip,sym")
    assert "operator[](int const&) (inlined)" in ours
    assert ours == perf("script", "-F", "ip,sym")


def test_lines_of_discarded_code_are_not_shown(memperf, compile_program, recording):
    unused = "volatile int v;\nvoid unused(void) {\n" + "v++;\n" * 1000 + "}\n"
    flags = ["-ffunction-sections", "-Wl,--gc-sections"]
    binary = Binary(compile_program(PROGRAM + unused, *flags))
    binary.load(recording)
    names(memperf, recording, [at for at, _ in binary.instructions("main")])
    assert all(re.fullmatch(r"main\+\d+|prog.c:1[234]", row) for row in rows(memperf, "srcline"))


def test_jit_map(memperf, recording, tmp_path):
    (tmp_path / "tmp").mkdir()
    (tmp_path / f"tmp/perf-{PID}.map").write_bytes(
        b"1000 100 outer method\r\n\r\n  0x1010   10  inner  \nnonsense\n"
        b"2000 10 replaced\n2000 10 replacement\n3000 10 last"
    )
    recording.mmap("//anon", 0x1000, 0x4000, prot="rwxp")
    addresses = [0x1000, 0x1018, 0x1020, 0x1100, 0x2000, 0x300F]
    assert names(memperf, recording, addresses, "--symfs", tmp_path) == [
        *("outer method", "inner", "outer method", UNKNOWN, "replacement", "last")
    ]
    assert rows(memperf, "dso") == [f"[JIT] tid {PID}"]


KALLSYMS = """\
ffffffff81000000 T _stext
ffffffff81000000 T _text
ffffffff81000100 t local_one
ffffffff81000100 T global_one
ffffffff81000200 W weak_one
ffffffff81000300 r constant
ffffffff81000400 D variable
ffffffff81000500 T _etext
ffffffffc0100000 t hda_probe\t[snd_hda]
ffffffffc0100040 T hda_read\t[snd_hda]
"""


@pytest.mark.parametrize("shift", [0, 0x2200000])
def test_kallsyms_as_in_perf(memperf, perf, recording, tmp_path, shift):
    (tmp_path / "kallsyms").write_text(KALLSYMS)
    recording.kernel_mmap(TEXT + shift)
    addresses = [TEXT + shift + offset for offset in range(8, 0x500, 0x100)]
    options = ["--kallsyms", "kallsyms"]
    ours = names(memperf, recording, addresses, *options, fields="ip,sym,symoff,dso")
    assert ours == names(perf, recording, [], *options, fields="ip,sym,symoff,dso")
    assert ours[1] == "global_one+0x8 ([kernel.kallsyms])"


def test_module_from_an_untidy_kallsyms(memperf, recording, tmp_path):
    (tmp_path / "kallsyms").write_text(KALLSYMS.replace("\n", " \r\n\r\n "))
    recording.kernel_mmap()
    recording.kernel_mmap(MODULE, 0x1000, "/lib/modules/7.3.0/snd-hda.ko.xz")
    assert names(memperf, recording, [MODULE + 0x48], "--kallsyms", "kallsyms") == ["hda_read"]
    assert rows(memperf, "dso") == ["[snd_hda]"]


def test_compressed_module(memperf, compile_program, recording, tmp_path):
    source = """
    int probe(int a) { return a * 5; }
    __attribute__((section(".init.text"))) int start(void) { return 1; }
    __attribute__((section(".text.late"), aligned(256))) int late(int a) { return a * 9; }
    """
    tool("xz", "-0", compile_program(source, "-c", name="disk.ko"))
    recording.kernel_mmap()
    recording.kernel_mmap(MODULE, 0x1000, f"{tmp_path}/disk.ko.xz")
    assert names(memperf, recording, [MODULE + 1, MODULE + 257]) == ["probe", "late"]


@pytest.fixture
def vmlinux(compile_program):
    source = "void _text(void) {}\nint schedule(int a) { return a * 5; }\n"
    flags = ["-nostdlib", "-static", "-fno-pie", "-mcmodel=kernel", f"-Wl,-Ttext={TEXT:#x},-e_text"]
    return Binary(compile_program(source, *flags, name="vmlinux-7.3"))


def test_vmlinux_is_relocated(memperf, recording, vmlinux):
    recording.kernel_mmap(TEXT + 0x400000)
    options = ["--vmlinux", vmlinux.path]
    assert names(memperf, recording, [vmlinux["schedule"] + 0x400000], *options) == ["schedule"]
    assert rows(memperf, "srcline", *options) == ["vmlinux-7.3.c:2"]


def test_vmlinux_of_another_build_is_refused(memperf, recording, vmlinux):
    recording.kernel_mmap()
    list_build_id(recording, "[kernel.kallsyms]", bytes(range(20)), KERNEL)
    options = ["--vmlinux", vmlinux.path]
    assert names(memperf, recording, [vmlinux["schedule"]], *options) == [UNKNOWN]
    assert "is not the recorded kernel" in complaints(memperf, *options)


def test_the_running_kernel_names_only_its_own_recordings(memperf, recording):
    lines = (line.split() for line in Path("/proc/kallsyms").read_text().splitlines())
    running = {name: int(at, 16) for at, _, name, *_ in lines if name in ("_stext", "schedule")}
    if not running.get("schedule"):
        pytest.skip("the kernel's addresses are hidden")
    recording.kernel_mmap(running["_stext"], 1 << 27, "[kernel.kallsyms]_stext")
    assert names(memperf, recording, [running["schedule"]]) == [UNKNOWN]
    assert "--kallsyms" in complaints(memperf)

    recording.features[Feature.HOSTNAME] = recording.string(os.uname().nodename)
    recording.features[Feature.OSRELEASE] = recording.string(os.uname().release)
    assert names(memperf, recording, []) == ["schedule"]

    list_build_id(recording, "[kernel.kallsyms]", bytes(range(20)), KERNEL)
    assert names(memperf, recording, []) == [UNKNOWN]


def test_bpf_program(memperf, recording):
    recording.kernel_mmap()
    body = recording.pack("QIHH", MODULE, 0x80, 1, 0) + c_string("bpf_prog_12_filter")
    recording.side_band(Record.KSYMBOL, body, KERNEL)
    assert names(memperf, recording, [MODULE + 8, MODULE + 0x80]) == ["bpf_prog_12_filter", UNKNOWN]


def test_vdso(memperf, recording, tmp_path):
    mapping = re.search(r"(\w+)-(\w+) .*\[vdso\]", Path("/proc/self/maps").read_text())
    start, end = (int(bound, 16) for bound in mapping.groups())
    with open("/proc/self/mem", "rb", buffering=0) as memory:
        memory.seek(start)
        (tmp_path / "vdso").write_bytes(memory.read(end - start))
    vdso = Binary(tmp_path / "vdso")
    address = next(at for name, at in vdso.symbols.items() if "clock_getres" in name)
    recording.mmap("[vdso]", vdso.bias, end - start)
    assert names(memperf, recording, [address]) == [UNKNOWN]
    list_build_id(recording, "[vdso]", vdso.build_id)
    assert "clock_getres" in names(memperf, recording, [])[0]


@pytest.mark.parametrize(
    ("option", "path", "cause"),
    [
        ("--kallsyms", "absent", "No such file"),
        ("--vmlinux", "perf.data", "not an uncompressed ELF file"),
        ("--symfs", "perf.data", "not a directory"),
    ],
)
def test_a_bad_path_is_named(memperf, recording, option, path, cause):
    names(memperf, recording, [1])
    result = memperf.run("report", option, path)
    assert result.returncode == 1
    assert f"{option} {path}: {cause}" in result.stderr
