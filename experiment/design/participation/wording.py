"""The texts that participants see: the built-in ones, their translations, and a lab's own."""

import re
import tomllib
from difflib import get_close_matches
from functools import cache
from pathlib import Path

WORDING_FILE = Path(__file__).with_suffix(".toml")
WORDING: dict[str, str] = tomllib.loads(WORDING_FILE.read_text(encoding="utf-8"))
TRANSLATIONS = {file.stem: file for file in WORDING_FILE.with_name("translations").glob("*.toml")}

# A task may have its own text for these keys, under a key such as `triad_title`.
TASK_KEYS = ("title", "consent", "instructions", "plays_once", "practice", "block", "rating_prompt")

_TASK_SUFFIXES = tuple(f"_{key}" for key in TASK_KEYS)
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_RIGHT_TO_LEFT = {"ar", "arab", "ckb", "dv", "fa", "he", "hebr", "ps", "sd", "ug", "ur", "yi"}
_TRADITIONAL_CHINESE = re.compile(r"zh-(hant|tw|hk|mo)\b")


def translation_for(language: str) -> str | None:
    """The built-in translation that suits a language tag, such as "de" for "de-AT"."""
    code = language.lower().split("-")[0]
    suits = code in TRANSLATIONS and not _TRADITIONAL_CHINESE.match(language.lower())
    return code if suits else None


@cache
def built_in_texts(translation: str | None) -> dict[str, str]:
    """Every text of one of the TRANSLATIONS, or in English for None."""
    if translation is None:
        return WORDING
    return tomllib.loads(TRANSLATIONS[translation].read_text(encoding="utf-8"))


def for_task(texts: dict[str, str], task: str) -> dict[str, str]:
    """The texts with this task's own under their plain keys, and without those of other tasks."""
    prefix = task.replace("-", "_")
    shared = {key: text for key, text in texts.items() if not key.endswith(_TASK_SUFFIXES)}
    return shared | {key: texts[own] for key in TASK_KEYS if (own := f"{prefix}_{key}") in texts}


def check_replacements(replacements: dict[str, str]) -> dict[str, str]:
    """Returns a lab's own texts, or raises ValueError for one that the page could not use."""
    for key, text in replacements.items():
        if key not in WORDING:
            nearest = get_close_matches(key, WORDING, n=1, cutoff=0)[0]
            raise ValueError(f'There is no text called "{key}". Did you mean "{nearest}"?')
        if not text.strip():
            raise ValueError(f'"{key}" is empty. Write its text, or remove the line.')
        known = _PLACEHOLDER.findall(WORDING[key])
        if known and (unknown := set(_PLACEHOLDER.findall(text)) - set(known)):
            offered = ", ".join(f"{{{name}}}" for name in known)
            raise ValueError(f'"{key}" cannot fill in {{{min(unknown)}}}. Use {offered}.')
    return replacements


def fill(text: str, **values: object) -> str:
    """Fills in {placeholders}. Unlike str.format, it leaves any other braces as they are."""
    return _PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), text)


def writing_direction(language: str) -> str:
    """The value of HTML's `dir` attribute for a language tag."""
    code, *subtags = language.lower().split("-")
    script = next((subtag for subtag in subtags if len(subtag) == 4), None)
    return "rtl" if (script or code) in _RIGHT_TO_LEFT else "ltr"
