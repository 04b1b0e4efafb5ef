"""Two servers and two workers behind nginx, as docs/deployment.md sets them up."""

import json
import os
import re
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx2
import pytest
from django.core.exceptions import ValidationError
from websockets.sync.client import connect

from tests.fakes.dns import FakeDns
from tests.support.caller import post_call
from tests.support.programs import ROOT, Program, find, free_port
from tests.support.tls import self_signed
from tests.support.waiting import eventually
from tools.models import ToolConfig


def operator_socket(site, server):
    site.env["DJANGO_SUPERUSER_PASSWORD"] = "a long password"
    site.run("createsuperuser", "--noinput", "--username", "ada", "--email", "")
    with httpx2.Client(base_url=server.url, trust_env=False) as browser:
        token = browser.get("/desk/sign-in/").cookies["csrftoken"]
        form = {"username": "ada", "password": "a long password", "csrfmiddlewaretoken": token}
        session = browser.post("/desk/sign-in/", data=form).cookies["sessionid"]
    return connect(
        f"{server.url.replace('http', 'ws')}/desk/socket/",
        origin=server.url,
        additional_headers={"Cookie": f"sessionid={session}"},
        proxy=None,
    )


def test_the_caller_the_operator_and_the_tool_are_each_in_a_process_of_their_own(site):
    one, other = site.start(site.server()), site.start(site.server("--server", "uvicorn"))
    tools = site.start(site.worker("--queues", "tools"))
    site.start(site.worker("--queues", "background"))
    site.let_tools_finish()
    caller = site.dial(one)

    with operator_socket(site, other) as desk:

        def wait_for(text):
            eventually(lambda: text in str(desk.recv(30)))

        desk.send(json.dumps({"type": "watch", "call": caller.id}))
        wait_for("watching")
        site.provider.will_call("look")
        assert caller.ask("Where is it?") == "Found it."
        assert site.runs_of("looked") == [tools.process.pid]
        wait_for("Found it.")

        desk.send(json.dumps({"type": "take", "call": caller.id}))
        caller.gets("state", state="operator")
        desk.send(b"AB" * 480)
        caller.until(lambda: b"AB" * 480 in caller.audio)
        eventually(lambda: caller.socket.send(b"CD" * 480) or "CDCD" in str(desk.recv(30)))

        desk.send(json.dumps({"type": "hand_back"}))
        caller.gets("state", state="agent")
    assert caller.ask("Hello again") == "I see."

    path = caller.ask_to_resume()
    caller.drop()
    astray = caller.resumed(other.url, path)
    astray.is_hung_up_on()
    assert astray.socket.close_code == 4503  # to be tried again, until it reaches the right one
    assert caller.resumed(one.url, path).hears("Found it.")


def test_the_rate_of_calls_is_limited_across_servers(site):
    site.env["VOICEAPP_CALLS_PER_MINUTE_PER_IP"] = "3"
    urls = [site.start(site.server()).url for _ in range(2)]

    with ThreadPoolExecutor(12) as threads:
        statuses = [response.status_code for response in threads.map(post_call, urls * 6)]

    assert sorted(statuses) == [201] * 3 + [429] * 9


def test_lines_are_limited_across_servers(site):
    site.env["VOICEAPP_MAX_CALLS"] = "3"
    urls = [site.start(site.server()).url for _ in range(2)]
    addresses = [post_call(url).json()["socket_url"] for url in urls * 6]

    with ThreadPoolExecutor(12) as threads, ExitStack() as sockets:

        def is_refused(address):
            return "lines are busy" in str(
                sockets.enter_context(connect(address, proxy=None)).recv(30)
            )

        assert sum(threads.map(is_refused, addresses)) == 9


def test_an_address_cannot_be_forged_without_a_proxy(site):
    post_call(site.start(site.server()).url, headers={"X-Forwarded-For": "203.0.113.9"})

    assert site.sql("SELECT address FROM calls_call") == [("127.0.0.1",)]


