import codecs

import pytest

from pincheck.model.definition import Definition
from pincheck.model.errors import NoVerdictError
from pincheck.model.signature import Kind, Parameter, Signature
from pincheck.rules.book import load_rules
from pincheck.rules.libraries import library_name
from pincheck.rules.reading import read_rules
from pincheck.rules.symbols import parse_definition, write_definition
from tests.support.repositories import write
from tests.support.rules import rule_file

GOOD = rule_file('calls = "dep.f"\nrequire = "n > 0"')


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("format = ", "not valid TOML"),
        (GOOD.replace("format = 1", ""), "`format` is missing"),
        (GOOD.replace("format = 1", "format = 2"), "Upgrade pincheck"),
        (GOOD.replace("package", "pakage"), "unknown key `pakage`. Did you mean `package`?"),
        (GOOD.replace('package = "dep"', ""), "`package`: it is missing"),
        (GOOD.replace("require", "requires"), "`rule[r0].requires`. Did you mean `require`?"),
        (GOOD + 'applies.verison = "1"', "`rule[r0].applies.verison`. Did you mean `version`?"),
        (GOOD + 'inside = { call = "dep.g" }', "`rule[r0].inside.call`. Did you mean `calls`?"),
        (GOOD.replace('"error"', '"eror"'), "`rule[r0].severity` cannot be 'eror'. Did you mean `error`?"),
        (GOOD.replace('require = "n > 0"', 'unit.n = "byte"'), "Did you mean `bytes`?"),
        (GOOD.replace('source = "here"', ""), "`rule[r0].source` is missing"),
        (GOOD.replace('"dep.f"', "3"), "`rule[r0].calls`: expected"),
        (GOOD.replace('"dep.f"', '"f"'), "`f` is not a full dotted name"),
        (GOOD + "unsupported = true", "exactly one of"),
        (GOOD.replace('require = "n > 0"', "changed = true"), "`changed` needs `applies`"),
        (GOOD.replace("n > 0", "n >"), "`rule[r0].require`: it is not a Python expression"),
        (GOOD.replace("n > 0", "gievn(n)"), "Did you mean `given`?"),
        (GOOD.replace("n > 0", "[x for x in n]"), "only parameters, constants"),
        (GOOD.replace("n > 0", "n + " * 300 + "1"), "past the limit"),
        (GOOD + 'applies.version = "2+"', "not a range of versions"),
        (GOOD + 'applies.since = "--all"', "not a commit"),
        (GOOD + 'applies.has = "x"', "`files` goes with"),
        (GOOD + GOOD.partition('"dep"')[2], "two have the id `r0`"),
        (GOOD + '[sample]\n"dep.f" = "functoin(n)"', '`sample."dep.f"`: there is no kind `functoin`. Did you'),
        (GOOD + '[sample]\n"dep.f" = "function(n m)"', "as a Python `def` does"),
        (GOOD + '[[library]]\nname = "libx.so"\nheaders = "x.h"', "no library's name"),
        ('format = 1\nrule = ["x"]', "`rule[1]`: expected `table`"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_cure(text, says):
    with pytest.raises(NoVerdictError, match=r"^own\.toml: ") as raised:
        read_rules("own.toml", text.encode())
    assert says in str(raised.value)


@pytest.mark.parametrize("data", [codecs.BOM_UTF8 + GOOD.encode(), GOOD.replace("\n", "\r\n").encode("utf-16")])
def test_a_file_reads_however_it_was_saved(data):
    assert read_rules("own.toml", data).rule[0].require == "n > 0"


def test_a_folder_brings_its_files_and_package_names_are_normalised(tmp_path):
    write(tmp_path, {"own/a.toml": GOOD.replace('"dep"', '"My_Dep"'), "own/notes.txt": "x"})
    assert list(load_rules(tmp_path, [".\\own"]).files_of("my-dep")) == ["own/a.toml"]


@pytest.mark.parametrize(("path", "says"), [("../x.toml", "leaves the project"), ("none.toml", "no rule file at")])
def test_a_wrong_path_is_refused(tmp_path, path, says):
    with pytest.raises(NoVerdictError, match=says):
        load_rules(tmp_path, [path])


def test_a_warm_run_parses_no_rule_file(tmp_path, monkeypatch):
    load_rules(tmp_path, [])
    monkeypatch.delattr("pincheck.rules.reading.read_rules")
    book = load_rules(tmp_path, [])
    assert book.covers("jax") and not book.files_of("dep")


@pytest.mark.parametrize(
    "entry",
    [
        "module",
        "constant -> dep.Mode = 'a -> (b)'",
        "alias -> dep.other",
        "function(a, b=(1, 2), c, /, *rest, d='x)', **more) -> dep.Grid",
        "function(dst: 'void*', _: 'int', /)",
        ("class()", "class(size)"),
    ],
)
def test_a_definition_is_written_as_it_was_read(entry):
    assert write_definition(parse_definition(entry)) == entry


def test_a_default_that_is_not_python_stays_optional():
    signature = Signature((Parameter("mode", Kind.EITHER, "Mode::Fast"),))
    assert write_definition(Definition("function", (signature,))) == "function(mode=...)"


@pytest.mark.parametrize("path", ["/opt/a.b/libfoo-bar.so.6", "libfoo-bar.6.dylib", "C:\\x\\foo-bar_6.dll", "foo-bar"])
def test_a_library_has_one_name(path):
    assert library_name(path) == "libfoo_bar"
