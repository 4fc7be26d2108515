"""Where the shipped rules are."""

from pathlib import Path


def shipped_rules() -> Path:
    """Inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / "shipped_rules" if (package / "shipped_rules").is_dir() else package.parent / "rules"
