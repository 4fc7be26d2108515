"""A project with one pinned package and one rule. A line that ends in `# <- CODE` must have that finding."""

import re
import textwrap

import pincheck

PLAIN = 'severity = "error"\nmessage = "no"\nsource = "here"\nexample = { passing = "", failing = "" }\n'


def rule_file(*bodies, package="dep"):
    rules = (f'[[rule]]\nid = "r{n}"\n{PLAIN}{textwrap.dedent(body)}\n' for n, body in enumerate(bodies))
    return f'format = 1\npackage = "{package}"\n' + "".join(rules)


def manifest(requirement, rules=("rules.toml",)):
    return {
        "pyproject.toml": f'[project]\nname = "app"\nversion = "1"\ndependencies = ["{requirement}"]\n'
        f"[tool.pincheck]\nrules = {list(rules)}\n"
    }


def marked(source):
    lines = enumerate(source.splitlines(), 1)
    return [(number, mark[1]) for number, line in lines if (mark := re.search(r"# <- ([\w:-]+)$", line))]


def seen(project, path="app.py", **options):
    """Each finding's line and code, with the severity unless it is an error."""
    findings = pincheck.check(project.root, **options).findings
    return [
        (finding.span.line, finding.code + f":{finding.severity}" * (finding.severity != "error"))
        for finding in findings
        if finding.span.path == path
    ]


def expect(project, source, **options):
    source = textwrap.dedent(source)
    project.write({"app.py": source})
    found = seen(project, **options)
    assert found == marked(source), set(found) ^ set(marked(source))
