"""Why the driver stops: a refusal of its own, or an exception and the one that first caused it."""


class Refusal(SystemExit):
    """Raised from within a rollout, where any other exit is the environment's own."""


def root_cause(error: BaseException) -> BaseException:
    chain = [error]
    while (cause := chain[-1].__cause__) and cause not in chain:
        chain.append(cause)
    return chain[-1]


def describe_error(error: BaseException) -> str:
    """The root cause matters because verifiers calls a missing dependency a missing environment."""
    text = f"{type(error).__name__}: {error}"
    root = root_cause(error)
    return text if str(root) in text else f"{text} (caused by {describe_error(root)})"
