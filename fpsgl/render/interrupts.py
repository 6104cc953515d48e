"""Holding back Ctrl-C over steps that cannot be left half done."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def signals_deferred() -> Iterator[None]:
    """Python's signal handlers run when the block ends.

    moderngl calls back into Python while it makes a program or a context, and crashes if that raises.
    A signal mask would not do: another thread would take the signal, and its handler would still run on this one.
    """
    caught: list[int] = []

    def deliver() -> None:
        for number in caught:
            handlers[number](number, None)

    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = signal.valid_signals() if on_main_thread else ()
    handlers = {int(number): handler for number in numbers if callable(handler := signal.getsignal(number))}
    with ExitStack() as stack:
        stack.callback(deliver)
        for number, handler in handlers.items():
            stack.callback(signal.signal, number, handler)
            signal.signal(number, lambda number, _: caught.append(number))
        yield
