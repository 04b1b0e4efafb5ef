"""What a caller's turn asks for: tools, or nothing but an answer to a remark."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from tools.definitions.spec import Knows, ToolSpec
from tools.language.sentences import last_question, sentences
from tools.spoken import answer
from voiceapp.providers.builtin.understanding.clauses import clauses_of, in_digits
from voiceapp.providers.builtin.understanding.goodbyes import Goodbyes
from voiceapp.providers.builtin.understanding.guards import Guards
from voiceapp.providers.builtin.understanding.lessons import SAME_WORDS, Lessons, Taught
from voiceapp.providers.builtin.understanding.meaning import CERTAIN, SURE, Intent, Meaning, Remark
from voiceapp.providers.builtin.understanding.mentions import Mentions
from voiceapp.providers.builtin.understanding.parameters import parameters_of
from voiceapp.providers.builtin.understanding.phrasebook import phrasebook_for
from voiceapp.providers.builtin.understanding.training import Label, classifier_for

# Classifier scores. Below these a turn is out of scope, or the caller is asked if a tool was meant.
POSSIBLE = 0.2
LIKELY = 0.25
GUESS = 0.3  # below this, a problem gives way to any entry of the documents
LEAD = 0.04  # over the next tool
CLEAR_LEAD = 0.15  # over the sample of other subjects
ALL_CHOICES = 0.6  # added for a tool if the turn is nothing but its choices
IN_FOCUS = 0.06  # added for a fact of the tool that has just answered, and taken from any other


class Understanding:
    """It blocks, for a second when its tools are new and then for milliseconds a turn."""

    def __init__(self, tools: Sequence[ToolSpec], language: str) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.phrasebook = phrasebook_for(language)
        self._guards = Guards(self.tools, self.phrasebook)
        self._mentions = {Label(tool.name): Mentions(tool, self.phrasebook) for tool in tools}
        self._classifier = classifier_for(tools, language)
        self._lessons = Lessons(tools, self._classifier, language)
        self._scores = lru_cache(maxsize=64)(self._score)
        self._verbs = {
            tool.name: _first_words([self.phrasebook.title(tool), *tool.examples.get(language, ())])
            for tool in tools
        }
        roles = {tool.role: tool.name for tool in tools}
        self.person, self.goodbye = roles.get("person", ""), roles.get("goodbye", "")
        self._documents, self._message = roles.get("documents", ""), roles.get("message", "")
        self._goodbyes = Goodbyes(self.tools, self.goodbye, self.phrasebook, self._whole)

    def read(self, text: str, read_back: str = "", focus: str = "") -> Meaning:
        """`focus` is the tool whose answer the turn may be following up."""
        book, clauses = self.phrasebook, clauses_of(text, self.phrasebook)
        is_question = book.is_question(text)
        meaning = replace(
            self._asked_for(text, clauses, focus),
            text=text,
            is_question=is_question,
            is_general=is_question and len(clauses) <= 2 and not book.is_personal(text),
        )
        meaning = self._taught(meaning) or self._for_the_documents(meaning, focus) or meaning
        yes = answer(text, book.language, read_back)
        is_bare = book.patterns["yes_or_no"].fullmatch(text.strip(" .!"))
        is_more = (meaning.tools and meaning.sure) or meaning.remark is Remark.THANKS
        opening = book.patterns["yes_or_no"].match(text)
        return replace(
            meaning,
            yes=yes,
            opening=answer(opening[0], book.language) if opening else None,
            is_yes_or_no=yes is not None and bool(is_bare or (yes and not is_more)),
            is_command=not is_question
            and any(
                self._is_command(each, t) for each in (text, *clauses[1:]) for t in meaning.tools
            ),
            is_leaving=not {self.person, self.goodbye}.isdisjoint(meaning.tools),
            wants_person=self._wants_person(text),
            is_closing=self._goodbyes.is_closing(text),
            is_goodbye=self._goodbyes.is_only_one(meaning, clauses),
            opens_with_value=len(clauses) > 1 and self._is_value(clauses[0]),
        )

    def is_documented(self, question: str) -> bool:
        """A passage that is only near "which card did it go to?" is on some other matter."""
        if self.phrasebook.has("consequence", question):
            return False
        is_personal = self.phrasebook.is_personal(question)
        return self._knows(question) >= (Knows.SURELY if is_personal else Knows.PROBABLY)

    def has_a_rule_on(self, question: str) -> bool:
        return self._knows(question) >= Knows.SURELY

    def instead_of(self, tool: str, text: str) -> Intent | None:
        """What the words are really about, if not this tool: one item, say, and not the order."""
        label = self._guards.instead_of(tool, text, self._scores(text))
        return label and _intent(label, text)

    def behind_values(self, text: str) -> Meaning:
        """A few words of request are outweighed by "order 1042, postcode 75011" after them."""
        parts = re.split(r"[.,;]\s", text)
        story = self._whole(", ".join(each for each in parts if not self._is_value(each)))
        return replace(story, intents=tuple(replace(each, words=text) for each in story.intents))

    def stands(self, tool: str, text: str) -> bool:
        """The words ask for the tool, whatever part of it they refuse."""
        return self._guards.stands(tool, text)

    def is_unsettled(self, tool: str, question: str) -> bool:
        return self._guards.is_unsettled(tool, question)

    def example_like(self, name: str, text: str) -> str:
        """One of the tool's examples with no number in it, since that would be made up."""
        examples = self.tools[name].examples.get(self.phrasebook.language, ())
        plain = [example.rstrip(" .?!") for example in examples if not re.search(r"\d", example)]
        return max(
            plain,
            key=partial(fuzz.token_set_ratio, text, processor=default_process),
            default=self.phrasebook.title(self.tools[name]),
        )

    # The classifier's reading

    def _score(self, text: str) -> dict[Label, float]:
        """ "Return the coffee grinder" orders no coffee: it is read as if of any product."""
        text = self.phrasebook.patterns["hello"].sub("", text)
        scores = self._with_choices(self._classifier.scores(in_digits(text, self.phrasebook)), text)
        mentions = self._mentions.get(max(scores, key=scores.__getitem__))
        if not (mentions and (neutral := mentions.as_any_product(text))):
            return scores
        others = self._classifier.scores(in_digits(neutral, self.phrasebook))
        best = max(others, key=others.__getitem__)
        is_on_an_order = self._takes_a_code(best.tool) and not best.fact
        return others if is_on_an_order and others[best] >= SURE else scores

    def _with_choices(self, scores: dict[Label, float], text: str) -> dict[Label, float]:
        """A few examples cannot show all of a tool's choices, so naming them counts for it too.

        Never against a clear request for another tool: "my iced coffee glass is broken".
        """
        asked = {label.tool for label, score in scores.items() if label.tool and score >= SURE}
        gains = {
            label: ALL_CHOICES * mentions.evidence(text)
            for label, mentions in self._mentions.items()
            if asked <= {label.tool}
        }
        gains[Label(remark=Remark.OUT_OF_SCOPE)] = -max(gains.values(), default=0)
        return {label: score + gains.get(label, 0) for label, score in scores.items()}

    def _asked_for(self, text: str, clauses: list[str], focus: str) -> Meaning:
        refusals = {clause: tool for clause in clauses if (tool := self._refused(clause))}
        if all(self._guards.stands(tool, text) for tool in refusals.values()):
            return self._with_parts(self._whole(text, focus), clauses, focus)
        refused = next(iter(refusals.values()))
        others = [each for each in clauses if each not in refusals]
        rest = self._with_parts(self._whole(", ".join(others), focus), others, focus)
        is_more = rest.intents or (rest.remark is Remark.GIVING and re.search(r"\d", rest.text))
        if not (is_more and rest.score >= LIKELY) or refused in rest.tools:
            rest = Meaning(text, remark=Remark.NEVER_MIND, score=SURE)
        return replace(rest, refused=refused)

    def _ranked(self, text: str, focus: str = "") -> list[tuple[Label, float]]:
        """The best class of each tool and each remark that the guards allow, best first."""
        scores = self._scores(text)
        best: dict[str, tuple[Label, float]] = {}
        for label, score in scores.items():
            if label.fact:
                score += IN_FOCUS if label.tool == focus else -IN_FOCUS
            if other := score >= POSSIBLE and self._guards.overruling(label, text, scores):
                label = other
            elif score > 0 and not self._guards.allows(label, text, score):
                continue
            name = label.tool or str(label)
            if name not in best or score > best[name][1]:
                best[name] = label, score
        return sorted(best.values(), key=lambda each: -each[1])

    def _whole(self, text: str, focus: str = "") -> Meaning:
        (best, score), (second, next_score) = self._ranked(text, focus)[:2]
        if self.phrasebook.has("identity", text) and best.tool in ("", self.person):
            return Meaning(text, remark=Remark.IDENTITY, score=SURE)
        if score < POSSIBLE or not re.search(r"\w", text):
            return Meaning(text, remark=Remark.OUT_OF_SCOPE)
        if self._is_far_fetched(text, best, score):
            return Meaning(text, remark=Remark.OUT_OF_SCOPE)
        if best.remark:
            return Meaning(text, remark=best.remark, score=score)
        if best.tool == self.goodbye and self.phrasebook.has("not_finished", text):
            return Meaning(text, remark=Remark.GREETING)
        is_tied = score - next_score < LEAD and second.tool not in ("", self.goodbye)
        may_ask = best.tool != self.goodbye and not self._is_cheap(best, second)
        if may_ask and (is_tied or score < LIKELY):
            rivals = (best, second) if is_tied else (best,)
            return Meaning(text, maybe=tuple(_intent(each, text) for each in rivals))
        return Meaning(text, intents=(_intent(best, text),), score=score)

    def _is_far_fetched(self, text: str, best: Label, score: float) -> bool:
        """ "Can I bring my dog?" is a little like a request, and nearly as like nothing at all."""
        acts = best.tool and (self.tools[best.tool].changes_things or best.tool == self.person)
        lead = score - self._scores(text)[Label(remark=Remark.OUT_OF_SCOPE)]
        return bool(acts) and score < SURE and lead < CLEAR_LEAD and self._is_one_question(text)

    def _is_one_question(self, text: str) -> bool:
        return text.endswith("?") and not re.search(r"[.,!?] |\d", text)

    def _is_cheap(self, best: Label, second: Label) -> bool:
        """A look-up costs nothing, and a read-back asks better than "did you mean?" would."""
        if not self._takes_a_code(best.tool) or second.tool == self._documents:
            return False
        is_on_an_order = self._takes_a_code(second.tool) or second.tool == self._message
        return is_on_an_order or not self.tools[best.tool].changes_things

    def _takes_a_code(self, tool: str) -> bool:
        return bool(tool) and any(p.is_code for p in parameters_of(self.tools[tool]).values())

    def _with_parts(self, whole: Meaning, clauses: list[str], focus: str) -> Meaning:
        """Find two requests in one turn, or one that a long story has buried."""
        if len(clauses) < 2:
            return whole
        parts: dict[tuple[str, str], Intent] = {}
        for clause in filter(self._may_be_asking, clauses):
            meaning = self._whole(clause, focus)
            for intent in meaning.intents if meaning.sure else ():
                if intent.tool != self.goodbye and self._is_asking(clause, intent.tool):
                    parts.setdefault((intent.tool, intent.fact), intent)
        if [*parts][:1] == [(self._message, "")]:  # so the rest is what the message says
            return Meaning(whole.text, (Intent(self._message, whole.text),), score=SURE)
        are_facts = len(parts) > 1 and all(fact for _tool, fact in parts)
        if are_facts or len({tool for tool, _fact in parts}) > 1:
            return Meaning(whole.text, tuple(parts.values()), score=SURE)
        for (tool, fact), intent in list(parts.items())[:1]:
            # "It never came, where is it?" is still a problem.
            is_problem = any(each.choice for each in whole.intents) and whole.sure
            is_kept = whole.score >= CERTAIN or (is_problem and not self.tools[tool].changes_things)
            is_another_fact = fact and whole.tools == (tool,) and intent.words.endswith("?")
            if is_another_fact or (whole.tools != (tool,) and not is_kept):
                label, text = Label(tool, fact=fact), whole.text
                other = self._guards.overruling(label, text, self._scores(text))
                buried = _intent(other, text) if other else replace(intent, words=text)
                return Meaning(whole.text, (buried,), score=SURE)
        return whole

    def _may_be_asking(self, clause: str) -> bool:
        """Told from its words alone, which saves embedding the rest of a story."""
        verb, has = self._verb(clause), self.phrasebook.has
        is_question = clause.endswith("?") and not has("afterthought", clause)
        is_asked = is_question or has("asking", clause)
        return is_asked or any(verb in each for each in self._verbs.values())

    def _verb(self, text: str) -> str:
        verb = self.phrasebook.bare(text).lower().partition(" ")[0]
        return "" if self.phrasebook.patterns["function_word"].fullmatch(verb) else verb

    def _is_asking(self, clause: str, tool: str) -> bool:
        """A question or an order, unlike "it arrived broken", which only gives the background."""
        is_asked = clause.endswith("?") or self.phrasebook.has("asking", clause)
        return is_asked or self._is_command(clause, tool)

    def _is_command(self, text: str, tool: str) -> bool:
        """It opens with the tool's own verb, as "actually, cancel it" does."""
        if (verb := self._verb(text)) not in self._verbs[tool]:
            return False
        if self.phrasebook.title(self.tools[tool]).lower().startswith(f"{verb} "):
            return True
        alone = self._whole(verb)
        return alone.sure and alone.tools == (tool,)

    def _refused(self, clause: str) -> str:
        """Embeddings hardly see the "don't" in "don't cancel it", so its verb is read alone."""
        refusal = self.phrasebook.patterns["refusal"].search(clause)
        words = clause[refusal.end() :].split() if refusal else []
        if not words or self.phrasebook.patterns["function_word"].fullmatch(words[0]):
            return ""
        if self.person and self.phrasebook.patterns["person"].match(" ".join(words)):
            return self.person
        verb = words[0].lower()
        scores = {label.tool: score for label, score in self._ranked(verb)}
        for tool in (*self._whole(clause).tools, *self._whole(verb).tools):
            title = self.phrasebook.title(self.tools[tool]).lower().split()
            is_named = verb in title or scores.get(tool, 0) >= POSSIBLE
            if is_named and self.tools[tool].changes_things:
                return tool
        return ""

    # Rules over the classifier's reading

    def _taught(self, meaning: Meaning) -> Meaning | None:
        """Only a lesson's own words overrule a refusal, a guard or a second request."""
        text = meaning.text
        taught = self._lessons.nearest(text)
        if not taught or taught.tool == self._documents:
            taught = self._taught_answer(meaning, taught)
        if not taught:
            return None
        scores = self._scores(text)
        own = (label for label in scores if label.tool == taught.tool)
        label = max(own, key=scores.__getitem__, default=Label(taught.tool))
        if taught.likeness < SAME_WORDS and (
            meaning.refused
            or meaning.intents[1:]
            or self._guards.overruling(label, text, scores)
            or not self._guards.allows(label, text, taught.likeness)
        ):
            return None
        intents = meaning.intents if meaning.tools == (label.tool,) else (_intent(label, text),)
        return replace(
            meaning, intents=intents, remark=None, maybe=(), refused="", score=1, is_taught=True
        )

    def _taught_answer(self, meaning: Meaning, nearest: Taught | None) -> Taught | None:
        """The search can tell other wordings too. It gets those that mean nothing else for sure."""
        if not (self._documents and self.tools[self._documents].taught):
            return None
        is_unclaimed = not meaning.sure or meaning.remark is Remark.OUT_OF_SCOPE
        if (nearest or is_unclaimed) and self._knows(meaning.text) is Knows.TAUGHT:
            return nearest or Taught(self._documents, likeness=0)
        return None

    def _for_the_documents(self, meaning: Meaning, focus: str) -> Meaning | None:
        """No examples could foresee all that a shop's documents answer."""
        text, first = meaning.text, (*meaning.intents, *meaning.maybe, None)[0]
        # "My dog needs a haircut" asks too, unless it may be more about an order.
        is_on_an_order = focus or self.phrasebook.has("about_an_order", text)
        is_asking = meaning.is_question or (
            meaning.remark is Remark.OUT_OF_SCOPE and ("?" in text or not is_on_an_order)
        )
        is_a_message = meaning.sure and meaning.tools == (self._message,)
        if not (is_asking and self._documents) or meaning.intents[1:] or is_a_message:
            return None
        if first and self.instead_of(self._documents, text):
            return None
        if first and self._is_own_affair(meaning, first, focus):
            return self._as_the_documents_ask(meaning, first)
        search, knows = self.tools[self._documents], self._knows(text)
        if knows >= Knows.SURELY:
            is_theirs = True
        elif first is None:
            is_theirs = bool(knows) and meaning.remark in (Remark.OUT_OF_SCOPE, Remark.PRIVATE)
        else:
            is_vague = first.tool == self._message and meaning.is_general and not meaning.sure
            is_theirs = (
                is_vague
                or first.tool == search.name
                or (
                    knows >= Knows.PROBABLY
                    and (meaning.is_general or self.phrasebook.has("what_if_i", text))
                    and (self._takes_a_code(first.tool) or search.name in meaning.possible_tools)
                )
            )
        if not is_theirs or (meaning.maybe and not knows):
            return None
        intents = (Intent(search.name, q, then=self._next_step(q)) for q in self._questions(text))
        return replace(
            meaning, intents=tuple(intents), remark=None, maybe=(), score=max(meaning.score, SURE)
        )

    def _questions(self, text: str) -> list[str]:
        """Each of a turn's questions, if the documents know each alone. Otherwise the whole."""
        asked = [each for each in sentences(text) if each.endswith("?")]
        are_apart = asked[1:] and all(
            not self.phrasebook.has("elliptical", each) and self.is_documented(each)
            for each in asked
        )
        return asked if are_apart else [text]

    def _as_the_documents_ask(self, meaning: Meaning, first: Intent) -> Meaning | None:
        """A FAQ's own "My yarn has a knot. Is it faulty?" is answered before any request starts."""
        changes = self.tools[first.tool].changes_things
        if first.fact or (meaning.sure and not changes) or re.search(r"\d{3}", meaning.text):
            return None
        question, knows = last_question(meaning.text), self._knows(meaning.text)
        is_apart = first.choice and question != meaning.text and knows < Knows.ITS_OWN
        if is_apart and self.has_a_rule_on(question):
            both = Intent(self._documents, question), first  # "It is broken. Is it under warranty?"
            return replace(meaning, intents=both, maybe=(), score=max(meaning.score, SURE))
        # "I have a nut allergy, is the butter safe?" is only a little like a problem.
        is_a_guess = first.choice and meaning.score < GUESS
        is_a_guess = is_a_guess and not self.phrasebook.has("about_an_order", meaning.text)
        if knows < (Knows.PERHAPS if is_a_guess else Knows.ITS_OWN):
            return None
        intent = Intent(self._documents, meaning.text, then=first.tool if meaning.sure else "")
        return replace(meaning, intents=(intent,), maybe=(), score=max(meaning.score, SURE))

    def _knows(self, question: str) -> Knows:
        """Documents that are kept elsewhere cannot be asked beforehand."""
        knows = self.tools[self._documents].knows if self._documents else None
        return knows(question, self.phrasebook.language) if knows else Knows.NOT_AT_ALL

    def _is_own_affair(self, meaning: Meaning, first: Intent, focus: str) -> bool:
        """A FAQ may ask "Where is my order?" too, but a tool that can tell does better."""
        if not self._takes_a_code(first.tool):
            return False
        if first.fact and first.tool == focus:
            return not meaning.is_general or self._knows(meaning.text) < Knows.ITS_OWN
        return not meaning.is_general and not self.phrasebook.has("how_to", meaning.text)

    def _next_step(self, question: str) -> str:
        """The change that "How do I return something?" is about, to be offered after the policy."""
        if not self.phrasebook.has("how_to", question):
            return ""
        for label, score in self._ranked(question)[:3]:
            if label.tool and self.tools[label.tool].changes_things and score >= POSSIBLE / 2:
                # A question on paying is near to a payment problem, and asks to report none.
                if label.choice:
                    is_meant = self.phrasebook.has("what_if", question)
                else:
                    is_meant = score >= SURE or self._guards.names(label.tool, question)
                is_meant &= not self.instead_of(label.tool, question)  # "cancel my subscription"
                return label.tool if is_meant and self._takes_a_code(label.tool) else ""
        return ""

    def _wants_person(self, text: str) -> bool:
        patterns = self.phrasebook.patterns
        asked = patterns["wants_person"].finditer(text)
        is_asked = any(
            not patterns["no_person"].search(text[: each.start()].rstrip()) for each in asked
        )
        return bool(self.person) and is_asked and not self.phrasebook.has("identity", text[-40:])

    def _is_value(self, clause: str) -> bool:
        has_one = re.search(r"[\d@]", in_digits(clause, self.phrasebook))
        return bool(has_one) and self._whole(clause).remark is Remark.GIVING


def _first_words(texts: Sequence[str]) -> set[str]:
    return {word.lower() for text in texts for word in text.split()[:1]}


def _intent(label: Label, words: str) -> Intent:
    return Intent(label.tool, words, label.choice, label.fact)