def nginx_for(dns, server_port, port, folder):
    """The shipped configuration, with this machine's addresses and a certificate of its own."""
    self_signed(folder)
    site = (
        (ROOT / "deploy" / "nginx.conf")
        .read_text()
        .replace("127.0.0.11", f"127.0.0.1:{dns.port}")
        .replace(":8000", f":{server_port}")
        .replace("listen 443", f"listen 127.0.0.1:{port}")
        .replace("/etc/nginx/tls", str(folder))
    )
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder}; " for kind in kinds)
    top = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{top} http {{ access_log off; {paths} {site} }}")
    return Program([find("nginx"), "-e", os.devnull, "-c", folder / "nginx.conf"], port)


def test_a_call_goes_through_nginx_and_tls_from_its_true_address(site, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    public = f"https://127.0.0.1:{port}"
    site.env |= {"VOICEAPP_PUBLIC_URL": public, "VOICEAPP_TRUSTED_PROXIES": "127.0.0.1"}
    dns = site.stack.enter_context(FakeDns("127.0.0.1"))
    site.start(nginx_for(dns, site.start(site.server()).port, port, folder))
    tls = ssl.create_default_context(cafile=folder / "certificate.pem")
    from_elsewhere = httpx2.HTTPTransport(verify=tls, local_address="127.0.0.7")

    with httpx2.Client(transport=from_elsewhere, trust_env=False) as browser:
        headers = {"Origin": public, "X-Forwarded-For": "203.0.113.9"}
        call = browser.post(f"{public}/api/calls/", json={}, headers=headers).json()
        page = browser.get(public)
    with connect(call["socket_url"], ssl=tls, proxy=None) as socket:
        eventually(lambda: "Hello" in str(socket.recv(30)))

    assert site.sql("SELECT address FROM calls_call") == [("127.0.0.7",)]
    assert "max-age" in page.headers["Strict-Transport-Security"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout


@contextmanager
def answering(status, address, port):
    """A server that answers any POST with its own address."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(address.encode())

    with HTTPServer((address, port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield
        server.shutdown()


def test_nginx_passes_over_a_draining_server_and_follows_one_that_moves(tmp_path):
    port, behind = free_port(), free_port()
    with (
        FakeDns("127.0.0.2", "127.0.0.3") as dns,
        nginx_for(dns, behind, port, tmp_path),
        answering(503, "127.0.0.2", behind),
        answering(200, "127.0.0.3", behind),
        answering(200, "127.0.0.4", behind),
    ):
        tls = ssl.create_default_context(cafile=tmp_path / "certificate.pem")

        def answered_by():
            url = f"https://127.0.0.1:{port}/api/calls/"
            return httpx2.post(url, verify=tls, trust_env=False).text

        assert {answered_by() for _ in range(8)} == {"127.0.0.3"}
        dns.addresses = ["127.0.0.4"]
        eventually(lambda: answered_by() == "127.0.0.4")


def test_the_database_password_of_compose_may_hold_any_character(installation, postgres):
    password = "a/b#c@d%2F:?"
    compose = (ROOT / "deploy" / "compose.yaml").read_text()
    for name, value in re.findall(r"(DATABASE_URL|PGPASSWORD): ((?:\$\{.*?\}|\S)+)", compose):
        value = value.replace("@postgres/voiceapp", f"@127.0.0.1:{postgres.port}/postgres")
        value = value.replace("//voiceapp", "//postgres")
        installation.env[name] = re.sub(r"\$\{POSTGRES_PASSWORD.*?\}", password, value)
    script = "from django.db import connection as c; c.connect(); print(c.connection.info.password)"

    assert installation.run("shell", "-v0", "-c", script).stdout == f"{password}\n"


def test_compose_gives_a_worker_longer_to_stop_than_any_tool_may_take():
    compose = (ROOT / "deploy" / "compose.yaml").read_text()
    grace = re.search(r"--queues tools\n +stop_grace_period: (\d+)s", compose)

    assert grace
    with pytest.raises(ValidationError):
        ToolConfig._meta.get_field("timeout_s").run_validators(int(grace[1]))
