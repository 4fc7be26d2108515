"""The `pinned` fixture and the `--pincheck` option."""

from __future__ import annotations

import pytest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from pincheck.testing.pinned import Pinned, StandIns


def pytest_addoption(parser: pytest.Parser) -> None:
    about = "also check the project's calls against its pins, as one test for each package"
    parser.getgroup("pincheck").addoption("--pincheck", action="store_true", help=about)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> None:
    if session.config.getoption("pincheck"):
        from pincheck.testing.items import Gate

        items += session.genitems(Gate.from_parent(session, name="pincheck", nodeid="pincheck"))


@pytest.fixture(scope="session")
def _pincheck_stand_ins(pytestconfig: pytest.Config) -> StandIns:
    from pincheck.testing.pinned import StandIns

    return StandIns(pytestconfig.rootpath)


@pytest.fixture
def pinned(_pincheck_stand_ins: StandIns) -> Iterator[Pinned]:
    """`pinned.fake("package.module")` gives a stand-in that has the signatures of the pinned revision."""
    from pincheck.testing.pinned import Pinned

    with Pinned(_pincheck_stand_ins) as fixture:
        yield fixture
