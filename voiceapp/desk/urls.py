from django.urls import path

from voiceapp.desk.views import (
    account,
    approvals,
    board,
    case,
    email,
    history,
    hours,
    inbox,
    privacy,
    reports,
    team,
)

app_name = "desk"
urlpatterns = [
    path("", board.board, name="board"),
    path("sign-in/", account.sign_in, name="sign-in"),
    path("sign-out/", account.sign_out, name="sign-out"),
    path("password/", account.change_password, name="password"),
    path("email/", email.email, name="email"),
    path("email/<int:id>/again/", email.send_again, name="send-again"),
    path("inbox/", inbox.cases, name="inbox"),
    path("inbox/<int:id>/", case.case, name="case"),
    path("inbox/changes/<int:id>/undo/", case.undo, name="undo"),
    path("inbox/<int:id>/shop/", approvals.approval, name="approval"),
    path("approvals/<int:id>/", approvals.settle, name="settle"),
    path("calls/", history.history, name="history"),
    path("calls/<uuid:id>/", history.call, name="call"),
    path("calls/<uuid:id>/recording.wav", history.recording, name="recording"),
    path("calls/<uuid:id>/rehearsal.jsonl", history.rehearsal, name="rehearsal"),
    path("calls/<uuid:id>/outcome/", history.correct, name="correct"),
    path("reports/", reports.reports, name="reports"),
    path("reports/calls.csv", reports.spreadsheet, name="spreadsheet"),
    path("reports/each-call.csv", reports.call_list, name="call-list"),
    path("hours/", hours.hours, name="hours"),
    path("audit/", team.audit_log, name="audit"),
    path("team/", team.team, name="team"),
    path("team/<int:id>/", team.change_role, name="role"),
    path("customers/", privacy.customer, name="privacy"),
]
