#!/usr/bin/python3
"""Stands a shell command behind a pseudo-terminal, as a board stands behind a serial port.

usage: terminal.py run|hang BOARD-COMMAND READER...
Runs the reader with the terminal's path as its last argument, and exits with its status.
With "hang", the board is frozen once its first case has started.
"""

import os
import signal
import subprocess
import sys
import threading
import tty


def relay(board: "subprocess.Popen[bytes]", terminal: int, hang: bool) -> None:
    assert board.stdout
    for line in board.stdout:
        os.write(terminal, line)
        if hang and b"# case " in line:
            os.killpg(board.pid, signal.SIGSTOP)
            return


def main() -> int:
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    with subprocess.Popen(
        ["bash", "-c", sys.argv[2]],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as board:
        arguments = (board, ours, sys.argv[1] == "hang")
        threading.Thread(target=relay, args=arguments, daemon=True).start()
        try:
            return subprocess.run([*sys.argv[3:], os.ttyname(theirs)], check=False).returncode
        finally:
            os.killpg(board.pid, signal.SIGKILL)


if __name__ == "__main__":
    sys.exit(main())
