"""These tests share one Hub on SQLite. What depends on the database is in scenario 12."""

from contextlib import ExitStack

import pytest
from hub_browsing import Visitor, chromium
from hub_console import reviewed
from hub_knowledge import add_files
from hub_serving import Member, Served

from circle_hub_demo.play import BUILD, PRODUCT, SAMPLES


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """With the demo's build, and a later one whose timeout goes up to 7200."""
    with Served(tmp_path_factory.mktemp("console") / "data") as hub:
        tree = (SAMPLES / f"command_tree-{BUILD}.xml").read_text()
        files = {"tree.xml": tree, "cli_cn.md": (SAMPLES / "cli_cn.md").read_text()}
        add_files(hub.knowledge, PRODUCT, BUILD, files)
        later = {"tree.xml": tree.replace("3600", "7200")}
        add_files(hub.knowledge, PRODUCT, BUILD.replace("179", "180"), later)
        yield hub


@pytest.fixture(scope="session")
def shared_review(site):
    """An author, and a verified review of theirs that no test changes."""
    with ExitStack() as stack:
        author = Member(site, stack)
        review = reviewed(author)
    return author, review


@pytest.fixture
def tester(site, member_of):
    return member_of(site)


@pytest.fixture
def admin(site, member_of):
    return member_of(site, admin=True)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: Playwright keeps an event loop running in this thread."""
    with chromium() as launched:
        yield launched


@pytest.fixture(params=["zh", "en"])
def language(request):
    return request.param


@pytest.fixture
def visit(browser, site):
    """Makes visitors. No page of theirs may have a script error or reach another origin."""
    made = []

    def visitor(language="en", url=None, **options):
        made.append(Visitor(browser, url or site.url, language, **options))
        return made[-1]

    yield visitor
    for each in made:
        each.context.close()
    assert [fault for each in made for fault in each.faults] == []
