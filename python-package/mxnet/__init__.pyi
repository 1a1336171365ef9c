# For the type checker, and not staged: Apache's part of the package has no annotations.
from typing import Any

def __getattr__(name: str) -> Any: ...
