"""Bytes to text, for every file that is not Python source."""

import json


def encoding_of(data: bytes) -> str:
    return json.detect_encoding(data)


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), "replace")
