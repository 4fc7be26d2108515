"""The docs' commands and samples work. `sh` blocks run in the example project; `console` blocks are for reading."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from pincheck.cli import main
from pincheck.engine.adoption import policy
from pincheck.model.options import Settings
from pincheck.settings import load
from tests.support.cases import differences, expected, read_case, run_case
from tests.support.demo import moved_example

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, start=""):
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, text in enumerate(re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8")))
        if text.startswith(start)
    ]


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.chdir(moved_example(tmp_path))
    return Path.cwd()


def test_the_demo_prints_the_finding_of_the_readme():
    command = [sys.executable, ROOT / "examples/demo.py"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"NO_COLOR": "1"})
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"(?s)```text\n(.*?)```", PAGES[0].read_text("utf-8"))[1] in done.stdout


@pytest.mark.parametrize("text", blocks("sh", "pincheck"))
def test_commands_reach_a_verdict(text, example, capsys):
    for line in text.splitlines():
        program, *words = shlex.split(line, comments=True)
        assert program == "pincheck" and main(words) in (0, 1), capsys.readouterr().err
        assert capsys.readouterr().out


@pytest.mark.parametrize("text", blocks("python", "import pincheck"))
def test_python_samples_show_the_finding(text, example, capsys):
    exec(text, {})
    assert "link.py:5 error argument-moved" in capsys.readouterr().out


@pytest.mark.parametrize("text", blocks("python", "copy_engine.put"))
def test_ignore_comments_silence_the_finding(text, example):
    caller = example / "link.py"
    caller.write_text(re.sub(r"copy_engine\.put.*\n", text, caller.read_text()))
    assert main(["--fail-on", "warning"]) == 0


@pytest.mark.parametrize("text", blocks("toml", ("[tool.pincheck", "[[tool.pincheck")))
def test_settings_samples_load(text, tmp_path):
    (tmp_path / "pyproject.toml").write_text(text)
    settings = load(tmp_path)
    policy.validate(settings)
    assert settings != Settings(python=settings.python)


def test_every_setting_is_documented():
    listed = re.findall(r"(?m)^\| `([a-z-]+)` \|", (ROOT / "docs/settings.md").read_text("utf-8"))
    assert sorted(listed) == sorted(Settings.__struct_encode_fields__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(
        r"\]\((?!\w+:)([^)#\s]+)[^)]*\)", re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    )
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in PAGES[0].read_text("utf-8")] == []


def test_the_case_in_the_guide_holds(tmp_path):
    (sample,) = blocks("text", "--- before/")
    (tmp_path / "case.txt").write_text(sample.values[0])
    files = read_case(tmp_path / "case.txt")
    assert expected(files) and differences(files, run_case(tmp_path, files)) == []


def test_the_hook_fails_the_example(example):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert main(hook["entry"].split()[1:]) == 1


def test_the_gitlab_job_writes_its_artifacts(example):
    (recipe,) = blocks("yaml", "# .gitlab-ci.yml")
    job = yaml.safe_load(recipe.values[0])["pincheck"]
    assert main(job["script"][-1].split()[1:]) == 1
    assert all("link.py" in Path(file).read_text() for file in job["artifacts"]["reports"].values())


@pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="needs bash and links")
def test_the_action_annotates_and_writes_its_reports(example, tmp_path):
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    (script,) = (step["run"] for step in steps if step.get("name") == "Run pincheck")
    (tmp_path / "pincheck").symlink_to(sys.prefix)
    summary, sarif = tmp_path / "job summary", tmp_path / "my report.sarif"
    variables = {"RUNNER_TEMP": tmp_path, "GITHUB_STEP_SUMMARY": summary, "SARIF": sarif, "PROJECT": "."}
    environment = os.environ | variables | {"ARGS": "--extra sdma\n--only copy-engine\n"}
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 1 and "::error file=link.py,line=5," in done.stdout, done.stderr
    assert "link.py" in summary.read_text() and "link.py" in sarif.read_text()
