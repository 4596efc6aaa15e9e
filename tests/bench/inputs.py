"""Makes the benchmarks' programs and recordings, once, in a folder."""

import random
import subprocess
from dataclasses import dataclass
from pathlib import Path

NOUNS = "order cache queue tree table page session buffer route lock shard batch".split()
VERBS = "find insert flush scan merge parse update evict commit probe".split()


def server_source(functions):
    """C++ with many functions of unequal size, and half as many global structs."""
    rng = random.Random(1)
    lines = ["struct record { long id; double price; int counts[12]; char name[64]; };"]
    lines += [f"record state_{i}[{rng.randint(1, 8)}] = {{{{1}}}};" for i in range(functions // 2)]
    for i in range(functions):
        noun, verb = rng.choice(NOUNS), rng.choice(VERBS)
        lines.append(f"namespace {noun} {{ long {verb}_{i}(record *r, long n) {{")
        for _ in range(rng.randint(1, 8)):
            state = f"state_{rng.randrange(functions // 2)}[0]"
            lines.append(f"  n += r[n & 7].counts[{rng.randrange(12)}] * {state}.id;")
        lines.append("  return n; } }")
    return "\n".join([*lines, "int main() {}", ""])


@dataclass
class Inputs:
    build: Path
    folder: Path
    functions: int = 5000

    def server(self):
        binary = self.folder / "server"
        if not binary.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            source = binary.with_suffix(".cc")
            source.write_text(server_source(self.functions))
            subprocess.run(["g++", "-g", "-O0", "-fPIE", "-pie", source, "-o", binary], check=True)
        return binary

    def recording(self, shape):
        """`shape` is the generator's options; "-o -" asks for the pipe format."""
        name = "_".join(word.strip("-").replace("/", "") for word in shape.split())
        path = self.folder / f"{name}.data"
        if not path.exists():
            command = [self.build / "tests/bench/generate", "-b", self.server(), "-o", path]
            command += shape.split()
            if "-o -" in shape:
                with path.open("wb") as stream:
                    subprocess.run(command, stdout=stream, check=True)
            else:
                subprocess.run(command, check=True)
        return path
