import json

from pincheck.model.definition import Definition
from pincheck.model.pin import Pin
from pincheck.model.report import PinStatus, Report
from pincheck.model.signature import Kind, Parameter, Signature
from pincheck.reports import api, pins
from pincheck.reports.view import View
from tests.support.findings import moved_pin

PARAMETERS = (
    Parameter(None, Kind.POSITIONAL_ONLY, hint="src"),
    Parameter("n", default="1"),
    Parameter("rest", Kind.VAR_POSITIONAL),
    Parameter("more", Kind.VAR_KEYWORD),
)
SYMBOLS = {
    "dep.put": Definition("function", (Signature(PARAMETERS), Signature(()))),
    "dep.Tile": Definition("class"),
    "dep.SIZE": Definition("constant", value="4"),
}


def test_api_text_has_a_line_for_each_overload():
    assert api.as_text(SYMBOLS, View()).splitlines() == [
        "function dep.put(src, /, n=1, *rest, **more)",
        "function dep.put()",
        "class    dep.Tile  (parameters unknown)",
        "constant dep.SIZE = 4",
    ]


def test_api_json_keeps_stars_and_gives_null_for_no_name():
    first, _ = json.loads(api.as_json(SYMBOLS, []))["symbols"]["dep.put"]["signatures"]
    assert [parameter["name"] for parameter in first["parameters"]] == [None, "n", "*rest", "**more"]


def test_pins_say_where_each_is_written_and_why_it_was_passed_over():
    found = (*moved_pin().pins, PinStatus(Pin("other", "range", ">=1"), "1.4", passed_over="nothing imports it"))
    assert pins.as_text(Report(pins=tuple(found)), View()).splitlines() == [
        "package  revision   written at        extras",
        "dep      5c3bc93    pyproject.toml:7  sdma",
        "other    >=1 (1.4)  --pin",
        "  passed over: nothing imports it",
    ]


def test_extras_that_do_not_fit_the_terminal_go_below_their_pin():
    lines = pins.as_text(moved_pin(), View(width=40)).splitlines()
    assert lines[1:] == ["dep      5c3bc93   pyproject.toml:7", "  extras: sdma"]
