"""Putting right one part of a value that was read back: "flat 13, not flat 3"."""

import re

from tools.language.sentences import sentences
from tools.spoken import find, plain
from tools.spoken.amendments import amended, amended_email
from tools.spoken.spelt_words import FLAT, address_as_written, respelt
from voiceapp.providers.builtin.understanding.phrasebook import Phrasebook

WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")
NUMBER = re.compile(r"\b\d+[a-z]?\b", re.IGNORECASE)
OF_A_FLAT = re.compile(rf"{FLAT}$", re.IGNORECASE)
LONGEST_TOWN_WORDS = 3


def corrected(value: str, turn: str, phrasebook: Phrasebook) -> str:
    """The value as the turn would have it, or as it is if the turn corrects no part of it."""
    ways = _in_contact, _restated, _with_floor, _contrasted, _with_postcode, _respelt, _renumbered
    for way in ways:
        if new := way(value, turn, phrasebook):
            return new
    return value


def settled(address: str, phrasebook: Phrasebook) -> str:
    """Without the talk around it, and with what the caller put right as they went."""
    address = phrasebook.patterns["aside_in_an_address"].sub("", address)
    first, *slips = phrasebook.patterns["slip"].sub("\n", address).strip().split("\n")
    is_talk = phrasebook.patterns["talk"].match
    parts = [each for each in sentences(first) if NUMBER.search(each) or not is_talk(each)]
    kept = phrasebook.bare(" ".join(parts))
    opening, _, rest = kept.partition(", ")
    if is_talk(opening) and _postcode(rest, phrasebook) and NUMBER.search(rest):
        kept = phrasebook.bare(rest)
    for slip in (each.strip(" .,") for each in slips):
        is_whole = NUMBER.match(slip) and " " in slip and _postcode(slip, phrasebook).start
        kept = slip if is_whole else corrected(kept, slip, phrasebook)
    return kept if NUMBER.search(kept) else address


def has_postcode(address: str, phrasebook: Phrasebook) -> bool:
    """A number that opens it is the house's, however long."""
    return _postcode(address, phrasebook).start > 0


def completed(address: str, turn: str, phrasebook: Phrasebook) -> str:
    """With the town or postcode that it lacks, if the turn goes on to them. Otherwise ""."""
    if phrasebook.has("rather_than", turn) or respelt(address, turn, phrasebook.language):
        return ""
    said = phrasebook.bare(phrasebook.patterns["opening_no"].sub("", turn))
    said = address_as_written(said, phrasebook.language)
    is_town = said == _new_place(said, address, phrasebook) != ""
    is_town &= len(said.split()) <= LONGEST_TOWN_WORDS and not phrasebook.has("opening_no", turn)
    if has_postcode(address, phrasebook):  # in figures, it may come before the town
        is_last = address[_postcode(address, phrasebook).start :].isdecimal()
        return f"{address} {said}" if is_town and is_last else ""
    if not (postcode := _postcode(said, phrasebook)):
        return f"{address}, {said}" if is_town else ""
    before, rest = said[: postcode.start], said[postcode.start :]
    if NUMBER.search(before):
        return said  # all of it again
    return ", ".join(filter(None, [address, _new_place(before, address, phrasebook), rest]))


def _new_place(text: str, address: str, phrasebook: Phrasebook) -> str:
    """From its first to its last word with a capital that the address does not have."""
    known, patterns = WORD.findall(address.lower()), phrasebook.patterns
    names = [
        word
        for word in WORD.finditer(text)
        if word[0][0].isupper() and word[0].lower() not in known and not re.search(r"\d", word[0])
        if not any(
            patterns[each].fullmatch(word[0]) for each in ("talk", "function_word", "postcode")
        )
    ]
    return text[names[0].start() : names[-1].end()] if names else ""


def _in_contact(value: str, turn: str, phrasebook: Phrasebook) -> str:
    """Part of an email address or a phone number that was given as free text."""
    for format, amend in (("email", amended_email), ("phone", amended)):
        for found in find(format, value, phrasebook.language)[:1]:
            whole = find(format, turn, phrasebook.language)
            new = whole[0].value if whole else amend(found.value, turn, phrasebook.language)
            return new and value[: found.start] + new + value[found.end :]
    return ""


def _respelt(value: str, turn: str, phrasebook: Phrasebook) -> str:
    """A word that is spelt, or part of a postcode with letters."""
    if new := respelt(value, turn, phrasebook.language):
        return new
    place = _postcode(value, phrasebook)
    code = value[place.start : place.stop]
    is_meant = code and (not code.isdecimal() or phrasebook.speaks_of(turn, "postcode"))
    new = amended(code.upper(), turn, phrasebook.language) if is_meant else ""
    return new and value[: place.start] + new + value[place.stop :]


def _restated(value: str, turn: str, phrasebook: Phrasebook) -> str:
    """A whole address in place of one."""
    said = phrasebook.bare(phrasebook.patterns["opening_no"].sub("", turn))
    said = address_as_written(said, phrasebook.language)
    number, postcode = NUMBER.search(said), _postcode(said, phrasebook)
    if not (number and postcode and _postcode(value, phrasebook)):
        return ""
    is_whole = len(said[number.end() : postcode.start].split()) >= 2
    if not is_whole or phrasebook.has("rather_than", said):
        return ""
    # One word may belong before the number, as "flat" does.
    return said if len(said[: number.start()].split()) <= 1 else said[number.start() :]


