"""Every file that is generated from the tables and kept in git."""

from pathlib import Path

from maintenance import matrix, reference


def generated_files(root: Path) -> dict[Path, str]:
    return {
        root / matrix.MIGRATION: matrix.migration_text(),
        root / reference.PAGE: reference.reference_text(),
    }
