from typing import Any

from django import forms
from django.db.models import TextChoices
from django.utils.translation import get_language_info
from django.utils.translation import gettext_lazy as _

from tools.documents import search
from tools.documents.keywords import wording
from tools.kinds.file_search import FileSearch
from tools.masking import without_written_cards
from tools.models import Lesson, Passage
from voiceapp.desk.teaching.review import MOST_QUESTION_CHARS
from voiceapp.desk.teaching.saved_calls import Engine, has_our_documents
from voiceapp.providers.builtin.understanding.language_switch import spoken_in
from voiceapp.providers.builtin.understanding.phrasebook import phrasebook_for

MOST_LESSONS = 500
MOST_WORDINGS = 10
MOST_ANSWER_CHARS = 500  # it is read aloud
PASSAGES_OFFERED = 6
# Only a plain goodbye may hang up, and words are added only to a request that is under way.
UNTEACHABLE_ROLES = ("goodbye", "adds_words", "documents")


class Remedy(TextChoices):
    """Each is the name of the field that it needs."""

    ANSWER = "answer", _("Type an answer")
    PASSAGE = "passage", _("Use a passage")
    TOOL = "tool", _("Send it to a tool")


class LessonForm(forms.Form):
    questions = forms.CharField(
        label=_("What callers say"),
        max_length=MOST_WORDINGS * (MOST_QUESTION_CHARS + 2),
        widget=forms.Textarea({"rows": 4}),
    )
    remedy = forms.ChoiceField(widget=forms.RadioSelect, initial=Remedy.ANSWER)
    answer = forms.CharField(
        label=_("What the agent answers"),
        required=False,
        max_length=MOST_ANSWER_CHARS,
        widget=forms.Textarea({"rows": 3}),
    )
    words = forms.CharField(
        label=_("Find another passage"), required=False, max_length=MOST_QUESTION_CHARS
    )
    passage = forms.ModelChoiceField(
        Passage.objects.none(),
        required=False,
        error_messages={"invalid_choice": _("That document has just changed. Choose again.")},
    )
    tool = forms.ChoiceField(label=_("The tool that it should go to"), required=False)

    def __init__(self, data: Any, engine: Engine, questions: list[str]) -> None:
        super().__init__(data, initial={"questions": "\n".join(questions)})
        self.language, book = engine.language, phrasebook_for(engine.language)
        self.search = next(filter(has_our_documents, engine.tools.values()), None)
        self.collections = FileSearch(self.search.config).collections if self.search else []
        passages = Passage.objects.filter(
            document__collection__name__in=self.collections, language=self.language
        )
        tools = [
            (name, f"{book.title(tool.spec)} ({name})")
            for name, tool in engine.tools.items()
            if tool.spec.role not in UNTEACHABLE_ROLES
        ]
        fields: dict[str, Any] = self.fields
        fields["passage"].queryset, fields["tool"].choices = passages, [("", "–"), *tools]
        fields["remedy"].choices = Remedy.choices if self.search else Remedy.choices[-1:]
        fields["remedy"].initial = fields["remedy"].choices[0][0]

    def passages(self) -> list[Passage]:
        """Those to choose from: the nearest to the words sought, or else to the question."""
        words = (self["words"].value() or self["questions"].value() or "")[:MOST_QUESTION_CHARS]
        return search.nearest(words, self.language, self.collections, PASSAGES_OFFERED)

    def clean_questions(self) -> list[str]:
        lines = [_tidy(line) for line in self.cleaned_data["questions"].splitlines()]
        questions = list({wording(line): line for line in lines if wording(line)}.values())
        if not questions:
            raise forms.ValidationError(_("Write the question in words."))
        if len(questions) > MOST_WORDINGS or max(map(len, questions)) > MOST_QUESTION_CHARS:
            raise forms.ValidationError(
                _("Give at most %(lines)d lines, each of at most %(characters)d characters."),
                params={"lines": MOST_WORDINGS, "characters": MOST_QUESTION_CHARS},
            )
        for question in questions:
            if other := spoken_in(question, self.language):
                name = get_language_info(other)["name_translated"]
                raise forms.ValidationError(
                    _("“%(words)s” is in another language. Make it a new lesson, under %(tab)s."),
                    params={"words": question, "tab": name},
                )
        return questions

    def clean(self) -> dict[str, Any]:
        remedy = self.cleaned_data.get("remedy")
        if remedy and remedy not in self.errors and not self.cleaned_data[remedy]:
            self.add_error(remedy, self.fields[remedy].error_messages["required"])
        if Lesson.objects.count() >= MOST_LESSONS:
            raise forms.ValidationError(
                _("The limit is %(most)d lessons. Move some into a document, and undo them."),
                params={"most": MOST_LESSONS},
            )
        return self.cleaned_data

    def lesson(self) -> Lesson:
        """Not saved."""
        given = self.cleaned_data
        lesson = Lesson(language=self.language, questions=given["questions"], tool=given["tool"])
        if self.search and given["remedy"] != Remedy.TOOL:
            lesson.tool = self.search.spec.name
        if given["remedy"] == Remedy.ANSWER:
            lesson.answer = _tidy(given["answer"])
        elif given["remedy"] == Remedy.PASSAGE:
            lesson.heading, lesson.passage = given["passage"].heading, given["passage"].text
        return lesson


def _tidy(text: str) -> str:
    return " ".join(without_written_cards(text).split())
