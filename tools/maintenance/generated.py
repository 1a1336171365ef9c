"""Every file that is generated from the tables and kept in git."""

from pathlib import Path

from maintenance import matrix, recipe_table, reference


def generated_files(root: Path) -> dict[Path, str]:
    return {
        root / recipe_table.PINS: recipe_table.pins_text(root),
        root / recipe_table.TABLE: recipe_table.table_text(root),
        root / matrix.MIGRATION: matrix.migration_text(),
        root / reference.PAGE: reference.reference_text(),
    }
