"""Recording whole CPUs, and every refusal, on a kernel whose settings the tests may change."""

import errno

import pytest

from vm.guest import AS_USER, as_user_with

SPIN = "i=0; while [ $i -lt 3000 ]; do i=$((i+1)); done"
ON_BOTH_CPUS = f"sh -c 'for mask in 1 2; do taskset -p $mask $$; {SPIN}; done'"


@pytest.fixture
def samples(memperf, perf):
    """The rows of `script -F`, on which both readers must agree."""

    def samples(fields):
        ours, theirs = (
            sorted(map(str.split, reader("script", "-i", "perf.data", "-F", fields).splitlines()))
            for reader in (memperf, perf)
        )
        assert ours == theirs
        return ours

    return samples


@pytest.mark.parametrize(
    "target, cpus", [("-a", {"[000]", "[001]"}), ("-C 1", {"[001]"}), ("-C 0,7", {"[000]"})]
)
def test_whole_cpus(guest, samples, target, cpus):
    output = guest(f"memperf record -e cpu-clock -F 200 {target} -- {ON_BOTH_CPUS}")
    assert {cpu for comm, cpu in samples("comm,cpu") if comm == "sh"} == cpus
    assert len(output.stderr.splitlines()) == 1


def test_tasks_that_ran_before_are_described(guest, samples):
    record = "memperf record -e cpu-clock:u -F 200 -a -- sleep 1"
    guest(f"sh -c 'while :; do :; done' & {record}; kill $!")
    assert ["sh", "(/bin/busybox)"] in [[row[0], row[-1]] for row in samples("comm,ip,dso")]


def test_the_idle_task_and_the_kernel_have_names(guest, samples):
    guest("memperf record -e cpu-clock -F 200 -a -- sleep 0.5")
    assert ["swapper", "([kernel.kallsyms])"] in [[r[0], r[-1]] for r in samples("comm,ip,dso")]


def test_an_offline_cpu_is_left_out(guest, samples):
    online = "/sys/devices/system/cpu/cpu1/online"
    with guest.changed(f"echo 0 >{online}", f"echo 1 >{online}"):
        guest("memperf record -e cpu-clock -F 200 -a -- sleep 0.3")
        assert "none of the chosen CPUs" in guest("memperf record -C 1 true", status=1).stderr
    assert {cpu for (cpu,) in samples("cpu")} == {"[000]"}


@pytest.mark.parametrize("signal", ["INT", "TERM"])
def test_a_signal_ends_a_recording_without_a_command(guest, samples, signal):
    stop = f"until [ -e perf.data ]; do sleep 0.1; done; sleep 0.5; kill -{signal} $$"
    guest(f"sh -c '({stop}) & exec memperf record -e cpu-clock -F 200'")
    assert samples("cpu")


def test_the_timer_sampler_on_whole_cpus(guest, samples):
    output = guest(f"memperf mem record -F 500 -a -- {ON_BOTH_CPUS}")
    assert "using the timer sampler" in output.stderr
    rows = samples("comm,cpu,addr")
    assert {cpu for comm, cpu, addr in rows if comm == "sh" and addr != "0"} == {"[000]", "[001]"}


def test_tracepoints_on_whole_cpus(guest, samples):
    guest("memperf record -e sched:sched_process_exec -a -- sh -c '/bin/true; /bin/false; :'")
    assert {row[0] for row in samples("trace")} == {
        f"filename=/bin/{name}" for name in ("sh", "true", "false")
    }


USER_MODE = "record -e cpu-clock:u"
KERNEL_MODE = "record -e cpu-clock:k"
PHYSICAL = "record -e page-faults:u -d --phys-data"
NEEDED = {USER_MODE: 2, "mem record": 2, KERNEL_MODE: 1, PHYSICAL: 1, f"{USER_MODE} -a": 0}


