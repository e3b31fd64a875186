import pytest

from bootstrap.core.candidate import Candidate
from bootstrap.core.classes import Classes
from bootstrap.runs.review.questions import question


@pytest.mark.parametrize(
    ("labels", "keys"),
    [(("0", "1"), "01"), (("5", "1", "other"), "512"), (("none", "some"), "01"), (("none", "0"), "10")],
)
def test_a_label_that_is_a_digit_is_its_own_key(labels, keys):
    asked = question(Classes("text", labels), [Candidate("a", "some text")])
    assert "".join(choice.key for choice in asked.choices) == keys
