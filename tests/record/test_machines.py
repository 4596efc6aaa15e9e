"""On every machine, memperf opens what perf does (expected.tsv) but for the corrections here."""

import csv
import errno
from itertools import groupby

import pytest
from fixture.abi import Sample

from record.machine import DEVICES, MACHINES, Machine, Opened

with open(MACHINES / "expected.tsv") as table:
    ROWS = list(csv.DictReader(table, delimiter="\t"))
RUNS = {key: list(rows) for key, rows in groupby(ROWS, lambda r: (r["machine"], r["arguments"]))}
NAMES = sorted({machine for machine, _ in RUNS})

SPE_PHYSICAL, SPE_JITTER = 1 << 1, 1 << 16
# Who starts the dummy event, and whether it leaves out guests, changes nothing.
IMMATERIAL = {"disabled", "enable_on_exec", "exclude_guest"}


def as_perf_opens(row):
    kind, rate = row["period_or_freq"].split("=")
    excluded = zip(
        ("exclude_user", "exclude_kernel"), row["exclude_user/kernel"].split("/"), strict=True
    )
    return Opened(
        refusal=0,
        target=row["target"],
        cpus=[int(cpu) for cpu in row["cpus"].split(",")],
        is_member=row["leader"] != "-",
        type=int(row["type"]),
        configs=tuple(int(row[f"config{n}"], 16) for n in ("", 1, 2, 3)),
        rate=int(rate),
        precise_ip=int(row["precise_ip"]),
        sample_type=Sample(sum(Sample[name] for name in row["sample_type"].split("|"))),
        flags={*row["flags"].split("|"), kind, *(name for name, on in excluded if on == "1")}
        - {"period"},
    )


def corrected(row, arguments, privileged):
    event, name, machine = as_perf_opens(row), row["event"], row["machine"]
    config, config1, config2, config3 = event.configs
    is_arm, is_spe = machine.startswith("arm"), name.startswith("arm_spe")

    event.sample_type |= Sample.CPU | (Sample.WEIGHT if is_arm else Sample.WEIGHT_STRUCT)
    if not privileged:
        event.flags |= {"exclude_kernel"} if "-U" in arguments else {"exclude_kernel", "exclude_hv"}
        event.sample_type &= ~Sample.PHYS_ADDR
    if machine.startswith("intel") and "ldlat=" in name:
        config1 = 128 if "128" in arguments else 30
        if machine != "intel-skylake-x":
            event.precise_ip = 2
    if "mem-loads-aux" in name:
        event.precise_ip = event.rate = 0
        event.flags.remove("freq")
    if name.startswith("ibs_op") and "exclude_kernel" in event.flags:
        if machine == "amd-zen5":
            config2 = 1
        else:
            event.flags.remove("exclude_kernel")
    if is_spe:
        event.rate = 4096
        config = (config | SPE_JITTER) & ~(0 if privileged else SPE_PHYSICAL)
        if "store_filter" in name and "--ldlat" not in arguments:
            config2 = 0
    if name == "dummy:u":
        event.flags -= IMMATERIAL
        if is_arm and "-p" not in arguments:
            event.sample_type &= ~Sample.PHYS_ADDR
    event.configs = (config, config1, config2, config3)
    return event


def expected_events(name, arguments, privileged):
    rows = RUNS[name, arguments]
    if rows[0]["outcome"] != "observed":  # AMD's -t: the same event, filtered while draining
        rows = RUNS[name, "mem record -- true"]
    return sorted((corrected(row, arguments, privileged) for row in rows), key=order)


def order(event):
    return event.type, event.configs


def needs_privilege(name, arguments):
    return name == "amd-zen3" or {"-a", "-p"} & {*arguments.split()}


@pytest.mark.parametrize("privileged", [True, False], ids=["root", "user"])
@pytest.mark.parametrize("name", [name for name in NAMES if name != "vm-no-pmu"])
def test_the_drivers_take_the_first_attempt(name, privileged, tmp_path):
    machine = Machine(name, tmp_path, privileged)
    for arguments in (arguments for other, arguments in RUNS if other == name):
        if not privileged and needs_privilege(name, arguments):
            assert "perf_event_paranoid" in machine.run(arguments, status=1).stderr
            assert [event.refusal for event in machine.opened()] == [errno.EACCES]
            continue
        machine.run(arguments.replace("record", "record -N"))
        opened = machine.opened()
        for event in opened:
            if event.configs[0] == 9:
                event.flags -= IMMATERIAL
        assert sorted(opened, key=order) == expected_events(name, arguments, privileged), arguments


@pytest.mark.parametrize("name", NAMES)
def test_perf_reads_the_file_of(name, tmp_path, perf):
    machine = Machine(name, tmp_path)
    names = [event["name"] for event in machine.plan("c2c record -- true")]
    machine.run("c2c record -N -- true")
    assert perf("evlist").splitlines()[: len(names)] == names
    assert f"# arch : {machine.env['MEMPERF_ARCH']}" in perf("report", "--header-only")


@pytest.mark.parametrize(
    "name, cpuid", [("intel-sapphire-rapids", "GenuineIntel,6,143,8"), ("power10", "0x00800200")]
)
def test_the_cpuid_is_spelt_as_perf_reads_it(name, cpuid, tmp_path, perf):
    Machine(name, tmp_path).run("mem record -N true")
    assert f"# cpuid : {cpuid}\n" in perf("report", "--header-only")


