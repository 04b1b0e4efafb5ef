"""Which of some titles a caller means. What they said last about an item stands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from rapidfuzz.distance import OSA

from orders.speech.dates import language
from orders.wording import likeness
from orders.wording.matters import entries, folded, pattern, says
from orders.wording.sound_alikes import respelt
from orders.wording.stances import Stance, Stances, is_bare, leads_to_an_item
from tools.language import packs

WORD = re.compile(r"[^\W_]+")
SHORTEST_NAME = 3
MOST_WORDS_FOR_A_PLACE = 8  # in a longer answer, "first" is seldom an item
SHORTEST_MISSPELT = 7  # one slip in a shorter word often makes another: "jacket", "packet"


@dataclass
class Choice:
    titles: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)  # where the caller said how many
    rivals: list[str] = field(default_factory=list)  # that the same words fit, so we must ask
    mentioned: list[str] = field(default_factory=list)  # by name: they tell which order is meant
    in_passing: bool = False  # no word that names one is more than a qualifier
    in_a_story: bool = False  # none is named in a clause that says what is wrong or wanted
    is_everything: bool = False
    is_part: bool = False  # they spoke of less than the whole order, by name or not


@dataclass
class Mention:
    """Neighbouring words of one clause that fit the same titles."""

    titles: set[str]
    start: int
    end: int
    words: set[str]
    names: bool  # a colour or a size alone names nothing
    is_plural: bool
    stance: Stance = Stance.WANTED
    count: int | None = None
    clause: int = 0
    is_to_the_point: bool = False  # its clause says what is wrong or wanted
    is_passing: bool = False  # one word that only qualifies a title: "baby", of "Baby snowsuit"


def choose(titles: Sequence[str], words: str, answer: str = "") -> Choice:
    """`answer` is the reply to "Which item?", where a colour or "the second" is enough."""
    titles = list(dict.fromkeys(titles))
    later = words.partition(answer)[2] if answer.strip() else ""
    if _read(titles, later, is_answer=False).titles:
        return choose(titles, words)  # the answer has been put right, or added to
    words, answer = respelt(titles, words), respelt(titles, answer)
    choice = _read(titles, words, is_answer=False)
    if not answer.strip():
        return choice
    if choice.titles and says("items.only_that", answer):
        return replace(choice, is_part=True)
    offered = choice.rivals or titles
    for among in (offered, titles):
        answered = _read(among, answer, is_answer=True)
        if not answered.titles and (placed := _by_place(among, answer)):
            answered = Choice(placed, mentioned=placed, is_part=True)
        if answered.titles or answered.rivals:
            if choice.rivals:
                answered.titles = [t for t in titles if t in choice.titles + answered.titles]
                answered.is_everything = answered.titles == titles
            answered.counts = choice.counts | answered.counts
            return answered
    alike = likeness.nearest(offered, re.split(r"[.!?] ", answer)[0])
    return Choice(alike, rivals=[] if alike else choice.rivals, mentioned=alike, is_part=True)


def _read(titles: list[str], text: str, *, is_answer: bool) -> Choice:
    groups: list[set[str]] = []  # each is one wanted item, or the rivals for one
    ruled_out: set[str] = set()
    background: set[str] = set()
    counts: dict[str, int] = {}
    clauses = _clauses(text)
    mentions = _mentions(titles, clauses, Stances(text, is_answer=is_answer))
    wanted = {Stance.WANTED, Stance.ALONE}
    if not any(mention.names and mention.stance in wanted for mention in mentions):
        wanted.add(Stance.RECEIVED_UNLESS_ALONE)
    for mention in mentions:
        fitting, stance, count = mention.titles, mention.stance, mention.count
        if not (mention.names or is_answer or any(len(g) > 1 and g & fitting for g in groups)):
            continue
        if stance in (Stance.RULED_OUT, Stance.KEPT):
            ruled_out |= fitting
            groups = [group - fitting for group in groups if group - fitting]
        elif stance is Stance.ALONE and groups:
            groups = [next((group & fitting for group in groups if group & fitting), fitting)]
            ruled_out -= fitting
        elif stance in wanted:
            if len(fitting) > 1:
                fitting = fitting - ruled_out or fitting
            ruled_out -= fitting
            if mention.is_plural and count is None:
                groups += [{title} for title in fitting]
            elif any(group & fitting for group in groups):
                groups = [group & fitting or group for group in groups]
            else:
                groups.append(fitting)
            counts |= dict.fromkeys(fitting, count) if count else {}
        else:
            background |= fitting
    named = set().union(*groups) or background - ruled_out
    is_part = _speaks_of_a_part(text)
    is_everything = says("items.everything", text) and not is_part
    others = [{title} for title in titles if title not in ruled_out]
    if ruled_out and not groups:
        if is_everything or says("items.the_rest", text) or len(others) == 1:
            groups = others
    elif background and not groups and says("items.not_the_others", text):
        groups = [{title} for title in titles if title not in background]
    elif is_everything and (not groups or _ends_with_everything(clauses, mentions)):
        groups, counts = others, {}
    chosen = {title for group in groups if len(group) == 1 for title in group}
    unsettled = next((group for group in groups if len(group) > 1), set())
    return Choice(
        titles=[title for title in titles if title in chosen],
        counts=counts,
        rivals=[title for title in titles if title in unsettled],
        mentioned=[title for title in titles if title in named],
        in_passing=all(mention.is_passing for mention in mentions if mention.names),
        in_a_story=not any(mention.is_to_the_point for mention in mentions),
        is_everything=is_everything and len(chosen) == len(titles),
        is_part=is_part or bool(ruled_out),
    )


def _speaks_of_a_part(text: str) -> bool:
    """Unless a later sentence asks for the whole: "Remove one item. No, cancel everything"."""
    for sentence in reversed(re.split(r"(?<=[.!?]) ", text)):
        if says("items.part", sentence) or says("items.having_all_but", sentence):
            return True
        if says("items.everything", sentence):
            break
    return False


def _ends_with_everything(clauses: list[str], mentions: list[Mention]) -> bool:
    """As in "The teapot is broken, so I'd like to return everything"."""
    pointed = [m.clause for m in mentions if m.names and m.is_to_the_point and not m.is_passing]
    pointed = [at for at in pointed if not says("items.adding", clauses[at])]
    return any(says("items.everything", clause) for clause in clauses[max(pointed, default=0) :])


def _clauses(text: str) -> list[str]:
    # "La tente, c'est bon" is one clause.
    text = re.sub(rf",(?= {pattern('items.is_fine')}(?:$|\W))", "", folded(text))
    return re.split(rf"[,.;:!?]|\b(?={pattern('items.breaks')}\b)", text)


def _mentions(titles: list[str], clauses: list[str], stances: Stances) -> list[Mention]:
    vocabulary = {title: _words_of(title) for title in titles}
    found = [_mentions_in(clause, vocabulary) for clause in clauses]
    points = [at for at, clause in enumerate(clauses) if says("items.point", clause)]
    # "I ordered a tent and a stove, but the stove is missing."
    background_ends = points[0] if points and any(each.names for each in found[points[0]]) else 0
    for at, clause in enumerate(clauses):
        position = 0
        for mention in found[at]:
            before, after = clause[position : mention.start], clause[mention.end :]
            stance = stances.next(before.strip(), after.strip(), is_first=not position)
            is_aside = at < background_ends and stance is Stance.WANTED
            mention.stance = Stance.RECEIVED_UNLESS_ALONE if is_aside else stance
            mention.count, mention.clause = _count(before), at
            mention.is_to_the_point, position = at in points, mention.end
        _share_what_follows(found[at], clause)
        # "The dress is lovely, but it's too tight."
        then = next((each for each in range(at + 1, len(clauses)) if clauses[each].strip()), at)
        if found[at] and not found[then] and says("items.but_it", clauses[then]):
            is_praised = says("items.is_fine", clause[found[at][-1].end :])
            found[at][-1].stance = Stance.WANTED if is_praised else found[at][-1].stance
    mentions = [mention for each in found for mention in each]
    for at, clause in enumerate(clauses):
        if says("items.denial", clause):
            _start_afresh([each for each in mentions if each.clause >= at], clauses)
    return mentions


def _share_what_follows(mentions: list[Mention], clause: str) -> None:
    """ "The pan and the lid are fine" says it of both."""
    for one, other in reversed(list(pairwise(mentions))):
        is_joined = leads_to_an_item(clause[one.end : other.start].strip(), "joints")
        if is_joined and is_bare(clause[: mentions[0].start]) and one.stance is Stance.WANTED:
            one.stance = other.stance


def _start_afresh(later: list[Mention], clauses: list[str]) -> None:
    """After a no, the next item takes the place of those before, unless it is added to them."""
    for mention in [each for each in later if each.names and each.stance is Stance.WANTED][:1]:
        if not says("items.adding", clauses[mention.clause]):
            mention.stance = Stance.ALONE


def _mentions_in(clause: str, vocabulary: dict[str, dict[str, bool]]) -> list[Mention]:
    ignored = {*entries("items.talk"), *packs.read(language(), "search.common_words").split()}
    said = list(WORD.finditer(clause))
    pairs = [(one, other) for one, other in pairwise(said) if clause[one.end()] != "'"]
    joined = {one.start(): one[0] + other[0] for one, other in pairs}  # "tea pot"
    mentions: list[Mention] = []
    position = 0
    for word in said:
        text, end = word[0], word.end()
        compound = joined.get(word.start(), "")
        if any(_forms(compound) & _forms(own) for each in vocabulary.values() for own in each):
            text, end = compound, word.start() + len(compound) + 1
        if word.start() < position or text in ignored:
            continue
        fits = {t: own for t, each in vocabulary.items() for own in each if _is_same(text, own)}
        if not fits:
            continue
        naming = {title for title, own in fits.items() if vocabulary[title][own]}
        is_plural = bool(naming) and all(fits[title] in _forms(text) - {text} for title in naming)
        last = mentions[-1] if mentions else None
        gap = clause[position : word.start()]
        position = end
        if last and last.titles & fits.keys() and _is_within_a_name(gap):
            last.titles &= fits.keys()
            last.words |= set(fits.values())
            last.end, last.names = end, last.names or bool(naming)
            last.is_plural |= is_plural
        else:
            fitting = naming or set(fits)
            mention = Mention(fitting, word.start(), end, {*fits.values()}, bool(naming), is_plural)
            mentions.append(mention)
    for mention in mentions:  # "the teapot" is the Blue teapot, sooner than the Teapot stand
        whole = {t for t in mention.titles if _names(t, vocabulary[t]) <= mention.words}
        heads = {title: _head(title, vocabulary[title]) for title in mention.titles}
        headed = {t for t, head in heads.items() if any(w.endswith(head) for w in mention.words)}
        mention.titles = whole or headed or mention.titles
        mention.is_passing = len(mention.words) == 1 and not headed
        if mention.is_passing and says("items.adverbial", clause[: mention.start]):
            mention.names = False  # "at night" is no night light
    return mentions


def _is_within_a_name(gap: str) -> bool:
    between = gap.split()
    return len(between) <= 2 and not set(between) & set(entries("items.joints"))


def _words_of(title: str) -> dict[str, bool]:
    """Each word of a title, and whether it can name the item by itself."""
    words, qualities = WORD.findall(folded(title)), set(entries("items.qualities"))
    links = [i for i, word in enumerate(words) if i and word in entries("items.links")]
    head = words[: min(links, default=len(words))]
    names = [w for w in head if len(w) >= SHORTEST_NAME and w.isalpha()]
    names = [word for word in names if not _forms(word) & qualities] or names
    compounds = [one + other for one, other in pairwise(head)]
    return dict.fromkeys(words, False) | dict.fromkeys(compounds + names, True)


def _head(title: str, vocabulary: dict[str, bool]) -> str:
    """The word that says what the thing is."""
    name = re.split(r"[,(]| - ", folded(title))[0]
    words = [word for word in WORD.findall(name) if vocabulary.get(word)] or [""]
    return words[packs.read(language(), "requests.items.head")]


def _names(title: str, vocabulary: dict[str, bool]) -> set[str]:
    return {word for word in WORD.findall(folded(title)) if vocabulary[word]}


def _forms(word: str) -> set[str]:
    """The word, and what its singular may be."""
    endings = packs.read(language(), "requests.items.plurals")
    singulars = {word.removesuffix(many) + one for many, one in endings if word.endswith(many)}
    return {word, *(each for each in singulars if len(each) >= SHORTEST_NAME)}


def _is_same(said: str, own: str) -> bool:
    is_long = min(len(said), len(own)) >= SHORTEST_MISSPELT
    return bool(_forms(said) & _forms(own)) or (is_long and OSA.distance(said, own) <= 1)


def _count(before: str) -> int | None:
    """As in "one of the two mugs"."""
    numbers = entries("items.numbers")
    for word in WORD.findall(before)[-4:]:
        for value, number in enumerate(numbers, 1):
            if word == str(value) or re.fullmatch(number, word):
                return value
    return None


def _by_place(titles: list[str], answer: str) -> list[str]:
    if len(answer.split()) > MOST_WORDS_FOR_A_PLACE:
        return []
    text = folded(answer)
    places = zip(titles, entries("items.places"), strict=False)
    chosen = [title for title, place in places if re.search(rf"\b(?:{place})\b", text)]
    return chosen or (titles[-1:] if says("items.last", answer) else [])
