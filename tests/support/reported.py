"""A stored run whose texts, labels and function names all look like markup."""

import json

from support.cli import invoke
from support.tasks import text_rows, write_task

SCRIPT, RED, FUNCTION, SOURCE = (
    "<script>x=1</script>",
    "[red]$\\oops$",
    "<b>[blue]f|*g*",
    "<img src=x>\x1b[2J",
)


def as_json(*arguments, status=0):
    return json.loads(invoke(*arguments, "--json", status=status).stdout)


def marked_up_task(folder):
    rows, truth = text_rows()
    gold = {name: SCRIPT if label == "ham" else RED for name, label in truth.items()}
    for row in rows[::3]:
        row |= {"votes": {FUNCTION: gold[row["id"]]}, "source": SOURCE}
    settings = {"name": "marked", "kind": "text", "labels": [SCRIPT, RED], "report": {"slices": ["source"]}}
    invoke("run", write_task(folder, settings, rows, gold=dict(list(gold.items())[:100])))
    return folder
