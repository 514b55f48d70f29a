"""The base class of the exceptions that the engine uses for control flow."""


class ControlFlowSignal(Exception):
    """Asks a caller to retry a computation differently, such as under each sign of an expression.

    If no caller handles the signal, the public call raises a `ModelError` with `message`.
    """

    message: str
