"""Says where in an author's own code an exception came from."""

import sysconfig
import traceback
from pathlib import Path

_OURS = (str(Path(__file__).parent.parent / "_")[:-1], "<frozen ", "<string>")
_LIBRARIES = tuple({sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")})


def describe(error: BaseException) -> str:
    """The exception, then the file, line number and source of the author's last line."""
    summary = f"{type(error).__name__}: {error}"
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(_OURS)]
    frames = [f for f in frames if not {"pluggy", "importlib"} & set(Path(f.filename).parts)]
    if not frames or isinstance(error, SyntaxError):
        return summary
    # An installed plugin lives among the libraries: there, the file that we called is the author's.
    own = [f for f in frames if not f.filename.startswith(_LIBRARIES)]
    frame = (own or [f for f in frames if f.filename == frames[0].filename])[-1]
    return f"{summary}\n  {frame.filename}, line {frame.lineno}: {frame.line}"
