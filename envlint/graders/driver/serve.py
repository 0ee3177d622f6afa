"""Answer envlint's requests one at a time, in the main thread, where a grader can set an alarm."""

import json
import socket
from collections.abc import Callable

from .guards import cap_memory, refuse_connections, refuse_remote_services
from .job import Job, Json
from .scratch import Scratch


def serve(job: Job, scratch: Scratch, description: Json, answer: Callable[[Json], Json]) -> None:
    """The grader is loaded by now, and has downloaded whatever it needs."""
    channel = socket.socket(fileno=job.socket)

    def send(message: Json) -> None:
        channel.sendall(json.dumps(message, default=str).encode() + b"\n")

    scratch.drop_links()
    cap_memory(job)
    refused = refuse_connections(job)
    send(description)
    for line in channel.makefile("rb"):
        answered = answer(json.loads(line))
        refuse_remote_services(job, refused[:1])
        send(answered)
