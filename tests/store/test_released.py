"""What a released version stored opens, whole, in every later one. Never edit the files in released/."""

import gzip
import json

import pytest
from support.released import FOLDER, contents

import bootstrap


@pytest.mark.parametrize("release", sorted(path.stem for path in FOLDER.glob("*.json")))
def test_a_released_store_gives_its_runs_labels_and_predictions(release, tmp_path):
    db = tmp_path / "store.db"
    db.write_bytes(gzip.decompress((FOLDER / f"{release}.db.gz").read_bytes()))
    runs = json.loads((FOLDER / f"{release}.json").read_text())
    assert len(runs) >= 2
    for run_id, expected in runs.items():
        found, run = contents(db, int(run_id)), bootstrap.open_run(run=int(run_id), db=db)
        # An 8-bit encoder's output differs a little from one kind of processor to another.
        tolerance = 1e-6 if run.task.features.encoder == "none" else 0.05
        predictions = [[*row[:2], pytest.approx(row[2], abs=tolerance)] for row in expected["predictions"]]
        assert found == expected | {"predictions": predictions}
        assert expected["task"] in str(run.report())
