"""Running python_package/tour.py, on Apache's wheel and on ours."""

from mxforge.support.paths import project_root
from support.apache import apache_python
from support.commands import run

TOUR = project_root() / "tests/python_package/tour.py"
EXTRAS = ("scipy", "py-opencv", "libopencv=*=headless*")


def unpatched(*arguments, python=None, env=None, **options):
    interpreter, variables = apache_python()
    variables |= {"OMP_NUM_THREADS": "1", **(env or {})}
    return run(python or interpreter, *arguments, env=variables, **options)


def assert_same_tour(prefix, expected, folder, *options):
    """Run the tour in `prefix` and compare it with `expected`. Return the warnings."""
    warnings = prefix.python(TOUR, "run", folder, *options).stderr
    assert prefix.python(TOUR, "compare", expected, folder).stdout.startswith("0 differences")
    assert prefix.python(TOUR, "open", expected).stdout.startswith("0 differences")
    return [line for line in warnings.splitlines() if "DeprecationWarning" in line]
