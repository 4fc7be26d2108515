from ._core import put, wait

__all__ = ["put", "wait"]
