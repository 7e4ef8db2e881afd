import re

import pytest
from docs.manual import PAGES, REPOSITORY, prose, spans

PACKAGE = REPOSITORY / "device/handspell"


def links(page):
    """Each target's file and anchor."""
    targets = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', prose(page))
    here = REPOSITORY / page
    return [((here.parent / path).resolve() if path else here, anchor) for path, anchor in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_every_link_leads_somewhere(page):
    assert links(page)
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path), f"{path.name} has no #{anchor}"


@pytest.mark.parametrize("page", PAGES)
def test_every_source_file_that_is_named_exists(page):
    named = [span for span in spans(prose(page)) if re.fullmatch(r"[\w/]+\.py|(tests|device|models)/[\w/]+/", span)]
    roots = REPOSITORY, PACKAGE, REPOSITORY / "models/recipes"
    assert [name for name in named if not any((root / name).exists() for root in roots)] == []


def test_every_page_that_the_product_names_exists():
    sources = [REPOSITORY / "install.sh", *REPOSITORY.glob("systemd/*")]
    sources += [path for path in REPOSITORY.glob("firmware_config/**/*") if path.is_file()]
    sources += [path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".html", ".js", ".toml")]
    named = {page for path in sources for page in re.findall(r"docs/[\w-]+\.md", path.read_text(encoding="utf-8"))}
    assert named
    assert named <= set(PAGES)


def test_the_readme_leads_to_every_page_and_every_picture_is_shown():
    assert {REPOSITORY / page for page in PAGES[1:]} <= {path for path, _ in links("README.md")}
    assert set(REPOSITORY.glob("docs/images/*")) <= {path for page in PAGES for path, _ in links(page)}


def test_no_picture_is_heavy():
    assert [path.name for path in REPOSITORY.glob("docs/images/*") if path.stat().st_size > 500_000] == []
