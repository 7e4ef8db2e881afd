"""What can be read from the files. scripts/check-image runs the layer, and checks the schemas."""

import re
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]


def test_the_build_guides_main_path_has_no_command():
    guide = (REPOSITORY / "docs/setup.md").read_text(encoding="utf-8")
    main_path = guide[: guide.index("## Other ways to install")]
    assert "## 5. Plug it in" in main_path
    assert [span for span in re.findall(r"`+([^`]+)`+", main_path) if re.search(r"\s|^handspell$|\.sh", span)] == []


def test_no_file_that_makes_a_box_holds_a_password_or_a_private_key():
    files = [path for path in (REPOSITORY / "firmware_config").rglob("*") if path.is_file()]
    secret = re.compile(r'^\s*-? *\w*(pass(wd|word|hash)?|psk|_keys) *[:=] *(?!"")\S|PRIVATE KEY', re.MULTILINE)
    assert secret.search("  user1pass: raspberry") and len(files) > 8
    assert [path.name for path in files if secret.search(path.read_text(encoding="utf-8"))] == []
