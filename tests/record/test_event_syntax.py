import pytest

from record.machine import Machine

LOADS = {"type": "4", "config": "0x1cd"}


@pytest.mark.parametrize(
    "name, events, expected",
    [
        ("intel-skylake-x", "cpu/mem-loads/pp", [LOADS | {"config1": "0x3", "precise_ip": "2"}]),
        ("intel-skylake-x", "cpu/ldlat=8,mem-loads/", [{"config1": "0x3"}]),
        ("intel-skylake-x", "cpu/event=0xcd,umask=1,period=99/", [LOADS | {"period": "99"}]),
        ("intel-skylake-x", "cpu/r1cd,name=x,freq=7/", [LOADS | {"name": "x", "freq": "7"}]),
        (
            "intel-skylake-x",
            "cpu/config=5,edge,config3=1/",
            [{"config": "0x40005", "config3": "0x1"}],
        ),
        ("intel-skylake-x", "r1cd:P,mem-loads:u", [LOADS | {"precise_ip": "3"}, LOADS]),
        ("intel-skylake-x", "LLC-load-misses", [{"type": "3", "config": "0x10002"}]),
        ("intel-skylake-x", "faults/period=2/u", [{"type": "1", "config": "0x2", "period": "2"}]),
        (
            "intel-skylake-x",
            "{cycles,instructions}:p,cs",
            [{"leader": "-"}, {"leader": "cycles", "precise_ip": "1"}, {"leader": "-"}],
        ),
        ("amd-zen5", "cpu/event=0x1c0/", [{"config": "0x1000000c0"}]),
        ("intel-alder-lake", "cpu_atom/instructions/", [{"config": "0xa00000001"}, {}]),
        (
            "intel-alder-lake",
            "{cycles,instructions}",
            [
                {"name": "cpu_atom/cycles/", "config": "0xa00000000", "cpus": "1"},
                {"name": "cpu_atom/instructions/", "leader": "cpu_atom/cycles/"},
                {"name": "cpu_core/cycles/", "config": "0x400000000", "cpus": "0"},
                {"name": "cpu_core/instructions/", "leader": "cpu_core/cycles/"},
                {"name": "dummy:u"},
            ],
        ),
        (
            "arm-big-little",
            "arm_spe/jitter=0/",
            [{"name": "arm_spe_0/jitter=0/", "config": "0x1"}, {"type": "11"}, {}],
        ),
    ],
)
def test_events(name, events, expected, tmp_path):
    plan = Machine(name, tmp_path).plan(f"record -e {events} true")
    assert [
        {key: event[key] for key in part} for event, part in zip(plan, expected, strict=True)
    ] == expected


def test_modifiers(tmp_path):
    machine = Machine("intel-skylake-x", tmp_path)
    machine.run("record -N -e cs:u,cs:kh,cs:HI,cs:GD true")
    assert [{f for f in e.flags if "exclude" in f or f == "pinned"} for e in machine.opened()] == [
        {"exclude_kernel", "exclude_hv"},
        {"exclude_user"},
        {"exclude_guest", "exclude_idle"},
        {"exclude_host", "pinned"},
    ]


def test_mistakes(tmp_path):
    machine = Machine("intel-skylake-x", tmp_path)
    for events, message in {
        "cycels": "Did you mean 'cycles'",
        "cpu/ldlta=3/": "Did you mean 'ldlat'",
        "cpu/ldlat=65536/": "takes at most 65535",
        "cpu/ldlat=x/": "is not a number",
        "cpu/period=0/": "at least 1",
        "cpu/mem-loads": "closing '/'",
        "{cycles,cs": "closing '}'",
        "{cycles}}": "unexpected '}'",
        "cycles,,cs": "missing",
        "cycles:z": "unknown modifier 'z'",
        "cycles:pppp": "highest precision",
    }.items():
        assert message in machine.run(f"record -e {events} true", status=2).stderr


def test_tracepoints(tmp_path, perf):
    machine = Machine("vm-no-pmu", tmp_path)
    assert "tracefs" in machine.run("record -e sched:waking true", status=1).stderr

    field = "\tfield:{};\toffset:{};\tsize:{};\tsigned:0;\n".format
    page = field("u64 timestamp", 0, 8) + field("local_t commit", 8, 8)
    machine.write("kernel/tracing/events/header_page", page + field("char data", 16, 4080))
    for number, name in (301, "waking"), (302, "wakeup"):
        machine.write(f"kernel/tracing/events/sched/{name}/id", number)
        machine.write(
            f"kernel/tracing/events/sched/{name}/format",
            f"name: {name}\nID: {number}\nformat:\n{field('unsigned short common_type', 0, 2)}\n"
            f'{field(f"int {name}_cpu", 8, 4)}\nprint fmt: "%d", REC->{name}_cpu',
        )
    machine.run("record -N -e sched:wak*:k true")
    assert [(e.type, e.configs[0], e.rate) for e in machine.opened()] == [(2, 302, 1), (2, 301, 1)]
    assert perf("evlist", "--trace-fields").splitlines() == [
        "sched:wakeup: trace_fields: wakeup_cpu",
        "sched:waking: trace_fields: waking_cpu",
    ]
    stream = machine.run("record -N -o - -e sched:waking true", options={"text": False}).stdout
    perf("script", "-i", "-", input=stream, text=False)
