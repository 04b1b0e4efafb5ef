"""The answer to a question on a usual subject: the sentence that states that rule, and no other."""

import re
from itertools import groupby
from operator import attrgetter

from tools.documents import excerpt, places, subjects
from tools.documents.question import KEYWORD_WEIGHT, Answer, Question
from tools.documents.subjects import SPECIAL, Asked, Cover, Subject
from tools.language import packs
from tools.language.sentences import sentences

COVERS_COMPARED = 6
EXCEPTIONS_SAID = 2
NEARLY_BEST = 0.05  # this far under the highest score
USUAL = re.compile(rf"\b{packs.pattern('search.usual')}\b", re.I)


class Covering:
    def __init__(self, question: Question, asked: Asked) -> None:
        self._question, self._index, self._asked = question, question.index, asked
        self.covers = self._covers(asked.subject)
        self._exception = ""  # to the rule that `covers` state
        pair = subjects.rule_and_exceptions(asked.subject, question.language)
        beside_countries = places.without_countries(question.text, question.language)
        if pair and not subjects.is_general(beside_countries, question.language):
            self._choose_between(*pair)

    def answer(self) -> Answer | None:
        """Of the sentences on the subject, the one for this question: express, or standard."""
        question = self._question
        likely = sorted(self.covers, key=self._promise, reverse=True)[:COVERS_COMPARED]
        if not (fitting := [each for each in likely if not self._is_on_other_goods(each.row)]):
            return question.offer(likely[0].row) if likely else None
        best = max(fitting, key=lambda e: self._promise(e) + question.nearness([e.sentence])[0])
        if not (passage := self._index.passages([best.row]).get(best.row)):
            return None
        section = self._index.sections[best.row]
        later = [each.sentence for each in self.covers if best.row < each.row < section.stop]
        parts = sentences(passage.text)
        # What the passage says of the very thing asked about goes before its general rule.
        place = max([best.place, *range(len(parts))], key=lambda each: self._names(parts[each]))
        choose = excerpt.in_answer if best.row in self._index.questions else excerpt.around
        words = choose([*parts, *later], place)
        unsaid = [each for each in sentences(self._exception) if each not in words]
        return Answer(best.row, " ".join([words, *unsaid]))

    def stands(self, row: int) -> bool:
        """False if the question may only seem to be on the subject of this row."""
        question = self._question
        is_narrow = self._asked.particulars or self._index.headings[row].endswith("?")
        if self._asked.clearly or not (is_narrow and question.is_entry(row)):
            return True
        compared, best = question.compared(row), max(question.scores[e.row] for e in self.covers)
        is_nearest = best >= question.scores.max() - NEARLY_BEST
        return is_nearest or not compared.substitutes() or compared.is_in_the_answer()

    def _covers(self, subject: Subject) -> list[Cover]:
        covers = self._index.covers(subject)
        if not subject.says:
            return [e for e in covers if not self._question.compared(e.row).is_another_matter()]
        return self._for_country(self._for_service(covers)) if subject.by_service else covers

    def _choose_between(self, rule: Subject, excepting: Subject) -> None:
        """ "Can I return a lamp?" gets the exception that names lamps, or else the rule.

        The rule comes with an exception, as one for "underwear" may hold for the caller's socks.
        """
        exceptions = self._index.covers(excepting)
        if named := [each for each in exceptions if self._names(each.in_full)]:
            self.covers = named
            return
        stated = [each.sentence for each in exceptions if excepting.fit("", each.sentence)]
        general = [each for each in self._index.covers(rule) if each.sentence not in stated]
        if general and (stated or not exceptions or self._asked.subject is rule):
            self.covers = general
            self._exception = excerpt.without_yes(" ".join(stated[:EXCEPTIONS_SAID]))

    def _for_service(self, covers: list[Cover]) -> list[Cover]:
        """The usual price or time of delivery is no answer on express, nor the reverse."""
        special = [each for each in covers if SPECIAL.search(each.in_full)]
        if SPECIAL.search(self._question.text):
            return special
        return [e for e in covers if e not in special or USUAL.search(e.in_full)] or covers

    def _for_country(self, covers: list[Cover]) -> list[Cover]:
        """Nor is that of one country an answer on another. Where the shop delivers may be."""
        text, language = self._question.text, self._question.language
        if not (asked := places.countries_in(text, language)):
            is_abroad = places.REGION.search
            at_home = [each for each in covers if not is_abroad(self._index.headings[each.row])]
            return covers if is_abroad(text) else at_home or covers

        served = self._index.covers(subjects.named("countries", language))
        if places.leave_out([*served, *covers], asked, language):
            own = [e.sentence for e in covers if len(places.countries_in(e.sentence, language)) < 2]
            return [each for each in served if each.sentence not in own]
        passages = [list(run) for _row, run in groupby(covers, attrgetter("row"))]
        kept = (each for each in passages if not places.leave_out(each, asked, language))
        return [cover for each in kept for cover in each]

    def _promise(self, cover: Cover) -> float:
        question = self._question
        asked = question.keywords(question.text)
        shared = len(asked & question.keywords(cover.sentence)) / (len(asked) or 1)
        return cover.fit + question.scores[cover.row] + KEYWORD_WEIGHT * shared

    def _names(self, text: str) -> int:
        """How many of the caller's particulars."""
        return len(self._asked.particulars & self._question.keywords(text))

    def _is_on_other_goods(self, row: int) -> bool:
        return self._question.is_entry(row) and self._question.compared(row).is_on_other_goods()
