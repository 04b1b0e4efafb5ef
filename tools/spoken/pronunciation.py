"""Text for a speech synthesiser, which would say "CMD minus one thousand and forty-two"."""

import re

from tools.language import packs

NAMED = "|".join(f"(?<={word}[ ])" for word in packs.listed("spoken.pronunciation.before_a_code"))
CODE = re.compile(
    r"""(?<![\w#-])(?:
        \#\w[\w-]*                                          # #1050
      | [A-Z]{1,2}\d[A-Z\d]?[ ]\d[A-Z][A-Z\d]               # SW1A 1AA
      | (?=[A-Z\d-]{0,40}[A-Z])(?=[A-Z-]{0,40}\d)(?!\d\d?-?[AP]M)[A-Z\d][A-Z\d-]{1,40}[A-Z\d]
      | (?!\d{4}-\d\d-\d\d\b)\d{3,}(?:-\d+)+                # 112-4455667, but not a date
      | (?<![€£$.,])\+?\d{5,}(?![.,]\d|[ ]?[€£$])           # 75011, but not a price
      | (?:NAMED)\d{3,4}                                    # order 1042
      | [A-Z]{7,}                                           # XKBKNABJK
    )(?![\w-])""".replace("NAMED", NAMED),
    re.VERBOSE,
)
GROUP = re.compile(r"[A-Za-z]+|\d+")
EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")


def pronounceable(text: str, language: str) -> str:
    """The text with its codes spelt out, and a pause between their groups."""
    pack = packs.read(packs.supported(language), "spoken.pronunciation")
    letters, signs = dict(pack["letters"]), str.maketrans(pack["signs"])

    def spelt(code: re.Match[str]) -> str:
        groups = [part for group in GROUP.findall(code[0].upper()) for part in _chunks(group)]
        return ", ".join(" ".join(letters.get(c, c) for c in group) for group in groups)

    return CODE.sub(spelt, EMAIL.sub(lambda email: email[0].translate(signs), text))


def _chunks(group: str) -> list[str]:
    size = len(group) if len(group) <= 5 else 4 if len(group) % 3 else 3
    return [group[start : start + size] for start in range(0, len(group), size)]
