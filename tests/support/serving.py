"""A real server on loopback, in a thread of the test's own process."""

from contextlib import contextmanager
from threading import Thread

import httpx
from support.cli import wait_until

from bootstrap.service.access import Access
from bootstrap.service.app import create_app
from bootstrap.service.server import listen, make_server
from bootstrap.service.tasks import open_tasks

TOKEN = "a-token-for-the-tests"
MARKUP = "<script>document.title='hit'</script><img src=x>"


@contextmanager
def serving(*folders, token=None, names=(), db=None):
    """Gives a client of the server."""
    app = create_app(open_tasks(list(map(str, folders)), db), Access("127.0.0.1", token, names))
    server = make_server(app)
    with listen("127.0.0.1", 0) as socket:
        url = f"http://127.0.0.1:{socket.getsockname()[1]}"
        thread = Thread(target=server.run, args=([socket],), daemon=True)
        thread.start()
        try:
            wait_until(lambda: server.started)
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def ended(client, task, run):
    """Wait for a run to end, and return it."""

    def record():
        found = client.get(f"/tasks/{task}/runs/{run}").json()
        return found if found.get("state") not in (None, "running") else None

    return wait_until(record)
