"""A program that sends one message through Apprise, so that the daemon never loads that.

It reads `url`, and optionally `message`, as JSON on standard input. With no message it only checks
the URL. If it fails, it prints why. It imports nothing of edged's, so that it starts quickly.
"""

import json
import logging
import sys

BAD_URL = 3


def main() -> int:
    import apprise

    request = json.load(sys.stdin)
    logger = logging.getLogger("apprise")
    logger.addHandler(logging.StreamHandler(sys.stdout))
    logger.setLevel(logging.WARNING)
    sender = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False, app_id="edged"))
    # `add` would split the text at commas, into several services that could fail apart.
    if (service := sender.instantiate(request["url"], sender.asset)) is None:
        return BAD_URL
    sender.add(service)
    if not (message := request.get("message")):
        return 0
    sent = sender.notify(
        title=message["title"],
        body=message["body"],
        notify_type=message["kind"],
        body_format=apprise.NotifyFormat.TEXT,
    )
    return 0 if sent else 1


if __name__ == "__main__":
    sys.exit(main())
