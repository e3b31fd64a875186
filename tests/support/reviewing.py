"""A reviewer who knows the truth."""

from bootstrap.runs.review.queues import Queues
from bootstrap.runs.running import run_task
from bootstrap.runs.workspace import open_task


def queues_after_run(folder, db=None):
    workspace = open_task(folder, db)
    return Queues(workspace.store, run_task(workspace))


def answer(queues, queue, truth, count):
    """Answer the queue's next questions, and return their ids."""
    ids = [question.id for question in queues.standing(queue, count).questions]
    queues.answer(queue, {name: truth[name] for name in ids})
    return ids
