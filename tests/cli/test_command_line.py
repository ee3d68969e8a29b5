"""The command line as a shell meets it: help, completion and pipes."""

import subprocess

import pytest

from rammendo.cli import COMMANDS
from tests.support.commands import COMMAND, environment, rammendo


def completions(line, cwd):
    words = {"_RAMMENDO_COMPLETE": "complete_bash", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    return rammendo(env=words, cwd=cwd).stdout.split()


def test_help_cuts_no_description_short_and_shows_no_python_type():
    listing = " ".join(rammendo("--help").stdout.split())
    assert [command.__name__ for command in COMMANDS if command.__doc__.split("\n")[0] not in listing] == []
    usage, _, rest = rammendo("verify", "--help").stdout.partition("\n")
    assert usage == "Usage: rammendo verify [OPTIONS] [RUN | SITES...]"
    assert "list[str]" not in rest


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("rammendo ver", ["verify"]),
        ("rammendo verify --model r", ["rules"]),
        ("rammendo scan --model claude-haiku-5", ["claude-haiku-5-5"]),
        ("rammendo verify --effort m", ["minimal", "medium", "max"]),
        ("rammendo report --format s", ["sarif"]),
        ("rammendo diff --min-impact c", ["critical"]),
        ("rammendo show --outcome harm", ["harmful"]),
        ("rammendo show ", ["latest", "runs/monday"]),
        ("rammendo diff latest r", ["runs/monday"]),
    ],
)
def test_the_shell_completes_values(tmp_path, line, offered):
    for name in ("monday", "$(date)"):
        (tmp_path / "runs" / name).mkdir(parents=True)
        (tmp_path / "runs" / name / "run.json").touch()
    assert completions(line, tmp_path) == offered


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_closed_pipe_is_not_taken_for_a_failed_gate(example_run, form):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "show", example_run, "--requests", *form], env=environment(), **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.slow
def test_a_run_ends_well_when_nobody_reads_its_progress(tmp_path):
    (tmp_path / "page.html").write_text('<img src="a.png">')
    command = [*COMMAND, "verify", "page.html", "--model", "rules", "--local-only", "--out", "run"]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, env=environment(), **pipes) as process:
        process.stderr.close()
        assert process.wait() == 0
    rammendo("audit", tmp_path / "run")
