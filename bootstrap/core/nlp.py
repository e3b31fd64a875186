"""spaCy pipelines, loaded once in a process."""

from functools import cache
from typing import TYPE_CHECKING

from bootstrap.core.errors import InputError

if TYPE_CHECKING:
    from spacy.language import Language


def is_blank(pipeline: str) -> bool:
    return pipeline.startswith("blank:")


@cache
def load_pipeline(pipeline: str) -> "Language":
    import spacy

    try:
        return _with_fast_products(spacy.load(pipeline))
    except (OSError, ImportError) as error:
        advice = f"Install it with `python -m spacy download {pipeline}`, or use `blank:en`."
        if is_blank(pipeline):  # there is nothing to download: the code is wrong, or its tokenizer is absent
            advice = f"{error} Use a language's code, as in `blank:fr`, or `blank:xx` for any language."
        raise InputError(f"nlp.pipeline: spaCy cannot load {pipeline!r}. {advice}") from error


def _with_fast_products(nlp: "Language") -> "Language":
    """NumPy's matrix products take half the time of those that spaCy brings."""
    from thinc.api import Model, NumpyOps

    ops = NumpyOps(use_blis=False)
    for _, component in nlp.pipeline:
        if isinstance(model := getattr(component, "model", None), Model):
            for layer in model.walk():
                if type(layer.ops) is NumpyOps:
                    layer.ops = ops
    return nlp


@cache
def pipeline_version(pipeline: str) -> tuple[str, ...]:
    """All that a pipeline's output depends on, for cache keys. A blank one needs no import of spaCy."""
    from importlib.metadata import version

    trained = () if is_blank(pipeline) else (load_pipeline(pipeline).meta["version"],)
    return pipeline, version("spacy"), *trained