def test_dry_run(tmp_path):
    assert Machine("intel-alder-lake", tmp_path).run("mem record --dry-run -t load").stdout == (
        "name=cpu_atom/mem-loads,ldlat=30/P type=10 config=0x5d0 config1=0x1e config2=0x0 "
        "config3=0x0 precise_ip=2 period=0 freq=4000 leader=- cpus=1\n"
        "name=cpu_core/mem-loads-aux/ type=4 config=0x8203 config1=0x0 config2=0x0 "
        "config3=0x0 precise_ip=0 period=0 freq=0 leader=- cpus=0\n"
        "name=cpu_core/mem-loads,ldlat=30/ type=4 config=0x1cd config1=0x1e config2=0x0 "
        "config3=0x0 precise_ip=2 period=0 freq=4000 leader=cpu_core/mem-loads-aux/ cpus=0\n"
        "name=dummy:u type=1 config=0x9 config1=0x0 config2=0x0 "
        "config3=0x0 precise_ip=0 period=1 freq=0 leader=- cpus=0,1\n"
    )


@pytest.mark.parametrize(
    "name, arguments, events",
    [
        ("intel-skylake-x", "mem -t store record", ["cpu/mem-stores/P"]),
        ("intel-skylake-x", "mem record -e ldlat-loads", ["cpu/mem-loads,ldlat=30/P"]),
        ("intel-skylake-x", "c2c record -l 9 -e loads", ["cpu/mem-loads,ldlat=9/P"]),
        ("intel-skylake-x", "c2c record -e stores -- -e cs", ["cpu/mem-stores/P", "cs"]),
        ("intel-alder-lake", "mem record -t store -C 1", ["cpu_atom/mem-stores/P", "dummy:u"]),
        ("intel-skylake-x", "mem record --sampler timer", ["cpu-clock:u"]),
        ("intel-skylake-x", "record", ["cycles:P"]),
        ("vm-no-pmu", "record", ["cpu-clock"]),
        ("vm-no-pmu", "mem record -t load", ["cpu-clock:u"]),
    ],
)
def test_choice_of_events(name, arguments, events, tmp_path):
    assert [e["name"] for e in Machine(name, tmp_path).plan(f"{arguments} true")] == events


@pytest.mark.parametrize("name", [name for name in NAMES if name != "vm-no-pmu"])
def test_list(name, tmp_path):
    tags = {
        "amd": ["mem-ldst"],
        "arm": ["spe-load", "spe-store", "spe-ldst"],
    }.get(name[:3], ["ldlat-loads", "ldlat-stores"])
    listing = Machine(name, tmp_path).run("mem record -e list").stderr
    assert listing == "".join(f"{tag:13}: available\n" for tag in tags)


def test_verbose_list_shows_the_events(tmp_path):
    assert Machine("intel-skylake-x", tmp_path).run("mem record -v -e list").stderr == (
        "ldlat-loads  cpu/mem-loads,ldlat=30/P : available\n"
        "ldlat-stores cpu/mem-stores/P         : available\n"
    )


def test_loads_go_on_without_a_store_event(tmp_path):
    machine = Machine("intel-skylake-x", tmp_path)
    machine.remove(f"{DEVICES}/cpu/events/mem-stores")
    assert "cpu has no store event" in machine.run("c2c record -N true").stderr
    assert [event.configs[0] for event in machine.opened()] == [0x1CD]
    assert "samples stores" in machine.run("mem record -t store true", status=1).stderr


def test_offline_cpus_are_left_out(tmp_path):
    machine = Machine("arm-big-little", tmp_path)
    machine.write("devices/system/cpu/online", "1")
    machine.run("mem record -N true")
    assert [(event.type, event.cpus) for event in machine.opened()] == [(11, [1]), (1, [1])]
    assert "is online" in machine.run("mem record -C 0 true", status=1).stderr


def test_each_spe_pmu_has_its_own_period(tmp_path):
    machine = Machine("arm-big-little", tmp_path)
    machine.write(f"{DEVICES}/arm_spe_1/caps/min_interval", 8192)
    assert [event["period"] for event in machine.plan("mem record true")] == ["4096", "8192", "1"]


def test_precision_is_lowered_but_not_given_up(tmp_path):
    machine = Machine("intel-skylake-x", tmp_path)
    machine.run("mem record -N -t load true", FAKE_MAX_PRECISE=1)
    assert [event.precise_ip for event in machine.opened()] == [3, 2, 1]
    result = machine.run("mem record -t load true", status=1, FAKE_MAX_PRECISE=0)
    assert "--sampler timer" in result.stderr


def test_an_old_kernel_is_asked_only_for_what_it_has(tmp_path):
    machine = Machine("intel-skylake-x", tmp_path)
    machine.run("mem record -N -t load true", FAKE_RELEASE="5.4.0")
    (event,) = machine.opened()
    assert "build_id" not in event.flags
    assert event.sample_type & (Sample.WEIGHT | Sample.WEIGHT_STRUCT) == Sample.WEIGHT


def test_the_frequency_stays_within_the_kernels_limit(tmp_path):
    machine = Machine("power10", tmp_path)
    machine.write("proc/sys/kernel/perf_event_max_sample_rate", 1000)
    assert "sampling at 1000 Hz" in machine.run("mem record -N true").stderr
    assert machine.plan("mem record -F max true")[0]["freq"] == "1000"
