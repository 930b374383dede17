"""Debian's Firefox. Playwright drives only a build of its own, so this goes through Mozilla's Marionette."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

from support import wait_for

_PREFERENCES = {
    "marionette.port": "0",
    "network.dns.disabled": "true",
    "datareporting.healthreport.uploadEnabled": "false",
}


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return Wait(self.driver, 30).until(lambda _: self.driver.find_elements(By.CSS_SELECTOR, selector))[0]

    def click(self, selector):
        self.find(selector).click()

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}", sandbox=None)

    def shows(self, selector, *texts):
        found = f"[...document.querySelectorAll({selector!r})].map((each) => each.textContent)"
        Wait(self.driver, 30).until(
            lambda _: self.value(found) == list(texts), message=f"{selector} should show {texts}"
        )


@contextmanager
def firefox(profile):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("no Firefox is on PATH")
    profile.mkdir()
    (profile / "user.js").write_text("".join(f'user_pref("{key}", {value});\n' for key, value in _PREFERENCES.items()))
    command, port = [program, "--headless", "--marionette", "--profile", profile], profile / "MarionetteActivePort"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            driver = Marionette("127.0.0.1", port=int(wait_for(lambda: port.exists() and port.read_text())))
            driver.start_session()
            yield Firefox(driver)
            driver.delete_session()
        finally:
            process.terminate()
