"""Calls that are going badly, from the caller's socket to the board."""

from django.utils.html import strip_tags

from tests.support.waiting import eventually


def test_a_call_that_goes_badly_moves_up_the_board_with_its_reasons(provider, dial, staff):
    calm, cross = dial(), dial()
    calm.hears("help")
    for words, reply in (("Blah", "I didn't get that."), ("Useless!", "I don't know.")):
        provider.will_say(reply)
        cross.ask(words)

    def board():
        callers = staff.get("/desk/").context["callers"]
        return [(str(caller.call.pk), caller.call.concerns) for caller in callers]

    eventually(lambda: board() == [(cross.id, ["anger", "misses"]), (calm.id, [])])
    shown = strip_tags(staff.get("/desk/", headers={"Accept-Language": "fr"}).text)
    assert all(each in shown for each in ("1 en difficulté", "Semble en colère", "Échecs répétés"))


def test_an_open_board_is_told_of_a_concern(fake_xai, dial, sit, operator):
    headset = sit(operator)
    headset.send("watch")
    eventually(lambda: headset.got("watching"))
    caller = dial()

    def announcements():
        return sum(piece["what"] == "call" for piece in headset.news)

    eventually(lambda: announcements() >= 1)
    caller.ask("It caught fire")
    eventually(lambda: announcements() >= 2)
