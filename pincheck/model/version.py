"""Which release of pincheck this is."""


def version() -> str:
    from importlib import metadata

    return metadata.version("pincheck")
