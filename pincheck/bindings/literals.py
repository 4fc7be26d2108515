"""Constants of C, C++ and Rust, spelled as Python literals."""

import ast
import re
import warnings

_WORDS = {
    **dict.fromkeys(("true", "Py_True"), "True"),
    **dict.fromkeys(("false", "Py_False"), "False"),
    **dict.fromkeys(("nullptr", "NULL", "None", "Py_None", "std::nullopt", "nullopt"), "None"),
}
_INTEGER = re.compile(r"([-+]?)(0[xX][0-9a-fA-F]{1,40}|0[bo][0-7]{1,130}|\d{1,40})(?:[uUlLzZ]*|[iu](?:\d+|size))")
_FLOAT = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?:[fFlL]|f32|f64)?")
_QUOTED = re.compile(r'(?:u8|[uUL])?("(?:[^"\\]|\\.)*"' + r"|'(?:[^'\\]|\\.)+')", re.S)


def string_value(text: str) -> str | None:
    quoted = _QUOTED.fullmatch(text)
    if not quoted:
        return None
    if "\\" not in text:
        return quoted[1][1:-1]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return str(ast.literal_eval(quoted[1])).encode("utf-8", "replace").decode()
    except (SyntaxError, ValueError):
        return None


def python_literal(text: str, leading_zero_is_octal: bool = True) -> str | None:
    text = text.strip()
    if text in _WORDS:
        return _WORDS[text]
    if (string := string_value(text)) is not None:
        return repr(string)
    number = re.sub(r"(?<=\w)['_]|(?<=^[-+]) +", "", text)
    if integer := _INTEGER.fullmatch(number):
        digits = integer[2]
        base = 0 if not digits.isdigit() else 8 if leading_zero_is_octal and digits[0] == "0" else 10
        try:
            return str(int(integer[1] + digits, base))
        except ValueError:
            return None
    real = _FLOAT.fullmatch(number)
    return repr(float(real[1])) if real else None
