"""The learner for each kind of task."""

from bootstrap.models.kinds.relation import RelationLearner
from bootstrap.models.kinds.text import TextLearner

KINDS: dict[str, type[RelationLearner] | type[TextLearner]] = {
    "relation": RelationLearner,
    "text": TextLearner,
}
