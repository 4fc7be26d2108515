"""A project with a commit pin, whose history a test writes."""

import pincheck

SIGNATURES = {"old": "name, score", "new": "score, name", "newer": "score, name, flags=0"}


def caller(arguments="x, y", function="save"):
    return f"import dep\n\ndef {function}(x, y):\n    dep.put({arguments})\n"


def publish(upstream):
    """By name, commits of a dependency whose `put` swaps its parameters and then gains one."""
    return {name: upstream.commit({"dep.py": f"def put({text}): ...\n"}) for name, text in SIGNATURES.items()}


class Story:
    def __init__(self, project, upstream, revisions):
        self.project, self.upstream, self.revisions = project, upstream, revisions
        self.git = project.git

    def write(self, pin="", code="", files=None):
        pinned = {"requirements.txt": f"dep @ git+{self.upstream.url}@{self.revisions.get(pin, pin)}\n"}
        self.project.write((pinned if pin else {}) | ({"app.py": code} if code else {}) | (files or {}))
        return self

    def commit(self, pin="", code="", files=None):
        self.write(pin, code, files).project.commit()
        return self

    def found(self, root=None, **options):
        report = pincheck.check(root or self.project.root, **options)
        assert report.checked
        return [f"{f.span} {f.severity} {f.code}" for f in report.findings if f.symbol]
