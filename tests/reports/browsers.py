"""Chromium and Firefox, as they are installed, behind one driver and off the network."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.tools import conda_program

# Selenium would otherwise look for drivers to download, and report that it was used.
os.environ |= {"SE_OFFLINE": "true", "SE_AVOID_STATS": "true"}

CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
    "app.normandy.enabled": False,
}


def installed(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"install {names[0]}, so that it is on the PATH"
    return found


def chromium(dark=False):
    options = webdriver.ChromeOptions()
    options.binary_location = installed("chromium", "chromium-browser")
    options.enable_bidi = True
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # whom its sandbox refuses
    for flag in CHROMIUM_FLAGS + ["--no-sandbox"] * is_root + ["--force-dark-mode"] * dark:
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(installed("chromedriver")))


def firefox(dark=False):
    options = webdriver.FirefoxOptions()
    options.binary_location = installed("firefox-esr", "firefox")
    options.enable_bidi = True
    options.add_argument("--headless")
    for name, value in (FIREFOX_SETTINGS | {"ui.systemUsesDarkTheme": int(dark)}).items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(str(conda_program("geckodriver"))))


def resize(driver, width, height):
    """A window cannot be made as narrow as a phone, but the page's view of it can."""
    size = {"width": width, "height": height}
    driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=size)


class Tab:
    """A page in a browser, driven as a reader would."""

    def __init__(self, driver):
        self.driver = driver

    def run(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def link(self, words, within="main"):
        return self.find(within).find_element(By.PARTIAL_LINK_TEXT, words)

    def click(self, element):
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def press_shift_tab(self):
        ActionChains(self.driver).key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(
            Keys.SHIFT
        ).perform()

    def choose(self, selector, words):
        Select(self.find(selector)).select_by_visible_text(words)

    def wait_until(self, condition):
        WebDriverWait(self.driver, 10, 0.02).until(lambda _: condition())

    def shows(self, element):
        """Whether its top left corner is on the screen, with nothing over it."""
        return self.run(
            "(box => arguments[0].contains(document.elementFromPoint(box.x + 3, box.y + 3)))"
            "(arguments[0].getClientRects()[0] ?? {x: -9, y: -9})",
            element,
        )

    def listed(self, figure="id", within="main"):
        """An attribute of each rollout in the list, in order."""
        return self.run(
            "[...document.querySelectorAll(arguments[0])].filter(row => row.checkVisibility())"
            ".map(row => row.getAttribute(arguments[1]))",
            f"{within} .rollout",
            figure,
        )

    @property
    def focused(self):
        return self.driver.switch_to.active_element

    @property
    def address(self):
        return self.run("location.hash")

    @property
    def count(self):
        return self.find("[role=status]").text
