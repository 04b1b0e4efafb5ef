import signal
import threading

from tests.fakes.shopify.server import LASTING_TOKEN
from tests.support.connected import is_change
from tests.support.waiting import eventually

APPROVE = """
from orders import tasks
from orders.cases.approving import approve
from orders.cases.filing import file_case
from orders.models import Connection, Shop
from tests.support.connected import copy_order

connection = Connection.objects.create(
    shop=Shop.default(), kind="shopify", url="{url}", access_token="{token}"
)
case = file_case("cancellation", order=copy_order(connection, 1001))
tasks.queue(tasks.carry_out, approve(case, "cancel", {{}}, "operator").pk)
"""


def test_a_cancellation_reaches_the_shop_once_though_its_worker_is_killed(site, shopify):
    shopify.add_order()
    shopify.job_delay_s = None
    is_dead = threading.Event()
    shopify.after_reply = lambda request: is_change(request) and is_dead.wait(60)
    site.env["VOICEAPP_ALLOWED_PRIVATE_HOSTS"] = shopify.host
    site.run("shell", "-c", APPROVE.format(url=shopify.url, token=LASTING_TOKEN))

    worker = site.start(site.worker())
    eventually(lambda: shopify.changes)
    worker.stop(signal.SIGKILL)
    is_dead.set()
    assert site.sql("SELECT state, job FROM orders_approval") == [("sent", "")]
    shopify.run_jobs()
    site.start(site.worker())  # which sweeps as it starts

    eventually(lambda: site.sql("SELECT state FROM orders_case") == [("done",)], 120)
    assert sum(map(is_change, shopify.requests)) == 1
