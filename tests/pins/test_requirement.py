import pytest

from pincheck.model.errors import NoVerdictError
from pincheck.pins.address import repository_key
from pincheck.pins.requirement import parse_requirement
from tests.pins.samples import SHA, URL


@pytest.mark.parametrize(
    ("text", "identity"),
    [
        ("Tiny.Lib [a] (== 1.0)", ("tiny-lib", "version", "1.0", "", "")),
        ("tiny==1.*", ("tiny", "range", "==1.*", "", "")),
        (f"e[a]@git+{URL}@user/branch", ("e", "git", "user/branch", URL, "")),
        (f"git+{URL}@{SHA.upper()}#subdirectory=py&egg=e", ("e", "git", SHA, URL, "py")),
        ("git+ssh://git@example.org/engine.git", ("engine", "git", "", "ssh://git@example.org/engine.git", "")),
        (f"e @ git+{URL}@v1 ; os_name == 'nt'", ("e", "git", "v1", URL, "")),
        ("e @ git+https://${TOKEN}@example.org/org/engine@v1", ("e", "git", "v1", URL, "")),
        (
            f"{URL}/archive/refs/tags/r-1.2.zip",
            ("engine", "archive", "r-1.2", f"{URL}/archive/refs/tags/r-1.2.zip", ""),
        ),
        ("./libs/engine[a]", ("engine", "path", "", "libs/engine", "")),
    ],
)
def test_a_requirement_names_its_source(text, identity):
    assert parse_requirement(text).identity == identity


@pytest.mark.parametrize(
    "text", ["", "tiny=1", "tiny; nonsense", f"git+{URL}@", f"git+{URL}@--upload-pack=x", f"git+{URL}#subdirectory=.."]
)
def test_other_text_is_refused(text):
    with pytest.raises(NoVerdictError):
        parse_requirement(text)


def test_one_repository_has_one_key():
    spellings = [URL, f"{URL}.git/", "git@example.org:Org/Engine.git", "ssh://git@example.org:22/org/engine"]
    assert set(map(repository_key, spellings)) == {"example.org/org/engine"}
