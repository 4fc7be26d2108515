"""The command line, with the engine's answer given."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from pincheck.cli import COMMANDS, main
from pincheck.cli.progress import progress
from pincheck.engine import gate
from pincheck.model.options import Access, Options
from pincheck.model.report import Report
from tests.support.findings import finding, moved_pin

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals or a pseudo-terminal")


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def answer(monkeypatch):
    def set_answer(outcome):
        def stand_in(*arguments):
            asked.append(arguments)
            if isinstance(outcome, Exception):
                raise outcome
            return outcome

        asked = []
        monkeypatch.setattr(gate, "gate", stand_in)
        return asked

    return set_answer


def child(body):
    """A command that runs `pincheck check`, with `body` for its gate."""
    finding = "Finding('a', 'error', Span('a.py'), 'caf\\u00e9')"
    return [
        sys.executable,
        "-c",
        "import signal, sys\nfrom pincheck import Finding, Report, cli\nfrom pincheck.engine import gate\n"
        f"from pincheck.model.span import Span\nFAILED = Report(({finding},))\n"
        f"gate.gate = lambda *_: {body}\nsys.exit(cli.main())",
    ]


def test_every_flag_reaches_the_engine(answer):
    asked = answer(Report())
    flags = "--base b --pin a==1 --only a --only c . --extra e --deep --ranges --installed --offline --index-url u"
    assert main([*flags.split(), "--no-binary", "--exclude-newer", "d", "--fail-on", "warning"]) == 0
    assert asked[0][1] == Options(Access(True, "u", True, "d"), "b", ("a==1",), ("a", "c"), "e", True, True, True)
    assert asked[0][2].fail_on == "warning"


def test_one_run_gives_several_formats(answer, capsys, tmp_path):
    answer(moved_pin(finding()))
    assert main(["--format", "json", "--output", "sarif=out/a.sarif", "--output", "gitlab=b.json"]) == 1
    assert json.loads(capsys.readouterr().out)["verdict"] == "failed"
    assert json.loads((tmp_path / "out/a.sarif").read_text())["version"] == "2.1.0"
    assert len(json.loads((tmp_path / "b.json").read_text())) == 2


def test_with_the_report_in_a_file_the_log_gets_text(answer, capsys, tmp_path):
    answer(moved_pin(finding()))
    assert main(["--format", "junit", "--output", "a.xml"]) == 1
    assert capsys.readouterr().out.startswith("error[") and (tmp_path / "a.xml").read_text().startswith("<?xml")


def test_an_output_that_cannot_be_written_is_no_pass(answer, capsys):
    answer(moved_pin())
    assert main(["--output", "json=."]) == 2
    assert "cannot be written" in capsys.readouterr().err


def test_problems_go_to_standard_error_and_findings_are_still_shown(answer, capsys):
    answer(moved_pin(finding(), problems=("a is down", "b is down")))
    assert main([]) == 2
    out, err = capsys.readouterr()
    assert "app/link.py:12" in out and err.endswith("pincheck: a is down\npincheck: b is down\n")


def test_a_bad_setting_still_replaces_an_earlier_report(tmp_path, capsys):
    (tmp_path / "pyproject.toml").write_text("[tool.pincheck]\nselct = []\n")
    assert main(["--output", "json=a.json"]) == 2
    assert "Did you mean `select`?" in capsys.readouterr().err
    assert json.loads((tmp_path / "a.json").read_text())["verdict"] == "no verdict"


@pytest.mark.parametrize(
    ("error", "said"), [(KeyError("https://me:s3cr3t@example.org"), "internal error"), (MemoryError(), "limit")]
)
def test_a_crash_is_no_verdict(answer, capsys, error, said):
    answer(error)
    assert main([]) == 2
    err = capsys.readouterr().err
    assert said in err and "Traceback" not in err and "s3cr3t" not in err


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["pinz"], "Did you mean `pins`?"),
        (["--output", "sarf=a"], "`sarf` is not a format"),
        (["--index=https://me:s3cr3t@example.org"], "--index=https://example.org"),
    ],
)
def test_a_mistyped_command_line(capsys, words, said):
    with pytest.raises(SystemExit, match="2"):
        main(words)
    assert said in capsys.readouterr().err


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=" ".join)
def test_help_has_examples_and_fits_80_columns(capsys, command):
    with pytest.raises(SystemExit, match="0"):
        main([*command, "--help"])
    out = capsys.readouterr().out
    assert "examples:\n  pincheck" in out and "--format" in out and max(map(len, out.splitlines())) <= 80


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out.startswith("pincheck 0.")


def test_explain(capsys):
    assert main(["explain", "Unused_Ignore"]) == 0
    assert capsys.readouterr().out.startswith("unused-ignore: an ignore comment silences nothing.\n\n")
    assert main(["explain", "unused-ignor"]) == 2
    assert "Did you mean `unused-ignore`?" in capsys.readouterr().err


def test_cache_is_shown_and_cleared(capsys, cache_dir):
    from pincheck import cache

    cache.store("kind", "key", b"x" * 1000)
    sizes = []
    for action in ("show", "clear", "show"):
        assert main(["cache", action, "--format", "json"]) == 0
        sizes.append(json.loads(capsys.readouterr().out)["bytes"])
    assert sizes[0] == sizes[1] >= 1000 and sizes[2] == 0
    assert main(["cache", "dir"]) == 0 and capsys.readouterr().out == f"{cache_dir}\n"


def test_only_long_work_shows_progress(capsys, monkeypatch):
    with progress(quiet_seconds=60) as step:
        step("reading a")
    assert capsys.readouterr().err == ""
    written, seen = [], threading.Event()
    monkeypatch.setattr("pincheck.cli.progress.write", lambda _, text: (written.append(text), seen.set()))
    with progress(quiet_seconds=0):
        assert seen.wait(30)
    assert written[0] == "... checking\n"


@posix_only
@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour_in_a_terminal(variables, coloured):
    ours, theirs = os.openpty()
    subprocess.run(child("FAILED"), stdout=theirs, env=os.environ | {"TERM": "xterm"} | variables)
    assert os.read(ours, 4096).startswith(b"\x1b[" if coloured else b"error[")
    for descriptor in (ours, theirs):
        os.close(descriptor)


def test_a_pipe_gets_plain_text_in_any_encoding():
    done = subprocess.run(child("FAILED"), capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 1 and done.stdout.startswith(rb"error[a]: caf\xe9")


@posix_only
def test_a_closed_pipe_keeps_the_verdict_and_says_nothing():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(child("FAILED"), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr.replace(b"... checking\n", b"")) == (1, b"")


@posix_only
def test_ctrl_c_ends_quietly():
    done = subprocess.run(child("signal.default_int_handler(2, None)"), capture_output=True)
    assert (done.returncode, done.stderr.replace(b"... checking\n", b"")) == (-signal.SIGINT, b"")


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import pincheck", {"msgspec", "pincheck.model"}),
        (
            "import pincheck.cli.check, pincheck.engine.gate, pincheck.reports.text",
            {"tomli", "tomlkit", "requests", "packaging", "tree_sitter", "pathspec", "importlib.metadata"},
        ),
    ],
)
def test_start_up_loads_nothing_heavy(code, unwanted):
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}, sys; print(*sys.modules)"], text=True)
    assert not unwanted & set(loaded.split())
