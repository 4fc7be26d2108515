import pytest

from pincheck.model.errors import NoVerdictError
from pincheck.model.pin import Pin
from pincheck.pins.ranges import ends
from pincheck.sources.releases import Release

RELEASES = [
    Release("0.9", requires_python="<3"),
    Release("1.0", yanked=True),
    Release("1.1", requires_python=">=3.6.*"),
    Release("1.2"),
    Release("2.0", requires_python=">=3.13"),
    Release("2.1", yanked=True),
    Release("3.0rc1"),
]


@pytest.mark.parametrize(
    ("specifier", "versions"),
    [
        ("", ["2.0"]),
        (">=0", ["2.0"]),
        ("<2", ["1.2"]),
        (">=0.5", ["1.1", "2.0"]),
        ("~=1.0", ["1.1", "1.2"]),
        ("==1.*,!=1.1", ["1.2"]),
        (">=2.0b1", ["2.0", "3.0rc1"]),
        (">2.0", ["3.0rc1"]),
    ],
)
def test_the_ends_are_the_floor_and_the_newest_release(specifier, versions):
    pin = Pin("tiny", "range", specifier, extras=("gpu",))
    assert ends(pin, RELEASES, "3.10") == [Pin("tiny", "version", each, extras=("gpu",)) for each in versions]


def test_a_range_that_nothing_fits_gives_no_verdict():
    with pytest.raises(NoVerdictError, match=r"tiny <1\.1: no release"):
        ends(Pin("tiny", "range", "<1.1"), RELEASES, "3.10")
