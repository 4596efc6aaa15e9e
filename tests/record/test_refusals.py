"""Each refusal names its cause and a remedy, and `mem doctor` says the same."""

import errno

import pytest

from record.machine import DEVICES, Machine


def refusal(machine, **env):
    message = machine.run("mem record --sampler hardware true", status=1, **env).stderr
    doctor = machine.program.run(
        "mem", "doctor", env=machine.env | {name: str(value) for name, value in env.items()}
    ).stdout
    for line in message.removeprefix("memperf: ").splitlines():
        assert line in doctor
    assert not list(machine.root.parent.glob("perf.data*"))
    return message


def test_a_virtual_machine_gets_the_timer_and_one_line(tmp_path):
    machine = Machine("vm-no-pmu", tmp_path, privileged=False)
    assert "virtual machine" in refusal(machine)
    assert "will use the timer sampler" in machine.run("mem doctor").stdout
    notice, _summary = machine.run("mem record true").stderr.splitlines()
    assert "timer sampler" in notice
    assert [(event.type, event.configs[0]) for event in machine.opened()] == [(1, 0)]


@pytest.mark.parametrize("option", ["-K", "--ldlat 30", "-p", "--data-page-size", "-e loads"])
def test_the_timer_does_not_stand_in_for(option, tmp_path):
    machine = Machine("vm-no-pmu", tmp_path)
    assert "cannot stand in" in machine.run(f"mem record {option} true", status=1).stderr
    assert not machine.opened()


def test_a_guest_without_pebs(tmp_path):
    machine = Machine("intel-skylake-x", tmp_path)
    machine.write(f"{DEVICES}/cpu/caps/max_precise", 0)
    machine.write("proc/cpuinfo", "flags\t: fpu hypervisor")
    assert "hides PEBS" in refusal(machine)


def test_missing_spe(tmp_path):
    machine = Machine("arm-neoverse-v2", tmp_path)
    machine.remove(f"{DEVICES}/arm_spe_0")
    assert "describes no SPE device" in refusal(machine)
    machine.write("bus/platform/devices/arm,spe-v1/modalias", "")
    assert "modprobe arm_spe_pmu" in refusal(machine)
    machine.write("module/arm_spe_pmu/refcnt", 0)
    machine.write("devices/system/cpu/vulnerabilities/meltdown", "Mitigation: PTI")
    assert "kpti=off" in refusal(machine)
    assert "modprobe" not in machine.run("mem record true", status=1).stderr
    assert "only on x86-64" in machine.run("mem record --sampler timer true", status=1).stderr


@pytest.mark.parametrize("paranoid", [3, 4])
def test_debians_paranoia(paranoid, tmp_path):
    machine = Machine("intel-skylake-x", tmp_path, privileged=False, paranoid=paranoid)
    assert "sysctl kernel.perf_event_paranoid=2" in refusal(machine)
    assert "will fail." in machine.run("mem doctor", status=1).stdout


def test_no_timer_after_a_permission_error(tmp_path):
    machine = Machine("amd-zen3", tmp_path, privileged=False)
    message = machine.run("mem record -U true", status=1).stderr
    assert "paranoid=1" in message and "CAP_PERFMON" in message and "user mode alone" in message
    assert [event.type for event in machine.opened()] == [11]


@pytest.mark.parametrize("option, level", [("-K", 1), ("-p", 1), ("-a", 0), ("-C 0", 0)])
def test_the_advised_level_is_enough(option, level, tmp_path):
    machine = Machine("arm-neoverse-v2", tmp_path, privileged=False, paranoid=level + 1)
    assert f"paranoid={level}'" in machine.run(f"mem record {option} true", status=1).stderr
    machine.write("proc/sys/kernel/perf_event_paranoid", level)
    machine.run(f"mem record -N {option} true")


def test_root_of_a_user_namespace_is_not_privileged(tmp_path):
    machine = Machine("power10", tmp_path)
    machine.write("proc/self/uid_map", "0 1000 1")
    assert machine.plan("mem record true")[0]["name"] == "cpu/mem-loads/u"


def test_seccomp(tmp_path):
    machine = Machine("amd-zen5", tmp_path)
    machine.write("proc/self/status", "CapEff:\t0000000000000000\nSeccomp:\t2")
    assert "--cap-add PERFMON" in refusal(machine, FAKE_ERRNO=errno.EPERM)


def test_a_busy_pmu(tmp_path):
    machine = Machine("arm-neoverse-v2", tmp_path)
    assert "other profiler" in refusal(machine, FAKE_ERRNO=errno.EBUSY)
    assert "one event" in machine.run("mem record -e spe-load,spe-store true", status=1).stderr


def test_locked_memory(tmp_path):
    machine = Machine("arm-neoverse-v2", tmp_path)
    assert "ulimit -l" in refusal(machine, FAKE_LOCKED_KB=8)
    machine.run("mem record -N true", FAKE_LOCKED_KB=1032)
    result = machine.run("mem record -N -m 1M,8M true", FAKE_LOCKED_KB=1032)
    assert "cut to 384K each" in result.stderr


@pytest.mark.parametrize(
    "name, arguments, status, message",
    [
        ("intel-sapphire-rapids", "record -d -e cpu/mem-loads/P", 1, "needs a group"),
        ("intel-sapphire-rapids", "record -e cpu/mem-loads/ppp", 1, "modifier P"),
        ("amd-zen5", "mem record --ldlat 30", 2, "takes 0, or 128 to 2048"),
        ("amd-zen5", "mem record --ldlat 128", 0, "no stores"),
        ("amd-zen5", "mem record -c 100", 2, "at least 144"),
        ("amd-zen5", "record -e ibs_op//I", 1, "Invalid argument"),
        ("arm-neoverse-v2", "mem record -F 100", 2, "no frequency mode"),
        ("arm-neoverse-v2", "mem record -g", 2, "no call chains"),
        ("arm-neoverse-v2", "mem record -c 1000", 0, "the period is 768"),
        ("arm-neoverse-v2", "mem record --ldlat 5000", 2, "at most 4095"),
        ("arm-neoverse-v2", "record -e arm_spe/event_filter=1/", 1, "lack one of the filters"),
        ("arm-big-little", "mem record --per-thread", 1, "leave out --per-thread"),
        ("power10", "mem record -t store --ldlat 9", 0, "no effect on stores"),
        ("power10", "mem record -e spe", 1, "no memory event 'spe'"),
        ("power10", "mem record --heap -a", 2, "needs a command"),
        ("power10", "mem record --heap -i", 2, "every thread"),
        ("power10", "mem record --heap --dry-run -o -", 2, "must name a file"),
        ("power10", "record --heap", 2, "add -d"),
        ("power10", "mem record -t both", 2, "not load, store"),
        ("power10", "mem record -U -K", 2, "exclude each other"),
        ("power10", "mem record -c 1 -F 1", 2, "not both"),
        ("power10", "mem record -m 1X", 2, "not a size"),
        ("power10", "record --call-graph dwarf", 2, "only 'fp'"),
        ("power10", "record -p 99999999", 1, "no process 99999999"),
        ("vm-no-pmu", "record -e cycles", 1, "virtual machine"),
    ],
)
def test_message(name, arguments, status, message, tmp_path):
    assert message in Machine(name, tmp_path).run(f"{arguments} -N true", status=status).stderr