@pytest.mark.parametrize("level", [-1, 0, 1, 2, 3, 4])
def test_each_paranoid_level(guest, level):
    for command, needed in NEEDED.items():
        line = f"{AS_USER} memperf {command} -- true"
        output = guest(line, status=int(level > needed), paranoid=level)
        if level > needed:
            assert f"paranoid at {needed} or less, and it is {level}" in output.stderr
            assert f"sudo sysctl kernel.perf_event_paranoid={needed}" in output.stderr

    doctor = guest(f"{AS_USER} memperf mem doctor", status=int(level > 2), paranoid=level).stdout
    assert f"perf_event_paranoid is {level}, without CAP_PERFMON" in doctor
    assert ("Whole CPUs (-a)     allowed" in doctor) == (level <= 0)
    assert ("Kernel, --phys-data allowed" in doctor) == (level <= 1)
    assert ("on Debian and Ubuntu forbids it all" in doctor) == (level > 2)


@pytest.mark.parametrize("level", [2, 3, 4])
def test_the_capability_that_a_refusal_names_is_enough(guest, level):
    refusal = guest(f"{AS_USER} memperf mem record -a true", status=1, paranoid=level).stderr
    capability = refusal.split("the capability CAP_")[1].split(".")[0].lower()
    guest(f"{as_user_with(capability)} memperf mem record -a true", paranoid=level)
    guest(f"{as_user_with(capability)} memperf mem doctor", paranoid=level)


def test_debian_wants_more_than_perfmon_at_level_3(guest):
    doctor = guest(f"{as_user_with('perfmon')} memperf mem doctor", status=1, paranoid=3).stdout
    assert "Whole CPUs (-a)     need CAP_SYS_ADMIN" in doctor


def test_attaching_to_another_user(guest):
    line = f"sleep 60 & {AS_USER} memperf record -p $!; refused=$?; kill $!; exit $refused"
    assert "the right to trace the process" in guest(line, status=1).stderr


def test_tracepoints_are_hidden_from_a_user(guest):
    output = guest(f"{AS_USER} memperf record -e sched:sched_switch true", status=1)
    assert "tracefs" in output.stderr


@pytest.mark.parametrize("code", [errno.EPERM, errno.ENOSYS])
def test_seccomp(guest, code):
    confined = f"without-call perf_event_open {code} memperf mem"
    assert "A seccomp filter is in force" in guest(f"{confined} record true", status=1).stderr
    assert "A seccomp filter is in force" in guest(f"{confined} doctor", status=1).stdout


def with_locked_kb(guest, kb):
    setting = "/proc/sys/kernel/perf_event_mlock_kb"
    return guest.changed(f"echo {kb} >{setting}", f"echo 516 >{setting}")


def test_rings_shrink_to_the_locked_memory_limit(guest, samples):
    with with_locked_kb(guest, 20):
        output = guest(f"ulimit -l 0; {AS_USER} memperf record -m 1M -e page-faults -c 1 true")
    assert "the rings were cut to 16K each" in output.stderr
    assert samples("tid")


def test_no_locked_memory_at_all(guest):
    limited = f"ulimit -l 0; {AS_USER} memperf mem"
    with with_locked_kb(guest, 0):
        assert "perf_event_mlock_kb (0)" in guest(f"{limited} record true", status=1).stderr
        assert "perf_event_mlock_kb (0)" in guest(f"{limited} doctor", status=1).stdout


def test_each_descriptor_limit_records_or_is_named(guest):
    record = "memperf record -e cpu-clock,page-faults -a true"
    attempt = f"(exec 2>&1; ulimit -n $n; exec {record}); echo status $?"
    attempts = guest(f"for n in $(seq 4 20); do {attempt}; done").stdout.split("status ")
    outcomes = [(after[0], said) for said, after in zip(attempts, attempts[1:], strict=False)]
    assert {status for status, _ in outcomes} == {"0", "1"}
    for status, said in outcomes:
        assert ("Captured" if status == "0" else "Too many open files") in said
    assert any("ulimit -Hn" in said for _, said in outcomes)


def test_a_full_disk(guest, samples):
    with guest.changed("mkdir /disk; mount -t tmpfs -o size=64k none /disk", "umount /disk"):
        record = "memperf record -e page-faults -c 1 -a -o /disk/data"
        busy = "sh -c 'while :; do /bin/true; done'"
        output = guest(f"{record} -- {busy}; failed=$?; cp /disk/data perf.data; exit $failed", 1)
    assert "No space left on device" in output.stderr
    assert samples("tid,time")
