"""The built-in label models, offered through the hook that any plugin uses."""

from bootstrap.core.protocols import VoteModelFactory
from bootstrap.hooks import hookimpl
from bootstrap.models.label_model.default import LabelModel
from bootstrap.models.label_model.majority import MajorityVote

__all__ = ["LabelModel", "MajorityVote"]


@hookimpl
def label_models() -> dict[str, VoteModelFactory]:
    return {"default": LabelModel, "majority": MajorityVote}
