"""Lists what the installed mxnet's source uses and this Python or NumPy lacks or deprecates.

It reads every file, so it reaches code that no test runs. Usage: python audit.py
"""

import ast
import importlib
import importlib.util
import sys
import types
import warnings
from pathlib import Path

# Standard or bundled modules that this Python may lack, and so may not list as its own.
RETIRED = {"distutils", "imp", "pkg_resources", "setuptools", "cgi", "imghdr", "pipes", "asyncore"}
CHECKED = {"numpy", *sys.stdlib_module_names, *RETIRED}
WINDOWS_ONLY = (
    "ctypes.windll",
    "ctypes.FormatError",
    "ctypes.GetLastError",
    "os.add_dll_directory",
)


def dotted_name(node):
    if isinstance(node, ast.Attribute):
        return f"{dotted_name(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else "?"


def imports(tree):
    """Yield the line, the local name, what it is bound to, and what is imported."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                yield (
                    node.lineno,
                    alias.asname or top,
                    alias.name if alias.asname else top,
                    alias.name,
                )
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            for alias in node.names:
                name = f"{node.module}.{alias.name}"
                yield node.lineno, alias.asname or alias.name, name, name


def guarded_lines(tree):
    """Return the lines that expect a name to be missing: under hasattr or `except ImportError`."""
    lines = set()
    for node in ast.walk(tree):
        guards = []
        if isinstance(node, ast.Try):
            guards = [handler.type for handler in node.handlers if handler.type]
        elif isinstance(node, (ast.If, ast.IfExp)):
            guards = [node.test]
        names = {dotted_name(part) for guard in guards for part in ast.walk(guard)}
        if names & {"ImportError", "hasattr"}:
            lines.update(range(node.lineno, node.end_lineno + 1))
    return lines


def fault_of(name):
    top, *attributes = name.split(".")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            found = importlib.import_module(top)
            for attribute in attributes:
                if not isinstance(found, types.ModuleType):
                    break
                if not hasattr(found, attribute):
                    importlib.import_module(f"{found.__name__}.{attribute}")
                found = getattr(found, attribute)
    except ImportError:
        return "is missing"
    except Warning:
        return "is deprecated"
    return None


def findings(path):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        tree = ast.parse(path.read_bytes())
        compile(tree, path, "exec")
    yield from ((warning.lineno, str(warning.message)) for warning in caught)

    bound, uses = {}, set()
    for line, local, target, imported in imports(tree):
        if imported.partition(".")[0] in CHECKED:
            bound[local] = target
            uses.add((line, imported))
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            local, _, rest = dotted_name(node).partition(".")
            if local in bound:
                uses.add((node.lineno, f"{bound[local]}.{rest}"))
    guarded = guarded_lines(tree)
    for line, name in sorted(uses):
        if line not in guarded and not name.startswith(WINDOWS_ONLY) and (fault := fault_of(name)):
            yield line, f"{name} {fault}"


def main():
    package = Path(importlib.util.find_spec("mxnet").origin).parent
    report = [
        f"{path.relative_to(package).as_posix()}:{line}: {text}"
        for path in sorted(package.rglob("*.py"))
        for line, text in findings(path)
    ]
    print(*report, f"{len(report)} findings in {package}", sep="\n")
    return bool(report)


if __name__ == "__main__":
    sys.exit(main())
