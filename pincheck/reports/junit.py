"""JUnit XML: a test case for each finding, which fails if the finding fails the gate."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pincheck.model.report import Report
from pincheck.reports.identity import fingerprints
from pincheck.reports.view import View, printable
from pincheck.reports.wording import in_full, summary


def render(report: Report, view: View) -> str:
    failures = sum(map(report.fails, report.findings))
    suite = Element("testsuite", name="pincheck")
    for finding, fingerprint in fingerprints(report.findings, report.folder):
        path = printable(report.folder + finding.span.path)
        # Hosts merge cases of one name, and compare runs by name: so it is unique, and holds no line number.
        name = printable(" ".join(filter(None, [finding.code, finding.symbol or finding.package, fingerprint[:12]])))
        case = SubElement(suite, "testcase", classname=path, name=name, file=path, line=str(finding.span.line))
        if report.fails(finding):
            detail = SubElement(case, "failure", type=finding.code, message=printable(finding.message))
        else:
            detail = SubElement(case, "system-out")
        detail.text = _lines(f"{path}:{finding.span.line}: {finding.severity}: {in_full(finding)}")
    # Some hosts take a file with no test case for a broken one.
    looked = SubElement(suite, "testcase", classname="pincheck", name=printable(f"{report.folder}pins were checked"))
    if report.problems:
        SubElement(looked, "error", message="no verdict").text = _lines("\n".join(report.problems))
    SubElement(looked, "system-out").text = _lines("\n".join([*report.notes, summary(report)]))
    counts = {"tests": str(len(suite)), "failures": str(failures), "errors": str(int(bool(report.problems)))}
    suite.attrib |= {**counts, "skipped": "0"}
    suites = Element("testsuites", counts, name="pincheck")
    suites.append(suite)
    indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, encoding="us-ascii").decode()}\n'


def _lines(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return "\n".join(map(printable, text.split("\n")))
