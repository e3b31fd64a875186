"""Offers the built-in label models through the hook that any plugin uses."""

from bootstrap.core.protocols import VoteModelFactory
from bootstrap.hooks import hookimpl
from bootstrap.models.label_model import LabelModel
from bootstrap.models.majority import MajorityVote


@hookimpl
def label_models() -> dict[str, VoteModelFactory]:
    return {"default": LabelModel, "majority": MajorityVote}
