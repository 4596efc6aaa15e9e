"""Each command has a help with examples and one page, and the two agree."""

import os
import re
import subprocess
from functools import cache

import pytest
from fixture.places import BUILD, ROOT

PAGES = ROOT / "Documentation"
OPTION = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*")


@cache
def help_of(command=""):
    return subprocess.check_output([BUILD / "memperf", *command.split(), "--help"], text=True)


def section(text, title):
    return text.partition(f"\n{title}:\n")[2].split("\n\n")[0]


def page_of(command):
    return PAGES / f"{'-'.join(['memperf', *command.split()])}.md"


def options_text(page):
    return page.read_text().partition("\n## OPTIONS\n")[2].partition("\n## EXAMPLES\n")[0]


def deferred_to(page):
    """The pages that its OPTIONS refer to, by a link or as in memperf-record(1)."""
    names = re.findall(r"(memperf[\w-]*)(?:\.md|\(1\))", options_text(page))
    return [PAGES / f"{name}.md" for name in names]


def options_in_help(command):
    """Each as its spellings, the long one last."""
    lines = section(help_of(command), "Options").splitlines()
    return [
        OPTION.findall(re.match(r" *(-\w,? )?(--[\w-]+)?", line)[0])
        for line in lines
        if "-" in line
    ]


COMMANDS = re.findall(r"^  ([a-z0-9 -]+?) +[A-Z]", section(help_of(), "Commands"), re.M)


def test_pages_and_commands_correspond():
    assert {page_of(command) for command in COMMANDS} == set(PAGES.glob("memperf-*.md"))
    for command in COMMANDS:
        assert f"({page_of(command).name})" in page_of("").read_text()


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_and_page_have_their_parts(command):
    page = page_of(command)
    assert f"memperf {command}" in section(help_of(command), "Examples")
    assert page.read_text().startswith(f"# {page.stem}(1)\n\n## NAME\n\n{page.stem} - ")
    for title in ("SYNOPSIS", "DESCRIPTION", "OPTIONS", "EXAMPLES"):
        assert f"\n## {title}\n" in page.read_text()


@pytest.mark.parametrize("command", COMMANDS)
def test_each_option_is_in_the_page_or_in_one_that_it_defers_to(command):
    page = page_of(command)
    text = " ".join(map(options_text, [page, *deferred_to(page)]))
    # A flag that is on by default may be described by its opposite.
    described = {"--help", *OPTION.findall(f"{text} {text.replace('--no-', '--')}")}
    assert [names[-1] for names in options_in_help(command) if names[-1] not in described] == []


def test_tables_and_references_render():
    page = BUILD / "man" / "man1" / "memperf.1"
    env = {"PATH": os.environ["PATH"], "MANWIDTH": "80", "LC_ALL": "C.UTF-8"}
    text = subprocess.check_output(["man", "-l", page], env=env, encoding="utf-8")
    assert re.search(r"│ ?--no-itrace +│ Leave the trace undecoded +│", text)
    assert "memperf-mem-report(1)" in text and "(7)" in text
    assert ".md" not in text
    assert max(map(len, text.splitlines())) <= 80
