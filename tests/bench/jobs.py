"""What is timed. A job's shape is the generator's options."""

from dataclasses import dataclass

SCRIPT_FIELDS = "comm,tid,cpu,time,addr,data_src,weight,ip,sym"
BY_LEVEL = "mem report --stdio -s mem,sym"
M1, M10, M100 = "-n 1000000", "-n 10000000", "-n 100000000"


@dataclass
class Job:
    command: str
    shape: str
    floor: int = 5  # times faster than perf
    megabytes: int | None = None  # the most peak RSS
    in_perf: bool = True
    piped: bool = False
    differs: str = ""  # why perf's output cannot be compared

    @property
    def name(self):
        return f"{self.command} [{self.shape}{', piped' if self.piped else ''}]"


HEADLINE = [
    Job(BY_LEVEL, M10, 30, 100),
    Job(f"{BY_LEVEL} --itrace=M", f"{M10} --spe", 30, 100),
    Job(BY_LEVEL, f"{M1} --spe", 50, 100),
    Job("mem report --stdio", M1, 20, 150),
    Job(f"script -F {SCRIPT_FIELDS}", M1, 15, 100),
    Job(f"script -F {SCRIPT_FIELDS} --itrace=M", f"{M1} --spe", 15, 100),
    Job("c2c report --stdio", M1, 30, 150),
    Job("c2c report --stdio", f"{M1} --spe", 30, 150),
    Job(BY_LEVEL, "-n 20000", 3),
]

WIDE = [
    Job("report --stdio", M1),
    Job("report --stdio --no-children", "-n 20000 -g"),
    Job("report --stdio -g none --children", "-n 100000 -g"),
    Job("script -F comm,tid,time,ip,sym,dso --no-inline", "-n 100000 -g"),
    Job("script", M1),
    Job("mem report --stdio -s srcline", "-n 20000", differs="perf prints functions, not lines"),
    Job("mem report --stdio -s dcacheline", M1, differs="perf splits a line over several rows"),
    Job("mem report --stdio -s mem,sym --hierarchy", M1, differs="perf takes mem for a column"),
    Job("mem report --stdio -s type", "-n 20000", differs="perf ignores the data address"),
    Job("mem report -D", M1, differs="perf garbles its first row"),
    Job(BY_LEVEL, f"{M1} -z"),
    Job(BY_LEVEL, f"{M1} -o -", piped=True),
    Job(f"{BY_LEVEL},dso_daddr", f"{M1} --mmaps 1000000"),
    Job(BY_LEVEL, f"{M1} --processes 10000"),
    Job(BY_LEVEL, f"{M1} --cpus 256"),
    Job(f"script -F {SCRIPT_FIELDS}", f"{M1} --cpus 256"),
    Job(f"{BY_LEVEL} --itrace=M", f"{M1} --spe --many-layouts"),
    Job(f"{BY_LEVEL} --time 1001,1001.1", M10),
    Job("mem report -s object", M1, in_perf=False),
    Job("script --format csv", M1, in_perf=False),
    Job("script --format jsonl", M1, in_perf=False),
    Job("mem report --format pprof", M1, in_perf=False),
    Job("mem summary", M1, in_perf=False),
    Job("mem summary", f"{M1} --spe", in_perf=False),
    Job("mem diff {input} {input}", M1, in_perf=False),
]

SCALE = [
    Job(f"{command}{jobs}", f"{size}{kind}", in_perf=False)
    for command, kind in [
        (BY_LEVEL, ""),
        (f"{BY_LEVEL} --itrace=M", " --spe"),
        (f"script -F {SCRIPT_FIELDS}", ""),
    ]
    for size, jobs in [(M10, " --jobs 1"), (M10, ""), (M100, "")]
]

SETS = {"headline": HEADLINE, "wide": WIDE, "scale": SCALE}
