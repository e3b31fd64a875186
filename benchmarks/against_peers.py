"""The `bootstrap` command beside its peers, on the task folders as they are. Needs Snorkel and scikit-learn.

python benchmarks/against_peers.py [ours] [peers]
"""

import json
import subprocess
import sys
from collections import defaultdict

from cases import SHARED, load
from score_tasks import rounded, run_task, summarise

FOLDERS = sorted(path.parent for path in SHARED.glob("data/*/*/task.toml"))


def ours():
    for folder in FOLDERS:
        for name, with_gold in ("bootstrap", False), ("bootstrap+gold", True):
            yield name, folder, run_task(folder, with_gold, [])


def peers():
    # They take one relation at a time.
    folders = {f.name: f for f in FOLDERS if f.name != "nine-relations"}
    for options in [], ["--encoder"]:
        words = [sys.executable, SHARED / "tools" / "peers.py", *options, *folders.values()]
        for line in subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout.splitlines():
            figures = json.loads(line)
            yield " ".join([figures.pop("peer"), *options]), folders[figures.pop("task")], figures


def main():
    groups = defaultdict(list)
    for side in ours, peers:
        for name, folder, figures in side() if side.__name__ in sys.argv or len(sys.argv) == 1 else ():
            print(name, folder.name, json.dumps(rounded(figures)), file=sys.stderr)
            settings = load(folder.name).settings
            several = settings["kind"] == "relation" and len(settings["labels"]) > 1
            groups[folder.name if several else f"{folder.parent.name} {settings['kind']}", name].append(
                figures
            )
    for (group, name), results in sorted(groups.items()):
        print(f"{group:22}{name:24}", json.dumps(rounded(summarise(results))))


if __name__ == "__main__":
    main()
