"""Devices, and hands, that do not do what a trial expects."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.person import BUTTON, UNLOCKED

SLOW = {"tempo": 160}  # 2.25 s a trial: time to act while it plays
HIDE_TAB = """() => {
  Object.defineProperty(document, "hidden", { value: true, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
  delete document.hidden;
}"""
SLEEP = "() => { const now = Date.now; Date.now = () => now() + 60_000; }"


def test_no_sound_comes_before_a_start_control_even_after_a_reload(new_study):
    person = new_study().person().begin().rate(3)
    person.page.reload()
    person.sees("Welcome back")
    assert person.page.evaluate("played.length + loops.length") == 0
    person.page.keyboard.press("Tab")
    person.page.keyboard.press("Enter")
    expect(person.page.locator(UNLOCKED)).to_be_visible()
    assert person.position == "2 of 4"


def test_playback_mode_is_asked_for_where_a_silent_switch_could_mute(new_study):
    person = new_study().person()
    person.page.add_init_script("navigator.audioSession = { type: 'auto' }")
    assert person.begin().page.evaluate("navigator.audioSession.type") == "playback"


@pytest.mark.parametrize(
    "event", ["audio.suspend()", HIDE_TAB, SLEEP], ids=["call", "tab", "sleep"]
)
def test_an_interrupted_trial_stays_locked_and_is_offered_again(new_study, event):
    study = new_study(**SLOW, transpositions=[0])
    person = study.person().begin()
    person.wait_for_sound()
    person.page.evaluate(event)
    person.sees("The sound was interrupted")
    person.page.keyboard.press("1")
    person.rate(4, 5).finish()

    recorded = [(row["rating"], row["interruptions"], row["replays"]) for row in study.rows()]
    assert recorded == [("4", "1", "1"), ("5", "0", "0")]


def test_a_reload_in_mid_sound_and_a_loss_of_focus_are_recorded(new_study):
    study = new_study(**SLOW, transpositions=[0])
    person = study.person().begin().rate(1)
    person.wait_for_sound()
    person.page.evaluate("dispatchEvent(new Event('blur'))")
    person.page.reload()
    person.finish()
    row = study.rows()[1]
    assert (row["replays"], row["interruptions"], row["focus_losses"]) == ("1", "1", "1")


def test_the_output_is_kept_awake_and_each_sound_has_a_lead_in(new_study):
    person = new_study(pause=1, transpositions=[0]).person().begin().finish()
    hiss = person.page.evaluate("loops.map(l => Math.max(...l.buffer.getChannelData(0)))")
    assert len(hiss) == 1
    assert 0 < hiss[0] < 1e-4
    volume, *trials = person.page.evaluate("played.map(sound => sound.lead)")
    assert volume > 0.3
    assert trials == pytest.approx([1, 1], abs=0.1)


@pytest.mark.parametrize("rate", [44_100, 96_000])
def test_pitch_and_length_do_not_depend_on_the_device(new_study, rate):
    person = new_study(tempo=120, clicks="....").person()
    person.page.add_init_script(f"window.sampleRate = {rate}")
    person.begin().wait_for_sound()
    buffer = "played.at(-1).buffer"
    assert person.page.evaluate(f"{buffer}.sampleRate") == rate
    assert person.page.evaluate(f"{buffer}.duration") == pytest.approx(3 * 1 + 0.5, abs=1e-3)
    first_note = person.page.evaluate(f"[...{buffer}.getChannelData(0).slice(0, {rate // 4})]")
    spectrum = np.abs(np.fft.rfft(first_note * np.hanning(len(first_note)), 10 * rate))
    assert (3000 + spectrum[3000:5000].argmax()) / 10 == pytest.approx(392, abs=1)  # G4


def test_keys_clicks_and_touches_are_ignored_until_the_sound_ends(new_study):
    study = new_study(**SLOW, transpositions=[0])
    person = study.person(has_touch=True).begin()
    page = person.page
    person.wait_for_sound()
    box = page.locator("#choices button").first.bounding_box()
    page.keyboard.press("1")
    page.touchscreen.tap(box["x"] + 9, box["y"] + 9)
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    page.mouse.down()  # and held until the buttons unlock
    assert page.locator(UNLOCKED).count() == 0
    page.wait_for_selector(UNLOCKED)
    page.mouse.up()
    person.rate(4, 5).finish()
    assert study.ratings() == [4, 5]


def test_a_held_key_or_a_double_click_gives_one_rating(new_study):
    study = new_study()
    person = study.person().begin()
    page = person.page
    for _ in range(2):  # the second is the key repeating in the next trial
        person.go_on()
        page.keyboard.down("1")
    page.keyboard.up("1")
    page.dblclick("#choices button[value='2']")
    person.rate(4, 5).finish()
    assert study.ratings() == [1, 2, 4, 5]


def test_response_time_counts_from_the_end_of_the_last_bar(new_study):
    study = new_study(transpositions=[0])
    person = study.person().begin()
    person.go_on()
    person.page.wait_for_timeout(700)
    person.page.evaluate("addEventListener('keydown', () => (window.at = audio.currentTime), true)")
    person.page.keyboard.press("3")
    since_start = person.page.evaluate("at - played[1].when - audio.outputLatency")
    person.finish()
    three_bars = 3 * 2 * 60 / 400
    expected = 1000 * (since_start - three_bars)
    assert int(study.rows()[0]["response_ms"]) == pytest.approx(expected, abs=200)


def test_the_volume_cannot_be_confirmed_unheard(new_study):
    person = new_study().person().open().agree()
    person.page.click("#understood")
    person.press("The volume is comfortable")
    expect(person.page.get_by_role("alert")).to_have_text("Play the sample first.")
    assert person.page.locator(BUTTON).count() == 0


def test_the_screen_is_kept_on_while_sounds_play_and_released_at_the_end(new_study):
    person = new_study(transpositions=[0], training=2).person()
    person.page.add_init_script("""
      window.locks = 0;
      navigator.wakeLock.request = async () => {
        let held = true;
        locks++;
        return { release() { locks -= held; held = false; } };
      };""")
    person.begin().page.wait_for_function("() => played.length === 3")  # in training
    assert person.page.evaluate("locks") == 1
    person.finish().page.wait_for_function("() => locks === 0")


@pytest.mark.parametrize(("mended_by_suspending", "contexts"), [("true", 1), ("false", 2)])
def test_a_clock_that_is_frozen_though_said_to_run_is_restarted(
    new_study, mended_by_suspending, contexts
):
    study = new_study(**SLOW, transpositions=[0])
    person = study.person().begin()
    person.wait_for_sound()
    person.page.evaluate(f"""() => {{
      window.frozen = audio;
      audio.suspend();
      Object.defineProperty(audio, "state", {{ value: "running" }});
      audio.resume = async () => {{}};
      audio.suspend = async () => {mended_by_suspending} && delete frozen.resume;
    }}""")
    person.sees("The sound was interrupted")
    person.rate(4, 5).finish()
    assert study.ratings() == [4, 5]
    assert person.page.evaluate("new Set([frozen, audio]).size") == contexts
