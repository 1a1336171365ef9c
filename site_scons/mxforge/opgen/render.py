"""Filling the templates."""

from collections.abc import Iterable
from pathlib import Path

import jinja2

from mxforge.loader import dotted_version
from mxforge.opgen.cpp_text import defused, doc_comment
from mxforge.opgen.ndarray_api import ndarray_wrappers, returns_list
from mxforge.opgen.registry import Registry
from mxforge.opgen.symbol_api import (
    NOT_TEMPLATES,
    WITHOUT_OUTPUTS,
    earlier_form,
    is_public,
    symbol_wrappers,
)
from mxforge.opgen.wrapper import Wrapper

_LINE_WIDTH = 100


def render_symbol_header(registry: Registry) -> str:
    """Return the text of op.h."""
    return _render(
        "op.h.jinja",
        registry,
        wrappers=symbol_wrappers(registry),
        without_outputs=WITHOUT_OUTPUTS,
        not_templates=NOT_TEMPLATES,
        earlier_form=earlier_form,
    )


def render_ndarray_header(registry: Registry) -> str:
    """Return the text of op_nd.h, which includes the op.h of the same registry."""
    wrappers = ndarray_wrappers(registry)
    return _render("op_nd.h.jinja", registry, wrappers=wrappers, returns_list=returns_list)


def _render(template: str, registry: Registry, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        documentation=_documentation, listed=_listed, is_public=is_public, defused=defused
    )
    version = dotted_version(registry.library_version)
    return environment.get_template(template).render(version=version, **values)


def _documentation(wrapper: Wrapper, returns: str, **first_parameters: str) -> str:
    parameters = [(parameter.name, parameter.description) for parameter in wrapper.parameters]
    description = wrapper.operator.description or f"The operator {wrapper.operator.name}."
    return doc_comment(description, [*first_parameters.items(), *parameters], returns)


def _listed(opening: str, items: Iterable[str], closing: str) -> str:
    """Put the items on one line if they fit, and otherwise each on its own."""
    items = list(items)
    line = opening + ", ".join(items) + closing
    if len(line) <= _LINE_WIDTH:
        return line
    indent = "\n" + " " * (len(opening) - len(opening.lstrip()) + 4)
    return opening + indent + f",{indent}".join(items) + closing
