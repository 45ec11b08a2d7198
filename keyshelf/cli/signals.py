import signal


def interrupt_on_signals() -> None:
    """A service manager's stop acts as Ctrl-C. So does SIGINT, which a shell's background jobs ignore."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
