"""How long a line takes from the caller's socket to the board's page in Chromium.

`python -m tests.benchmarks.board [--calls N] [--seconds N] [--redis]`. Every caller streams audio
and says a line every five seconds, which a fake provider answers.
"""

import argparse
import multiprocessing
import time
from contextlib import ExitStack, contextmanager

import numpy as np
from playwright.sync_api import expect, sync_playwright

from tests.fakes.realtime import FakeProvider
from tests.support.caller import FRAME_BYTES, Caller
from tests.support.programs import Redis, find
from tests.support.scratch import demo_installation

FRAME_S, FRAMES_A_LINE = 0.02, 250
# Notes when each numbered line first shows: a reply may replace it in its row at once.
WATCH = """() => {
    window.shownAt = {};
    new MutationObserver((changes) => {
        const added = changes.flatMap((change) => [...change.addedNodes]);
        const text = added.map((node) => node.textContent).join();
        for (const [, number] of text.matchAll(/Line (\\d+)/g)) shownAt[number] ??= Date.now();
    }).observe(document.querySelector(".board"), { childList: true, subtree: true });
}"""


def provide(pipe):
    with FakeProvider("xai") as fake:
        pipe.send(fake.environ)
        pipe.recv()


@contextmanager
def provider():
    """In a process of its own, where its threads cannot hold up the callers."""
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=provide, args=[theirs], daemon=True).start()
    yield ours.recv()
    ours.send("stop")


def talk(callers, seconds):
    """Gives the time at which each line was sent, in ms."""
    sent_at, began = [], time.monotonic()
    for frame in range(round(seconds / FRAME_S)):
        time.sleep(max(0, began + frame * FRAME_S - time.monotonic()))
        for index, caller in enumerate(callers):
            caller.socket.send(bytes(FRAME_BYTES))
            if frame % FRAMES_A_LINE == index * FRAMES_A_LINE // len(callers):
                sent_at.append(1000 * time.time())
                caller.type(f"Line {len(sent_at) - 1} about my order")
    return sent_at


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--redis", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        variables = stack.enter_context(provider())
        variables |= {"VOICEAPP_MAX_CALLS": str(options.calls)}
        variables |= {"REDIS_URL": stack.enter_context(Redis()).url} if options.redis else {}
        installation = stack.enter_context(demo_installation(**variables))
        from tests.support.desk import colleague, sign_in

        operator, url = colleague(), stack.enter_context(installation.server()).url
        callers = [Caller(url) for _ in range(options.calls)]
        browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=find("chromium", "chromium-browser", "google-chrome")
        )
        page = browser.new_page()
        page.goto(f"{url}/desk/?call={callers[0].id}")
        sign_in(page, operator)
        expect(page.locator("[data-row]")).to_have_count(options.calls)
        page.evaluate(WATCH)
        page.wait_for_timeout(2000)

        sent_at = talk(callers, options.seconds)
        page.wait_for_timeout(2000)
        delays = [at - sent_at[int(line)] for line, at in page.evaluate("shownAt").items()]
        for caller in callers:
            caller.hang_up()
    p50, p95, worst = np.percentile(delays, [50, 95, 100])
    print(f"{options.calls} live calls, {len(delays)} of {len(sent_at)} lines shown")
    print(f"p50 {p50:.0f} ms, p95 {p95:.0f} ms, worst {worst:.0f} ms")


if __name__ == "__main__":
    main()
