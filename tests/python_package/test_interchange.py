"""Arrays among other libraries, and files among threads. The checks are in inside/."""

import pytest

FILES = ["check_numpy.py", "check_dlpack.py", "check_dtype.py", "check_records.py"]


@pytest.mark.parametrize("file", FILES)
def test_with_todays_numpy(file, todays_tools):
    todays_tools.check(file)


@pytest.mark.slow
@pytest.mark.parametrize("file", FILES)
def test_with_the_oldest_numpy(file, older_tools):
    older_tools.check(file)


@pytest.mark.slow
def test_an_array_as_a_dtype_with_numpy_2_3(prefix_with):
    prefix_with("python=3.13", pip=("pytest numpy==2.3.*",)).check("check_dtype.py")
