"""The options of imread and imdecode."""

from typing import Any


def decoder_options(options: dict[str, Any]) -> dict[str, Any]:
    """Leave out `upright=False`, which a libmxnet without our mends would refuse."""
    return {name: value for name, value in options.items() if name != "upright" or value}
