"""A participant at a real browser."""

from pathlib import Path

from playwright.sync_api import expect

PROBE = Path(__file__).with_name("probe.js")
BUTTON = "#message:not([hidden]) #message-actions button:enabled"
UNLOCKED = "#listening.answering:not([hidden])"
END = "#message:not([hidden])[data-topic=end]"


class Person:
    def __init__(self, page, url):
        self.page, self.url = page, url
        page.add_init_script(path=PROBE)

    def open(self, query=""):
        self.page.goto(self.url + query)
        return self

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def use(self, selector):
        """By keyboard, which unlike a pointer need not wait for a new screen to settle."""
        self.page.locator(f"{selector}:visible:enabled").first.press("Enter")

    def sees(self, heading):
        expect(self.page.get_by_role("heading", name=heading, exact=True)).to_be_visible()

    def agree(self):
        self.use("#agree")
        return self

    def set_volume(self):
        self.use("#understood")
        return self.play_sample()

    def play_sample(self):
        self.use("#volume-play")
        self.use("#volume-done.primary")
        return self

    def withdraw(self):
        self.use("#your-data")
        self.use("#withdraw")
        return self

    def begin(self, query=""):
        """From the link to the start of the first sound."""
        self.open(query).agree().set_volume()
        self.use(BUTTON)
        return self

    def go_on(self):
        """Presses on through any messages. False at the end; True when an answer is wanted."""
        while True:
            found = self.page.wait_for_function(
                "all => all.find(selector => document.querySelector(selector))",
                arg=[END, UNLOCKED, BUTTON],
                timeout=90_000,
            ).json_value()
            if found != BUTTON:
                return found == UNLOCKED
            self.use(BUTTON)

    def rate(self, *ratings):
        for rating in ratings:
            assert self.go_on()
            self.page.keyboard.press(str(rating))
        return self

    def finish(self, rating=3):
        while self.go_on():
            self.page.keyboard.press(str(rating))
        return self

    def wait_for_sound(self):
        """Until a trial's sound is under way."""
        self.page.wait_for_selector("#listening:not(.answering)")
        self.page.wait_for_function(
            "() => { const { when, buffer } = played.at(-1);"
            " return buffer.duration > 2 && audio.currentTime > when + 0.1"
            " && audio.currentTime < when + 1; }"
        )

    @property
    def position(self):
        return self.page.inner_text("#position")

    @property
    def private_link(self):
        return self.page.input_value("dialog .private-link input")
