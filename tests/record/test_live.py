"""Recordings through the real kernel, of processes that the tests start, with software events."""

import fcntl
import os
import resource
import shutil
import signal
import stat
import subprocess
import termios
import time
from collections import Counter
from contextlib import contextmanager

import pytest
from fixture.places import BUILD

# Each thread, and a child, touches 100 pages of its own; one page fault is one sample.
TOUCHER = r"""
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
static volatile char pages[3][101][65536];
static pthread_barrier_t go;
__attribute__((noinline)) static void touch(int who)
{
    for (int i = 1; i <= 100; i++)
        pages[who][i][0] = 1;
}
static void *thread(void *unused) { pthread_barrier_wait(&go); touch(1); return 0; }
int main(int waits, char **argv)
{
    pthread_t other;
    pthread_barrier_init(&go, 0, 2);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    pthread_create(&other, 0, thread, 0);
    if (waits > 1) { puts("ready"); fflush(stdout); getchar(); }
    pthread_barrier_wait(&go);
    touch(0);
    pthread_join(other, 0);
    if (!fork()) { touch(2); _exit(0); }
    wait(0);
    if (waits > 2) { puts("done"); fflush(stdout); getchar(); }
    return 0;
}
"""
FAULTS = ["record", "-e", "page-faults:u", "-c", "1", "-d"]


@pytest.fixture(autouse=True, scope="module")
def sampling_is_allowed():
    findings = subprocess.run([BUILD / "memperf", "mem", "doctor"], capture_output=True, text=True)
    if "cannot open the event 'cpu-clock" in findings.stdout:
        pytest.skip("this machine does not let us use perf_event_open")


@pytest.fixture
def toucher(compile_program):
    return compile_program(TOUCHER, "-fno-ipa-cp")


