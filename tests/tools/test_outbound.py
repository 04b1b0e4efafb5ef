import gzip
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.support.tls import self_signed
from tests.support.waiting import eventually
from tests.tools.servers import WebServer
from tools.outbound import MAX_REPLY_BYTES, OutboundError, is_public, send


def get(url, timeout_s=20, **options):
    return send("GET", url, timeout_s=timeout_s, **options)


@pytest.fixture
def unlisted():
    yield (server := WebServer())
    server.stop()


@pytest.fixture
def resolver(monkeypatch):
    """Names that lead to these addresses, and no others."""
    names, real = {}, socket.getaddrinfo

    def resolve(host, port, *args, **kwargs):
        if host not in names:
            raise socket.gaierror
        return [found for address in names[host] for found in real(address, port, *args, **kwargs)]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return names


@pytest.mark.parametrize(
    "address",
    """0.0.0.0 127.0.0.2 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 fe80::1 fd00::1 ff0e::1 ::ffff:10.0.0.1 ::ffff:100.64.0.1 64:ff9b::a00:1
    2002:a00:1:: 2001::1 2001:db8::1""".split(),  # noqa: SIM905
)
def test_a_special_address_is_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.215.14", "100.128.0.1", "2606:2800:21f::1"])
def test_an_ordinary_address_is_public(address):
    assert is_public(address)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "127.1", "0x7f.1"])
def test_loopback_is_refused_however_it_is_spelt(unlisted, host):
    with pytest.raises(OutboundError, match="VOICEAPP_ALLOWED_PRIVATE_HOSTS") as refusal:
        get(f"http://{host}:{unlisted.port}/")

    assert not refusal.value.unsure
    assert not unlisted.requests


def test_a_name_that_leads_to_a_private_address_is_refused(unlisted, resolver):
    resolver["stock.test"] = ["127.0.0.1"]

    with pytest.raises(OutboundError, match="private"):
        get(f"http://stock.test:{unlisted.port}/")


def test_a_listed_name_is_reached_under_that_name(unlisted, resolver, settings):
    resolver["stock.test"] = ["127.0.0.1"]
    settings.ALLOWED_PRIVATE_HOSTS = ["Stock.test"]

    get(f"http://stock.test:{unlisted.port}/")

    assert unlisted.requests[0].headers["Host"] == f"stock.test:{unlisted.port}"


def test_an_unknown_name_is_named(resolver):
    with pytest.raises(OutboundError, match=r"No server is named nowhere\.test"):
        get("http://nowhere.test/")


def test_a_redirect_to_an_unlisted_private_address_is_refused(web, unlisted):
    web.answers(b"", 302, Location=unlisted.url)

    with pytest.raises(OutboundError, match="private"):
        get(web.url)
    assert not unlisted.requests


def test_headers_do_not_follow_a_redirect_to_another_server(web, start):
    other = start(WebServer())
    web.answers(b"", 302, Location=other.url)

    assert get(web.url, headers={"X-Api-Key": "s3cret"}).status_code == 200
    assert "X-Api-Key" not in other.requests[0].headers


def test_a_post_is_not_turned_into_a_get(web):
    web.answers(b"", 301, Location="/moved")

    with pytest.raises(OutboundError, match="redirects"):
        send("POST", web.url, json={}, timeout_s=20)
    assert len(web.requests) == 1


def test_a_loop_of_redirects_ends(web):
    web.answers(b"", 302, Location="/again")

    with pytest.raises(OutboundError, match="too many"):
        get(web.url)


def test_one_request_never_carries_the_cookies_of_another(web):
    web.answers({}, Set_Cookie="customer=ada")

    get(web.url)
    get(web.url)

    assert "Cookie" not in web.requests[1].headers


def test_a_compressed_reply_is_read(web):
    web.answers(gzip.compress(b'{"stock": 4}'), Content_Encoding="gzip")

    assert get(web.url).json() == {"stock": 4}


def test_a_reply_is_measured_after_it_is_decompressed(web):
    web.answers(gzip.compress(bytes(MAX_REPLY_BYTES + 1)), Content_Encoding="gzip")

    with pytest.raises(OutboundError, match="over 2 MB"):
        get(web.url)


def test_the_deadline_covers_a_reply_that_drips(web):
    web.drips()

    with pytest.raises(OutboundError) as failure:
        get(web.url, timeout_s=0.5)

    assert failure.value.timed_out


def test_a_certificate_that_nobody_vouches_for_is_refused(start, tmp_path):
    tls, _certificate = self_signed(tmp_path)
    server = start(WebServer(tls))

    with pytest.raises(OutboundError, match="CERTIFICATE_VERIFY_FAILED"):
        get(f"https://{server.host}/")


def test_requests_to_a_hung_server_leave_connections_for_others(web, settings):
    with ThreadPoolExecutor(210) as threads, ExitStack() as sockets:
        hung = sockets.enter_context(socket.create_server(("127.0.0.1", 0), backlog=210))
        hung.settimeout(10)
        settings.ALLOWED_PRIVATE_HOSTS += [host := f"127.0.0.1:{hung.getsockname()[1]}"]
        for _ in range(210):
            threads.submit(send, "GET", f"http://{host}/", timeout_s=30)
            sockets.enter_context(hung.accept()[0])

        assert send("GET", web.url, timeout_s=10).status_code == 200


def test_name_lookups_that_hang_hold_up_no_other(web, monkeypatch):
    look_up, hung, over = socket.getaddrinfo, [], threading.Event()

    def resolver(host, *args, **kwargs):
        if host == "slow.invalid":
            hung.append(host)
            over.wait(30)
            raise socket.gaierror
        return look_up(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", resolver)
    with ThreadPoolExecutor(40) as threads, ExitStack() as ending:
        ending.callback(over.set)
        for _ in range(40):
            threads.submit(send, "GET", "http://slow.invalid/", timeout_s=30)
        eventually(lambda: len(hung) == 40)

        assert send("GET", web.url, timeout_s=10).status_code == 200
