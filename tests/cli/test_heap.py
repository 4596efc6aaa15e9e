"""`record --heap` on live programs. Page faults are the samples, so that every one is known."""

import glob
import os
import re
import signal
import subprocess
from collections import Counter

import pytest
from fixture.places import ROOT

WORKLOADS = ROOT / "tests" / "workloads"
RECORD = ["record", "--heap", "-e", "page-faults:u", "-c", "1", "-d", "--no-buildid-cache"]


@pytest.fixture(scope="module")
def sites_programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("heap")

    def build(compiler, level):
        binary = folder / f"{compiler}{level}"
        if not binary.exists():
            source = WORKLOADS / "heap-sites.cc"
            command = [compiler, "-std=c++17", "-g", level, "-pthread", source, "-o", binary]
            subprocess.run(command, check=True)
        return binary

    return build


def allocator(name):
    found = glob.glob(f"/usr/lib/*/{name}")
    return found[0] if found else pytest.skip(f"{name} is not installed")


@pytest.mark.parametrize(
    ("compiler", "level", "library", "options"),
    [
        ("g++", "-O0", None, []),
        ("g++", "-O2", None, ["-z"]),
        ("clang++", "-O1", None, ["-k", "monotonic"]),
        ("g++", "-O2", "libjemalloc.so.2", []),
        ("g++", "-O2", "libtcmalloc_minimal.so.4", []),
    ],
)
def test_each_allocation_is_named_after_its_line(
    memperf, sites_programs, compiler, level, library, options
):
    env = {"LD_PRELOAD": allocator(library)} if library else {}
    printed = memperf(*RECORD, *options, "--", sites_programs(compiler, level), env=env)
    expected = [tuple(line.split()) for line in printed.splitlines() if len(line.split()) == 3]
    assert len(expected) == 61

    touched = {(pid, address) for pid, address, _ in expected}
    found = []
    for line in memperf("script", "-F", "pid,addr,object").splitlines():
        pid, address, name = line.split(maxsplit=2)
        if (pid, address) in touched:
            site = re.fullmatch(r"heap: .*\(heap-sites\.cc:(\d+)\)", name.strip())
            found.append((pid, address, site[1] if site else name))
    assert found == expected
    assert not glob.glob(f"{memperf.folder}/*.heap-*")


def test_only_allocations_that_were_hit_are_kept(memperf, compile_program):
    memperf(*RECORD, "--", compile_program(WORKLOADS / "heap-churn.c"), "500000")
    assert (memperf.folder / "perf.data").stat().st_size < 100_000


def test_perf_reads_past_the_heap_objects(memperf, perf, compile_program):
    source = """
        #include <stdlib.h>
        int main(void) {
            for (int i = 0; i < 4000; i++) ((volatile char *)malloc(9000))[4500] = 1;
        }"""
    memperf(*RECORD, "--", compile_program(source))
    assert memperf("script", "-F", "object").count("heap: main (prog.c:4)") == 4000
    read_by_perf = perf.run("script", "-F", "tid,addr")
    assert read_by_perf.stdout.split() == memperf("script", "-F", "tid,addr").split()
    assert "WARNING" not in read_by_perf.stderr


def test_a_c_program_can_load_a_cxx_plugin(memperf, compile_program):
    plugin = """
        #include <new>
        extern "C" int run(unsigned long huge) {
            try { return *(new char[huge]); } catch (std::bad_alloc &) {}
            int *volatile number = new int(42);
            int value = *number;
            delete number;
            return value;
        }"""
    host = """
        #include <dlfcn.h>
        int main(void) {
            if (dlerror()) return 1;
            return ((int (*)(long))dlsym(dlopen("./plugin", RTLD_NOW), "run"))(1L << 60);
        }"""
    compile_program(plugin, "-O0", "-shared", "-fPIC", name="plugin", compiler="g++")
    memperf(*RECORD, "--", compile_program(host), status=42)


def test_the_program_outlives_the_recorder(memperf, compile_program):
    source = """
        #include <stdio.h>
        #include <stdlib.h>
        int main(void) {
            puts("started"), fflush(stdout), getchar();
            for (int i = 0; i < 200000; i++) { void *volatile p = malloc(i % 99); free(p); }
            puts("finished");
        }"""
    command = [*memperf.command, *RECORD, "--", compile_program(source)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=memperf.folder, text=True, **pipes) as recorder:
        assert recorder.stdout.readline() == "started\n"
        os.kill(recorder.pid, signal.SIGKILL)
        recorder.wait()
        recorder.stdin.close()
        assert recorder.stdout.read() == "finished\n"
    assert not glob.glob(f"{memperf.folder}/*.heap-*")


def test_a_static_program_gets_a_message(memperf, compile_program):
    program = compile_program("int main(void) { return 0; }", "-static", name="lonely")
    result = memperf.run(*RECORD, "--", program)
    assert result.returncode == 0
    assert "--heap could not follow 'lonely': it is statically linked" in result.stderr


