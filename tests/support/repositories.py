"""Real git repositories in scratch folders."""

import subprocess
from pathlib import Path


def write(root, files):
    """Write text or bytes by relative path. None removes the file."""
    for name, content in files.items():
        path = Path(root, name)
        if content is None:
            path.unlink()
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


class Repo:
    def __init__(self, root, *init_options):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        self.url = self.root.as_uri()
        if not (self.root / ".git").exists():
            self.git("init", "-q", "--template=", "--initial-branch=main", *init_options)

    def git(self, *arguments):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        write(self.root, files)

    def commit(self, files=None, message="Change"):
        """Write the files, commit everything and give the hash."""
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def clone(self, root, *options):
        self.git("clone", "-q", "--template=", *options, self.url, root)
        return Repo(root)
