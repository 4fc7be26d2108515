import pytest

from pincheck.model.address import redact
from pincheck.model.errors import NoVerdictError
from pincheck.net import configuration
from pincheck.net.configuration import DEFAULT, Place
from tests.support.repositories import write

A, B, C = (f"https://example.org/{name}/simple" for name in "abc")


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.delenv("PIP_INDEX_URL")

    def load(files, **variables):
        write(tmp_path, files)
        if "pip.conf" in files:
            monkeypatch.setattr(configuration, "_pip_files", lambda: [str(tmp_path / "pip.conf")])
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return configuration.load(tmp_path)

    return load


def test_the_default_index_is_a_secure_simple_one(load):
    assert load({}).index == DEFAULT
    assert configuration.default_index().startswith("https://")
    assert configuration.default_index().endswith("/simple")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_pip_settings_as_people_save_them(load, encoding):
    text = f"[install]\r\nindex_url = {A}\r\n[global]\r\nindex-url = {B}\r\nextra-index-url =\r\n  {B}\r\n  {C}\r\n"
    settings = load({"pip.conf": text.encode(encoding)})
    assert (settings.index, settings.extras) == (A, (Place(B), Place(C)))


@pytest.mark.parametrize(
    ("files", "variables"),
    [
        ({"pip.conf": f"[global]\nindex-url = {B}"}, {"PIP_INDEX_URL": A}),
        ({"uv.toml": f'index-url = "{B}"'}, {"UV_DEFAULT_INDEX": f"main={A}"}),
        ({"uv.toml": f'index-url = "{B}"'}, {"UV_INDEX_URL": A}),
        ({"uv.toml": f'[pip]\nindex-url = "{A}"', "pyproject.toml": f'[tool.uv]\nindex-url = "{B}"'}, {}),
        ({"pyproject.toml": f'[[tool.uv.index]]\nurl = "{A}"\ndefault = true'}, {"PIP_INDEX_URL": B}),
        ({"uv.toml": f'index-url = "{B}"'}, {"UV_NO_CONFIG": "1", "PIP_INDEX_URL": A}),
    ],
)
def test_the_stronger_setting_names_the_index(load, files, variables):
    assert load(files, **variables).index == A


def test_uv_indexes_with_their_logins(load):
    text = f'[[index]]\nname = "my-own"\nurl = "{A}"\n[[index]]\nurl = "{B}"\nexplicit = true\n'
    settings = load({"uv.toml": text}, UV_INDEX=C, UV_INDEX_MY_OWN_USERNAME="me", UV_INDEX_MY_OWN_PASSWORD="pw")
    assert settings.extras == (Place(C), Place(A))
    assert settings.logins == ((A, "me", "pw"),)


def test_no_index_leaves_only_the_links(load):
    settings = load({}, PIP_NO_INDEX="1", PIP_FIND_LINKS="wheels", PIP_EXTRA_INDEX_URL=A)
    assert (settings.index, settings.extras) == ("", (Place("wheels", flat=True),))


def test_only_the_user_can_switch_off_certificate_checks(load):
    files = {"uv.toml": 'allow-insecure-host = ["example.org"]'}
    assert load(files).insecure_hosts == ()
    assert load(files, PIP_TRUSTED_HOST="example.org").insecure_hosts == ("example.org",)


@pytest.mark.parametrize(
    "files",
    [
        {"pip.conf": "index-url = https://me:hush@example.org"},
        {"uv.toml": "index = ["},
        {"uv.toml": "index = " + "9" * 5000},
    ],
)
def test_a_broken_file_is_named_and_not_quoted(load, files):
    with pytest.raises(NoVerdictError, match=next(iter(files))) as raised:
        load(files)
    assert "hush" not in str(raised.value)


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("https://me:hush@example.org/a@v1", "https://example.org/a@v1"),
        ("https://hush@example.org/a", "https://example.org/a"),
        ("https://me:hu@sh@example.org/a", "https://example.org/a"),
        ("https://me:hu/sh@example.org/a", "https://example.org/a"),
        ("https://example.org:8443/a@v1", "https://example.org:8443/a@v1"),
        ("ssh://git@example.org/a@v1", "ssh://git@example.org/a@v1"),
        ("https://example.org/a?ref=v1&private_token=hush", "https://example.org/a?ref=v1&private_token=***"),
    ],
)
def test_addresses_lose_their_secrets(address, shown):
    assert redact(address) == shown
