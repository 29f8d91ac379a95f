"""A device on the far side of a real pty, which counts what reaches it."""

import os
import re
import select
import threading
import tty


class Wire:
    """`answer(request)` gives the reply to each line, or None for silence."""

    def __init__(self, link, answer):
        self.link = link
        self.answer = answer
        self.received = []
        self.plug()

    def plug(self):
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        self.link.unlink(missing_ok=True)
        self.link.symlink_to(os.ttyname(self._slave))
        self._stop, self._stopping = os.pipe()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def unplug(self):
        if self._thread:
            os.write(self._stopping, b".")
            self._thread.join()
            self._thread = None
            self.link.unlink()
            for descriptor in (self._master, self._slave, self._stop, self._stopping):
                os.close(descriptor)

    def say(self, text):
        os.write(self._master, text if isinstance(text, bytes) else text.encode())

    def sent(self, start):
        return [request for request in self.received if request.startswith(start)]

    def _serve(self):
        pending = b""
        while self._stop not in select.select([self._master, self._stop], [], [])[0]:
            *requests, pending = re.split(rb"[\r\n]", pending + os.read(self._master, 4096))
            for request in filter(None, requests):
                self.received.append(request.decode())
                if (reply := self.answer(request.decode())) is not None:
                    self.say(reply)


class Controller(Wire):
    """The device of `site.CONTROLLER`. `replies` overrides its answer to a request."""

    def __init__(self, link):
        self.celsius = 80
        self.cure = None
        self.replies = {}
        super().__init__(link, self._answer)

    def _answer(self, request):
        if request == self.cure:
            self.celsius = 40
        if request in self.replies:
            reply = self.replies[request]
            return reply() if callable(reply) else reply
        return f"T={self.celsius}\r\n" if request == "TEMP?" else "OK\r\n"
