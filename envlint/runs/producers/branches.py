"""A v1 trace is a tree of messages. Find the one conversation in it that the reward read."""

from collections.abc import Sequence
from itertools import takewhile

from envlint.record import Record
from envlint.runs import chats, values
from envlint.runs.records import Message
from envlint.runs.values import Json


class Branch(Record):
    prompt: list[Message]
    messages: list[Message]
    nodes: Sequence[int]


def main_branch(nodes: list[Json], root_reply: object, authored: list[Message]) -> Branch:
    """Sub-agents and side calls make other branches, stored before or after the main one."""
    if not nodes:  # No call succeeded, so only the task itself holds the prompt.
        return Branch(authored, [], ())
    chat = [chats.message(node.get("message")) for node in nodes]
    sampled = {i for i, node in enumerate(nodes) if values.flag(node.get("sampled"))}
    parents = _parents(nodes)
    leaves = sorted(set(range(len(nodes))).difference(parents))

    def path_to(node: int | None) -> list[int]:
        path = []
        while node is not None:
            path.append(node)
            node = parents[node]
        return path[::-1]

    path = path_to(leaves[-1])
    replies = [i for i in sorted(sampled) if chat[i].text.strip() == str(root_reply).strip()]
    if root_reply and len(leaves) > 1 and replies:
        # A sub-agent may say the very same words, but it was not asked the task.
        paths = [path_to(reply) for reply in replies[-2:]]
        asked = [each for each in paths if _task_in(each, chat, authored) is not None]
        path = (asked or paths)[-1]

    prompt = list(takewhile(lambda i: i not in sampled, path))
    if len(leaves) > 1 and (task := _task_in(path, chat, authored)) is not None:
        # A harness that rewrites its history repeats earlier turns as if they were prompt.
        prompt = list(takewhile(lambda i: i <= task or chat[i].role != "assistant", prompt))
    return Branch([chat[i] for i in prompt], [chat[i] for i in path[len(prompt) :]], path)


def _parents(nodes: list[Json]) -> list[int | None]:
    """Only an earlier node can be a parent, so no path loops. With no links, it is one chain."""
    if not any("parent" in node for node in nodes):
        return [None, *range(len(nodes) - 1)]
    links = (values.task_id(node.get("parent")) for node in nodes)
    return [
        link if isinstance(link, int) and 0 <= link < i else None for i, link in enumerate(links)
    ]


def _task_in(path: list[int], chat: list[Message], authored: list[Message]) -> int | None:
    """The node that puts the task to the model."""
    question = authored[-1].text if authored else ""
    asking = (i for i in path if question and chat[i].role == "user" and question in chat[i].text)
    return next(asking, None)