@contextmanager
def started(command, folder):
    """In a process group of its own, which ends with the test."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    env = os.environ | {"HOME": str(folder)}
    with subprocess.Popen(
        [*map(str, command)], cwd=folder, env=env, text=True, start_new_session=True, **pipes
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def touches(script):
    """The faults in touch() of each thread, from `script -F tid,ip,sym`."""
    return sorted(
        Counter(line.split()[0] for line in script.splitlines() if "touch" in line).values()
    )


def touches_in(reader, *arguments):
    return touches(reader("script", "-F", "tid,ip,sym", *arguments))


@pytest.mark.parametrize(
    "options, expected",
    [
        ("", [100] * 3),
        ("-z3 -k mono -W --data-page-size --switch-events", [100] * 3),
        ("-i", [100]),
        ("--per-thread", [100]),
        ("-D 60000", []),
    ],
)
def test_a_command_with_its_threads_and_children(options, expected, toucher, memperf, perf):
    memperf(*FAULTS, *options.split(), toucher)
    assert touches_in(perf) == touches_in(memperf) == expected


def test_call_chains_and_groups(toucher, memperf, perf):
    memperf("record", "-g", "-c", "1", "-e", "{page-faults,minor-faults}:u", toucher)
    assert perf("evlist", "-g") == "{page-faults,minor-faults}\n"
    assert perf("script", "-F", "ip,sym").count(" touch\n") == 600


def test_a_stream_keeps_the_commands_output_apart(toucher, memperf, perf):
    result = memperf.run(*FAULTS, "-o", "-", toucher, "wait", text=False)
    assert result.stderr.startswith(b"ready\n")
    script = perf("script", "-i", "-", "-F", "tid,ip,sym", input=result.stdout, text=False)
    assert touches(script.decode()) == [100] * 3


@pytest.mark.parametrize("option, expected", [("--pid", [100] * 3), ("--tid", [100])])
def test_attaching(option, expected, toucher, memperf, perf, tmp_path):
    with started([toucher, "wait"], tmp_path) as target:
        target.stdout.readline()
        with started([*memperf.command, *FAULTS, option, target.pid], tmp_path) as recorder:
            wait_until((tmp_path / "perf.data").exists)
            target.communicate("\n")
            assert recorder.wait(30) == 0
    assert touches_in(perf) == touches_in(memperf) == expected
    assert set(perf("script", "-F", "comm").split()) == {"prog"}


def test_a_delay_ends(memperf, perf):
    memperf(*FAULTS, "-D", "1", "sh", "-c", "until [ $(wc -c <perf.data) -gt 50000 ]; do :; done")
    assert "wc" in perf("script", "-F", "comm").split()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_finishes_the_file(number, toucher, memperf, perf, tmp_path):
    with started([*memperf.command, *FAULTS, toucher, "wait", "twice"], tmp_path) as recorder:
        recorder.stdin.write("\n")
        recorder.stdin.flush()
        assert [recorder.stdout.readline() for _ in range(2)] == ["ready\n", "done\n"]
        recorder.send_signal(number)
        assert recorder.wait(30) == 128 + signal.SIGTERM
    assert touches_in(perf) == [100] * 3


def test_ctrl_c_reaches_the_command_once(memperf, perf, tmp_path):
    keyboard, terminal = os.openpty()
    script = "trap 'exit 5' INT; echo ready; while :; do sleep 0.02; done"
    with subprocess.Popen(
        [*memperf.command, *FAULTS, "-N", "sh", "-c", script],
        cwd=tmp_path,
        stdin=terminal,
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: (
            signal.signal(signal.SIGINT, signal.SIG_DFL),
            fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        ),
    ) as recorder:
        recorder.stdout.readline()
        os.write(keyboard, b"\x03")
        assert recorder.wait(30) == 5
    os.close(keyboard)
    os.close(terminal)
    assert "sh" in perf("script", "-F", "comm").split()


@pytest.mark.parametrize("options", [[], ["-z"]])
def test_a_killed_recorder_leaves_its_rounds(options, toucher, memperf, tmp_path):
    def read():
        return memperf.run("script", "-F", "tid,ip,sym")

    command = [*memperf.command, *FAULTS, *options, toucher, "wait", "twice"]
    with started(command, tmp_path) as recorder:
        recorder.stdin.write("\n")
        recorder.stdin.flush()
        wait_until(lambda: touches(read().stdout) == [100] * 3)
    assert read().returncode == 3
    assert touches(read().stdout) == [100] * 3
    assert memperf.run("evlist").stdout == "page-faults:u\n"


@pytest.mark.parametrize("script, status", [("exit 7", 7), ("kill -USR1 $$", 128 + signal.SIGUSR1)])
def test_the_status_is_the_commands(script, status, memperf):
    memperf(*FAULTS, "-N", "sh", "-c", script, status=status)


def test_the_command_inherits_nothing_of_ours(memperf):
    show = ["sh", "-c", "ls /proc/$$/fd; grep SigBlk /proc/self/status; ulimit -n"]
    alone = subprocess.run(show, capture_output=True, text=True).stdout
    assert memperf(*FAULTS, "-N", *show) == alone


def test_the_descriptor_limit_is_raised_as_far_as_it_goes(memperf):
    def run(count):
        return memperf.run(
            *["record", "-N", "--per-thread", "-e", ",".join(["cs:u"] * count), "true"],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (12, 32)),
        )

    assert run(16).returncode == 0
    assert "the limit is 32. Raise 'ulimit -Hn'" in run(32).stderr


def test_the_old_file_is_kept_and_a_failed_start_replaces_nothing(memperf, tmp_path):
    output, old = tmp_path / "perf.data", tmp_path / "perf.data.old"
    output.write_text("first")
    memperf(*FAULTS, "-N", "true", umask=0)
    second = output.read_bytes()
    assert stat.S_IMODE(output.stat().st_mode) == 0o600

    result = memperf.run(*FAULTS, "no-such-program")
    assert result.returncode == 1 and "cannot run 'no-such-program'" in result.stderr
    memperf("record", "-e", "software/config=999/u", "touch", "ran", status=1)
    memperf(*FAULTS, "-o", "missing/perf.data", "touch", "ran", status=1)
    memperf(*FAULTS, "-o", ".", "touch", "ran", status=1)
    assert sorted(tmp_path.iterdir()) == [output, old]
    assert (old.read_text(), output.read_bytes()) == ("first", second)


def test_a_full_device_is_an_error_and_stays_a_device(memperf):
    result = memperf.run(*FAULTS, "-o", "/dev/full", "true")
    assert result.returncode == 1 and "No space left on device" in result.stderr
    assert stat.S_ISCHR(os.stat("/dev/full").st_mode)


def test_a_fifo_gets_a_stream(toucher, memperf, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with started([*memperf.command, *FAULTS, "-o", "fifo", toucher], tmp_path) as recorder:
        (tmp_path / "perf.data").write_bytes((tmp_path / "fifo").read_bytes())
        assert recorder.wait(30) == 0
    assert touches_in(memperf) == [100] * 3


def test_a_rebuild_does_not_spoil_the_recording(toucher, memperf, perf, tmp_path):
    memperf(*FAULTS, toucher)
    assert str(toucher) in perf("buildid-list")
    shutil.copyfile("/bin/true", toucher)
    assert touches_in(perf) == touches_in(memperf) == [100] * 3


def test_without_build_ids(toucher, memperf, tmp_path):
    memperf(*FAULTS, "-B", toucher)
    assert not (tmp_path / ".debug").exists()
    assert touches_in(memperf) == [100] * 3
