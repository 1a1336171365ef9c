"""Names, literals and comments that stay what they are in C++, whatever text they came from."""

import math
import re
import struct
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterable

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue decltype default delete do double dynamic_cast else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
    nullptr operator or or_eq private protected public register reinterpret_cast requires return
    short signed sizeof static static_assert static_cast struct switch template this thread_local
    throw true try typedef typeid typename union unsigned using virtual void volatile wchar_t while
    xor xor_eq
"""
_USED_BY_WRAPPERS = """
    Builder Context Ints Into NDArray Operator Optional Result Shape Symbol int64_t into mx_float
    none symbol_name uint32_t uint64_t
"""
_RESERVED = frozenset((_KEYWORDS + _USED_BY_WRAPPERS).split())
_COMMENT_WIDTH = 97


def identifier(name: str) -> str:
    return f"{name}_" if name in _RESERVED else name


def string_literal(text: str) -> str:
    # Octal escapes end by themselves, as hexadecimal ones do not. '?' could begin a trigraph.
    escaped = re.sub(
        rb'[^ -~]|["\\?]', lambda match: b"\\%03o" % match[0][0], text.encode(errors="replace")
    )
    return f'"{escaped.decode()}"'


def integer_literal(text: str, bits: int, *, signed: bool) -> str:
    limit = 2 ** (bits - signed)
    lowest = -limit if signed else 0
    if not re.fullmatch(r"-?[0-9]{1,20}", text) or not lowest <= (value := int(text)) < limit:
        raise ValueError(f"its default {text!r:.80} is not an integer from {lowest} to {limit - 1}")
    if value == -limit:  # C++ negates a positive literal, and this one would overflow.
        return f"({value + 1} - 1)"
    return f"{value}U" if value >= 2**63 else str(value)


def real_literal(text: str, *, single: bool) -> str:
    """Return the shortest literal with the value of `text`: 0.899999976 becomes 0.9f."""
    try:
        value = _nearest_float32(float(text)) if single else float(text)
    except (ValueError, OverflowError):
        raise ValueError(f"its default {text!r:.80} is not a number in range") from None
    if not math.isfinite(value):
        name = "quiet_NaN" if math.isnan(value) else "infinity"
        sign = "-" if value < 0 else ""
        return f"{sign}std::numeric_limits<{'float' if single else 'double'}>::{name}()"
    if not single:
        return repr(value)
    roundings = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return f"{next(r for r in roundings if _is_same_float32(r, value))!r}f"


def _nearest_float32(value: float) -> float:
    return float(struct.unpack("<f", struct.pack("<f", value))[0])


def _is_same_float32(candidate: float, value: float) -> bool:
    try:
        return _nearest_float32(candidate) == value
    except OverflowError:
        return False


def doc_comment(description: str, parameters: Iterable[tuple[str, str]], returns: str) -> str:
    """Return a Doxygen comment. Descriptions are reStructuredText, so the details go verbatim."""
    summary, _, details = "\n".join(_plain_lines(description)).partition("\n\n")
    lines = _paragraph("\\brief", summary) if summary else []
    if details := details.strip("\n"):
        details = re.sub(r"([\\@])(endverbatim)", r"\1 \2", re.sub(r"\n{3,}", "\n\n", details))
        lines += ["", "\\verbatim", *details.split("\n"), "\\endverbatim", ""]
    for name, text in parameters:
        lines += _paragraph(f"\\param {name}", " ".join(_plain_lines(text)) or f"The {name}.")
    lines += _paragraph("\\return", returns)
    return "\n".join(["/*!", *(f" * {defused(line)}".rstrip() for line in lines), " */"])


def _plain_lines(text: str) -> list[str]:
    # ASCII reads the same in every compiler's code page.
    lines = unicodedata.normalize("NFKC", text).expandtabs(4).splitlines()
    return [re.sub(r"[^ -~]", lambda c: f"[U+{ord(c[0]):04X}]", line.rstrip()) for line in lines]


def _paragraph(command: str, text: str) -> list[str]:
    escaped = re.sub(r"[\\@]", r"\\\g<0>", " ".join(text.split()))
    if any(count % 2 for count in Counter(re.findall("`+", escaped)).values()):
        escaped = escaped.replace("`", "'")  # Doxygen would look past the comment for its mate.
    return textwrap.wrap(
        f"{command} {escaped}",
        _COMMENT_WIDTH,
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def defused(line: str) -> str:
    """Break up `*/`, `/*` and the trigraph `??/`."""
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?\?)(?=/)", " ", line)
