"""A game in a real window on a real X server, which a test works from outside."""

import contextlib
import json
import subprocess
import sys
import time

from processes import environment

# A script ends with this. It answers each line of its input, an expression, after a few frames.
ANSWERING = """
import json, sys, time
for line in sys.stdin:
    for _ in range(3):
        time.sleep(0.03)
        app.step()
    print(json.dumps(eval(line), default=str), flush=True)
    log.clear()
"""


class Puppet:
    def __init__(self, process, display):
        self.process, self.display = process, display
        self.ask("0")
        self.window = self.xdotool("search --name puppet").split()[0]
        self.xdotool(f"windowmove {self.window} 0 0 windowfocus --sync {self.window}")

    def run(self, *command):
        return subprocess.check_output(command, env=environment(**self.display), text=True, timeout=60)

    def xdotool(self, command):
        return self.run("xdotool", *command.split())

    def ask(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def do(self, statement):
        self.ask(f"exec({statement!r})")
        self.ask("0")

    def until(self, expression, expected):
        """A window manager answers in its own time."""
        deadline = time.monotonic() + 20
        while (value := self.ask(expression)) != expected:
            assert time.monotonic() < deadline, f"{expression} is {value}, and not {expected}"


@contextlib.contextmanager
def puppet_of(script, display):
    """The script makes `app`, whose title is "puppet", and a list `log`."""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", script + ANSWERING]
    with subprocess.Popen(command, env=environment(**display), **options) as process:
        yield Puppet(process, display)