def test_a_pipe_is_refused(memperf):
    result = memperf.run(*RECORD, "-o", "-", "--", "true")
    assert (result.returncode, result.stdout) == (2, "")
    assert "--heap" in result.stderr


def same_as_untraced(memperf, *command):
    plain = subprocess.run(command, cwd=memperf.folder, capture_output=True, text=True, check=True)
    assert plain.stdout
    assert memperf(*RECORD, "--", *command) == plain.stdout


def test_the_heap_is_laid_out_as_without_tracking(memperf, compile_program):
    source = """
        #include <pthread.h>
        #include <stdio.h>
        #include <stdlib.h>
        static void *show(void *unused) {
            for (int size = 8; size < 300; size += 16) printf("%lx ", (long)malloc(size) % 4096);
            return NULL;
        }
        int main(void) {
            pthread_t thread;
            show(NULL);
            pthread_create(&thread, NULL, show, NULL), pthread_join(thread, NULL);
        }"""
    same_as_untraced(memperf, compile_program(source))


LOADER = """
    #include <dlfcn.h>
    #include <stdio.h>
    int main(int argc, char **argv) {
        while (*++argv) {
            void *plugin = dlopen(*argv, RTLD_NOW);
            printf("%d\\n", ((int (*)(void))dlsym(plugin, "run"))());
            dlclose(plugin);
        }
    }"""


def test_a_plugin_keeps_its_own_operator_new(memperf, compile_program):
    plugin = """
        #include <cstddef>
        static int pool[4], used;
        void *operator new(size_t) { return &pool[used++]; }
        extern "C" int run() { return *new int(40) + used; }"""
    compile_program(plugin, "-O0", "-shared", "-fPIC", name="plugin", compiler="g++")
    same_as_untraced(memperf, compile_program(LOADER), "./plugin")


def heap_objects(memperf):
    names = map(str.strip, memperf("script", "-F", "object").splitlines())
    return Counter(name.removeprefix("heap: ") for name in names if name.startswith("heap: "))


TOUCH = """#include <fcntl.h>
    #include <pthread.h>
    #include <stdlib.h>
    #include <sys/resource.h>
    #include <unistd.h>
    #define TOUCH(memory) (((volatile char *)(memory))[1 << 19] = 1)
    #define CHURN() for (int i = 0; i < 20000; i++) free(malloc(1))
    """


def test_plugins_that_take_turns_at_one_address(memperf, compile_program):
    for name in "one", "two":
        source = TOUCH + "int run(void) { return TOUCH(malloc(1 << 20)); }"
        compile_program(source, "-shared", "-fPIC", name=name)
    memperf(*RECORD, "--", compile_program(LOADER), "./one", "./two")
    found = heap_objects(memperf)
    assert (found["run (one.c:8)"], found["run (two.c:8)"]) == (1, 1)


def test_allocating_in_the_child_of_a_vfork(memperf, compile_program):
    source = """int main(void) {
        if (!vfork()) { CHURN(); _exit(0); }
        TOUCH(malloc(1 << 20));
    }"""
    memperf(*RECORD, "--", compile_program(TOUCH + source, "-O0"))
    assert heap_objects(memperf)["main (prog.c:10)"] == 1


def test_nothing_is_named_once_the_log_has_stopped(memperf, compile_program):
    source = """int main(void) {
        void *first = malloc(1 << 20);
        TOUCH(first);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 0, 0 });
        CHURN();
        free(first);
        TOUCH(malloc(1 << 20));
    }"""
    result = memperf.run(*RECORD, "--", compile_program(TOUCH + source, "-O0"))
    assert result.returncode == 0
    assert re.search("stopped logging .*: File too large", result.stderr)
    assert heap_objects(memperf)["main (prog.c:9)"] == 1


def test_a_thread_that_frees_much_as_it_exits(memperf, compile_program):
    source = """static pthread_key_t key;
    static void destroy(void *value) { CHURN(); }
    static void *run(void *unused) { pthread_setspecific(key, malloc(1)); return NULL; }
    int main(void) {
        pthread_t thread;
        pthread_key_create(&key, destroy);
        pthread_create(&thread, NULL, run, NULL), pthread_join(thread, NULL);
        return lseek(open(getenv("MEMPERF_HEAP_LOG"), O_RDONLY), 0, SEEK_END) > 4 << 20;
    }"""
    memperf(*RECORD, "--", compile_program(TOUCH + source, "-O0"))


def test_operator_new_is_no_site_on_a_stack_of_unknown_extent(memperf, compile_program):
    source = """#include <threads.h>
    int main() {
        thrd_t thread;
        thrd_create(&thread, [](void *) { return TOUCH(new char[1 << 20]), 0; }, NULL);
        thrd_join(thread, NULL);
    }"""
    memperf(*RECORD, "--", compile_program(TOUCH + source, "-O0", compiler="g++"))
    assert any(site.endswith("(prog.cc:11)") for site in heap_objects(memperf))
