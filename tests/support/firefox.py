"""Debian's Firefox, driven by Marionette. Playwright drives only a build of its own."""

from contextlib import contextmanager

import pytest
from marionette_driver.marionette import Marionette

from tests.support.programs import find, free_port

PREFERENCES = {
    "media.navigator.permission.disabled": True,
    "media.volume_scale": "1.0",
    # Marionette switches off updates, telemetry and the like. Whatever is left can find no host.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
}


@contextmanager
def firefox(folder, environ):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"HOME": str(folder), **environ}.items():
            patch.setenv(name, value)
        browser = Marionette(
            app="fxdesktop",
            bin=find("firefox-esr", "firefox"),
            port=free_port(),
            headless=True,
            prefs=PREFERENCES,
            workspace=str(folder),
            gecko_log=str(folder / "firefox.log"),
        )
    try:
        browser.start_session()
        yield browser
    finally:
        browser.cleanup()
