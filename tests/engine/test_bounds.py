from tests.support.moves import answer, manifest

CALLER = "import dep\ndep.come()\ndep.gone()\ndep.put(p, q)\ndep.never()\ndep.wait(1, 2)\n"


def test_an_error_at_one_end_names_the_bound(project, index, capsys):
    for minor in range(7):
        text = "def come(): pass\n" * (minor >= 2) + "def gone(): pass\n" * (minor < 5)
        text += f"def put({'a, b' if minor < 3 else 'b, a'}): return a, b\n"
        text += f"def wait(a, {'*, ' * (minor > 5)}b): return a, b\n"
        index.add_wheel("dep", f"1.{minor}", {"dep.py": text})
    project.commit(manifest("dep>=1.0") | {"app.py": CALLER})
    for options in ([], [], ["--ranges"]):
        project.write({"requirements.txt": "dep==1.4\n"} if options else {})
        findings = answer(capsys, project.root, *options)[1]["findings"]
        assert {f["line"]: note["text"] for f in findings for note in f["notes"] if note["name"] == "bound"} == {
            2: "the floor is too low: require >=1.2",
            3: "the range reaches too high: require <1.5, or support both",
            4: "the order changed in 1.3: require >=1.3 or <1.3, or support both",
            6: "the range reaches too high: require <1.6, or support both",
        }
        assert not any(finding["fixable"] for finding in findings)
