"""Real wheels and sdists, in memory. Each builder gives the file's name and its bytes."""

import base64
import hashlib
import io
import tarfile
import zipfile


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def zip_bytes(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 0 if name.endswith(".so") else 6)
    return buffer.getvalue()


def tar_bytes(files, compression="gz"):
    """A value may also be a `TarInfo`, for a link."""
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, content in files.items():
            if isinstance(content, tarfile.TarInfo):
                content.name = name
                archive.addfile(content)
            else:
                member = tarfile.TarInfo(name)
                member.size = len(_bytes(content))
                archive.addfile(member, io.BytesIO(_bytes(content)))
    return buffer.getvalue()


def metadata(name, version, requires=()):
    lines = ["Metadata-Version: 2.2", f"Name: {name}", f"Version: {version}"]
    return "\n".join(lines + [f"Requires-Dist: {each}" for each in requires]) + "\n"


def record(files):
    def row(name, data):
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        return f"{name},sha256={digest},{len(data)}\n"

    return "".join(row(name, _bytes(content)) for name, content in files.items())


def wheel(name, version, files, *, requires=(), tag="py3-none-any"):
    stem = f"{name.replace('-', '_')}-{version}"
    files = {**files, f"{stem}.dist-info/METADATA": metadata(name, version, requires)}
    files.setdefault(f"{stem}.dist-info/RECORD", record(files))
    return f"{stem}-{tag}.whl", zip_bytes(files)


def sdist(name, version, files, *, requires=(), suffix=".tar.gz"):
    files = {"PKG-INFO": metadata(name, version, requires), **files}
    files = {f"{name}-{version}/{path}": content for path, content in files.items()}
    return f"{name}-{version}{suffix}", zip_bytes(files) if suffix == ".zip" else tar_bytes(files, suffix[5:])