def _with_floor(value: str, turn: str, phrasebook: Phrasebook) -> str:
    """A floor or a flat that an address lacks is added, and is no new house number."""
    part = phrasebook.patterns["part_of_a_building"]
    said = part.search(turn)
    if not said or not has_postcode(value, phrasebook) or phrasebook.has("rather_than", turn):
        return ""
    kinds = {each.lastgroup for each in part.finditer(value)}
    return "" if said.lastgroup in kinds else f"{said[0][:1].upper()}{said[0][1:]}, {value}"


def _contrasted(value: str, turn: str, phrasebook: Phrasebook) -> str:
    """ "Mill Road, not Mill Lane", or "not Mill Lane, Mill Road"."""
    for cut in phrasebook.patterns["rather_than"].finditer(turn):
        denied, *later = re.split(r"[,.;!]", turn[cut.end() :], maxsplit=1)
        wrong = _content(denied, phrasebook)
        if (figures := plain(" ".join(wrong), phrasebook.language)).isdecimal():
            wrong = [figures]
        earlier = re.split(r"[,.;!]", turn[: cut.start()].rstrip(" ,.;"))[-1]
        right = _content(" ".join(later), phrasebook) or _content(earlier, phrasebook)
        if len(wrong) == 2 and wrong[1].isdecimal() and wrong[0].lower() not in value.lower():
            del wrong[0]  # as in "not number 3"
        if len(wrong) == 1 and wrong[0].isdecimal():  # so a number is meant, whatever follows it
            said = " ".join(later) or turn[: cut.start()]
            right = (NUMBER.findall(said) or NUMBER.findall(plain(said, phrasebook.language)))[-1:]
        pattern = r"\b" + r"\W+".join(map(re.escape, wrong)) + r"\b"
        if not (wrong and right and (place := re.search(pattern, value, re.IGNORECASE))):
            continue
        old, new = place[0], " ".join(right[-len(wrong) :])
        if len(right) != len(wrong) and (number := NUMBER.search(new)) and NUMBER.search(old):
            new = NUMBER.sub(number[0], old, count=1)
        return f"{value[: place.start()]}{new}{value[place.end() :]}"
    return ""


def _with_postcode(value: str, turn: str, phrasebook: Phrasebook) -> str:
    old, new = _postcode(value, phrasebook), _postcode(turn, phrasebook)
    if not (old and new):
        return ""
    written = address_as_written(turn[new.start : new.stop], phrasebook.language)
    is_alike = len(plain(written, phrasebook.language).replace(" ", "")) >= len(old) - 1
    if not (is_alike or phrasebook.speaks_of(turn, "postcode")):
        return ""
    return f"{value[: old.start]}{written}{value[old.stop :]}"


def _renumbered(value: str, turn: str, phrasebook: Phrasebook) -> str:
    """ "It's flat 13", or "12 Mill Lane": the word beside a number tells which one it replaces."""
    said = plain(turn, phrasebook.language)
    for lettered in re.findall(r"\b\d+[a-z]\b", turn, re.IGNORECASE):  # which `plain` has split
        said = said.replace(f"{lettered[:-1]} {lettered[-1].lower()}", lettered)
    suffix = phrasebook.patterns["after_house_number"].pattern
    number = re.compile(rf"{NUMBER.pattern}(?: {suffix})?", re.IGNORECASE)
    olds = list(number.finditer(value))
    for new in number.finditer(said):
        for old in olds:
            if _neighbours(said, new, phrasebook) & _neighbours(value, old, phrasebook):
                return f"{value[: old.start()]}{new[0]}{value[old.end() :]}"
    postcode = _postcode(value, phrasebook)
    short = [old for old in olds if len(old[0].split()[0]) <= 3 and old.start() not in postcode]
    if short[1:] and phrasebook.has("house_number", turn):
        short = [old for old in short if not OF_A_FLAT.search(value, 0, old.start())]
    news = [new[0] for new in number.finditer(said)]
    if len(short) == len(news) == 1 and len(news[0].split()[0]) <= 3:
        is_count = news[0] == "1" and "1" not in turn  # as in "the other one"
        return "" if is_count else f"{value[: short[0].start()]}{news[0]}{value[short[0].end() :]}"
    return ""


def _neighbours(text: str, number: re.Match[str], phrasebook: Phrasebook) -> set[tuple[int, str]]:
    before = plain(text[: number.start()], phrasebook.language).split()[-1:]
    after = plain(text[number.end() :], phrasebook.language).split()[:1]
    return {(side, word) for side, words in enumerate((before, after)) for word in words}


def _content(clause: str, phrasebook: Phrasebook) -> list[str]:
    words = WORD.findall(phrasebook.bare(phrasebook.patterns["opening_no"].sub("", clause.strip())))
    while words and phrasebook.patterns["function_word"].fullmatch(words[0]):
        del words[0]
    return words


def _postcode(text: str, phrasebook: Phrasebook) -> range:
    """Where the last one is."""
    spans = [range(each.start, each.end) for each in find("postcode", text, phrasebook.language)]
    return max(spans, key=lambda span: span.stop, default=range(0))
