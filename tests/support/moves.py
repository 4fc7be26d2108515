"""A project that pins a commit of `dep`, and an upstream that moves on."""

import json

from pincheck.cli import main


def manifest(requirement):
    return {
        "pyproject.toml": f'[project]\nname = "app"\nrequires-python = ">=3.10"\ndependencies = ["{requirement}"]\n'
    }


def pinning(upstream, revision):
    return manifest(f"dep @ git+{upstream.url}@{revision}")


def release(upstream, modules, message="Change"):
    """Commit modules of `dep`, given by name."""
    files = {f"dep/{name}.py": text for name, text in modules.items()}
    if not (upstream.root / "pyproject.toml").exists():
        files = {"pyproject.toml": '[project]\nname = "dep"\nversion = "1"\n', "dep/__init__.py": ""} | files
    return upstream.commit(files, message)


def moved(project, upstream, old, new, callers):
    """Commit the callers at the old modules, and move the pin to the new ones in the working tree."""
    project.commit(pinning(upstream, release(upstream, old)) | callers)
    project.write(pinning(upstream, release(upstream, new)))


def answer(capsys, *words):
    """The exit status and the JSON that a command gives."""
    status = main([*map(str, words), "--format", "json"])
    return status, json.loads(capsys.readouterr().out or "{}")
