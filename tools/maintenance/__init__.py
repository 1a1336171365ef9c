"""The code behind the maintainers' scripts. No build uses it."""
