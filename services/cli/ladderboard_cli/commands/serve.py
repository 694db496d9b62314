"""ladderboard serve"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from ladderboard_cli import options


def serve(
    data: options.Data = Path(".data"),
    port: options.Port = 8000,
    host: options.Host = "127.0.0.1",
    workers: Annotated[int, Option(min=0, max=64, help="Each times on a core of its own.")] = 1,
) -> None:
    """Run the API, the dashboards and workers, on a private PostgreSQL and Redis, until stopped."""
    from ladderboard_cli.local_service import listen, running_service, until_signalled

    with (
        until_signalled(),
        listen(host, port) as listener,
        running_service(data, listener, workers) as service,
    ):
        print(f"Dashboard: {service.url}\nToken: in {service.token_file}")
        environment = shlex.quote(str(data.resolve() / "environment"))
        print(f"To submit, first run: . {environment}", flush=True)
        service.supervise()
