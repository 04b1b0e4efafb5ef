from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from tools.language.model_files import ModelMissing
from tools.models import Lesson
from voiceapp.calls.models import Agent, Entry
from voiceapp.desk.models import Topic
from voiceapp.desk.roles import Role, StaffRequest, requires
from voiceapp.desk.teaching import changes, saved_calls, topics
from voiceapp.desk.teaching.review import question_in
from voiceapp.desk.views.lesson_form import MOST_WORDINGS, LessonForm
from voiceapp.desk.views.paging import page_of

TURNS_LISTED = 3


@requires(Role.SUPERVISOR)
def topic_list(request: StaffRequest) -> HttpResponse:
    topics.collect_latest()
    shown = "dismissed" if request.GET.get("show") == "dismissed" else "open"
    page = page_of(topics.listed(dismissed=shown == "dismissed"), request)
    rows = topics.latest_turns(page.rows, TURNS_LISTED).items()
    return render(
        request, "desk/teaching/topics.html", {"shown": shown, "page": page, "rows": rows}
    )


@requires(Role.SUPERVISOR)
@require_POST
def dismiss(request: StaffRequest, id: int) -> HttpResponse:
    is_dismissed = "restore" not in request.POST
    Topic.objects.filter(pk=id).update(is_dismissed=is_dismissed)
    if is_dismissed:
        messages.success(request, _("The question is now under Dismissed."))
    return redirect("desk:teaching")


@requires(Role.SUPERVISOR)
def teach_topic(request: StaffRequest, id: int) -> HttpResponseBase:
    """Its calls may be erased while the form is open, and what was typed is then still taught."""
    if not (topic := Topic.objects.filter(pk=id).first()):
        return new_lesson(request) if request.POST else redirect("desk:teaching")
    turns = topics.latest_turns([topic], MOST_WORDINGS).get(topic, [])
    engine = saved_calls.Engine(topic.agent, topic.language)
    return _teach(request, engine, [each.entry for each in turns], topic=topic, turns=turns)


@requires(Role.SUPERVISOR)
def teach_turn(request: StaffRequest, id: int) -> HttpResponse:
    """Any turn of a past call, such as one that got a wrong answer."""
    turn = get_object_or_404(Entry, pk=id, kind=Entry.Kind.CALLER)
    return _teach(request, saved_calls.Engine(turn.call.agent, turn.call.language), [turn])


@requires(Role.SUPERVISOR)
def new_lesson(request: StaffRequest) -> HttpResponse:
    choices = [(agent, code) for agent in Agent.objects.all() for code in agent.languages]
    given = request.POST or request.GET
    asked = given.get("agent"), given.get("language")
    chosen = next((each for each in choices if (each[0].slug, each[1]) == asked), choices[0])
    has_many_agents = choices[0][0] != choices[-1][0]
    engine = saved_calls.Engine(*chosen)
    return _teach(request, engine, [], choices=choices, has_many_agents=has_many_agents)


@requires(Role.SUPERVISOR)
def lesson_list(request: StaffRequest) -> HttpResponse:
    """A POST runs the saved calls, as after a change to a tool or a document."""
    page = page_of(Lesson.objects.reverse(), request)
    context: dict[str, Any] = {"shown": "lessons", "page": page}
    if request.method == "POST":
        context["trial"] = _tried(request, changes.try_as_it_is)
    return render(request, "desk/teaching/lessons.html", context)


@requires(Role.SUPERVISOR)
@require_POST
def undo_lesson(request: StaffRequest, id: int) -> HttpResponse:
    """It always asks first, as what was typed is then gone."""
    if lesson := Lesson.objects.filter(pk=id).first():
        trial = _tried(request, lambda: changes.try_undoing(lesson))
        if "anyway" not in request.POST or (trial and not _is_accepted(request, trial)):
            return render(request, "desk/teaching/undo.html", {"lesson": lesson, "trial": trial})
        changes.undo(lesson, request.user)
        messages.success(request, _("The lesson is undone."))
    return redirect("desk:lessons")


def _teach(
    request: StaffRequest,
    engine: saved_calls.Engine,
    said: list[Entry],
    topic: Topic | None = None,
    **context: Any,
) -> HttpResponse:
    form = LessonForm(request.POST or None, engine, [question_in(each.text) for each in said])
    action, trial = request.POST.get("action"), None
    if action == "find":
        form.errors.clear()
    elif form.is_valid():
        lesson = form.lesson()
        trial = _tried(request, lambda: changes.try_teaching(lesson))
        if trial and action != "try" and _is_accepted(request, trial):
            changes.teach(lesson, topic, request.user)
            text = _(
                "The next call will use this lesson. Saved calls: %(passed)d of %(count)d pass."
            )
            messages.success(request, text % {"passed": trial.passed, "count": trial.count})
            return redirect("desk:teaching")
    context |= {"form": form, "engine": engine, "topic": topic, "trial": trial}
    return render(request, "desk/teaching/lesson.html", context)


def _tried(request: StaffRequest, run: Callable[[], changes.Trial]) -> changes.Trial | None:
    try:
        return run()
    except ModelMissing as error:
        messages.error(request, _("The saved calls could not be run. %s") % error)
        return None


def _is_accepted(request: StaffRequest, trial: changes.Trial) -> bool:
    return not trial.faults or request.POST.get("anyway") == trial.digest
