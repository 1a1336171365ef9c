"""From options to MXNet's macros and the features that it reports, by recipe/options.yaml."""

from mxforge.config import BuildConfig
from mxforge.config.options import Effect, options

# DMLC_CORE_USE_CMAKE is absent: it asks for a generated header.
_EVERY_FILE = {
    "DMLC_USE_CXX11": "1",
    "DMLC_MODERN_THREAD_LOCAL": "0",
    "DMLC_LOG_STACK_TRACE_SIZE": "0",
    "DMLC_LOG_FATAL_THROW": "1",
}
_MXNETS_FILES = {
    "MSHADOW_IN_CXX11": "1",
    "MXNET_USE_LIBJPEG_TURBO": "0",
    # It would turn the SIGSEGV of any program that links libmxnet into exit(255).
    "MXNET_USE_SIGNAL_HANDLER": "0",
}
DMLC_OWN = {
    **dict.fromkeys(("DMLC_USE_HDFS", "DMLC_USE_S3", "DMLC_USE_AZURE"), "0"),
    **{"_XOPEN_SOURCE": "700", "_POSIX_SOURCE": "1", "_POSIX_C_SOURCE": "200809L"},
}
"""For dmlc-core's sources alone."""


def common_definitions(config: BuildConfig) -> dict[str, str]:
    """For nnvm and dmlc-core, which read none of MXNet's switches."""
    return {**_EVERY_FILE, **{name: str(n) for name, n in _effects(config)["debug"].macros.items()}}


def mxnet_definitions(config: BuildConfig) -> dict[str, str]:
    """For MXNet's own sources, C++ and CUDA alike."""
    chosen = {name: str(n) for each in _effects(config).values() for name, n in each.macros.items()}
    if config.use_cuda:
        chosen |= {name: str(n) for name, n in config.toolkit.macros.items()}
    return {**_EVERY_FILE, **_MXNETS_FILES, **chosen}


def header_definitions(config: BuildConfig) -> dict[str, str]:
    """For other programs that include MXNet's headers, whatever their own compiler flags."""
    definitions = {**mxnet_definitions(config), "MSHADOW_USE_F16C": "0"}
    definitions.pop("NDEBUG", None)
    return definitions


def expected_features(config: BuildConfig) -> dict[str, bool]:
    """What MXLibInfoFeatures must say."""
    chosen = {effect.feature for effect in _effects(config).values()}
    chosen -= set(config.release.unreported)
    known = [effect.feature for row in options().values() for effect in row.effects.values()]
    return {name: name in chosen for name in known if name}


def _effects(config: BuildConfig) -> dict[str, Effect]:
    values = {**config.values, **config.release.built_with}
    return {name: option.effect_of(values[name]) for name, option in options().items()}
