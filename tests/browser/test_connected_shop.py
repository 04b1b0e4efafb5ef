"""From an empty installation to a right answer, with no file."""

from playwright.sync_api import expect

from tests.support.pages import visit


def test_an_owner_connects_a_shop_and_a_caller_hears_its_order(
    fake_shop, server, chromium, admin_client, agent
):
    fake_shop.fill(12)
    fake_shop.ship(fake_shop.add_order(days_ago=2, postcode="75011"), carrier="DPD")
    cookie = {"name": "sessionid", "value": admin_client.cookies["sessionid"].value}
    with visit(chromium(), f"{server.url}/admin/login/") as page:
        page.context.add_cookies([cookie | {"url": server.url}])
        page.goto(f"{server.url}/admin/orders/order/")
        page.get_by_role("link", name="Connected shops").click()
        page.get_by_role("link", name=fake_shop.kind).click()
        page.get_by_label("Shop's address").fill(fake_shop.url)
        for label, value in list(fake_shop.credentials.items())[:2]:
            page.get_by_label(label).fill(value)
        page.get_by_role("button", name="Test the connection").click()
        expect(page.get_by_text("The connection works. The shop shows 13 orders.")).to_be_visible()
        page.get_by_role("button", name="Connect", exact=True).click()
        expect(page.get_by_text("Up to date")).to_be_visible()

        page.goto(server.url)
        page.get_by_role("button", name="Start a call").click()
        expect(page.get_by_role("log")).to_contain_text("How can I help?")
        page.get_by_label("Your message").fill("Where is my order 1013? My postcode is 75011.")
        page.keyboard.press("Enter")
        expect(page.get_by_role("log")).to_contain_text("shipped")
        expect(page.get_by_role("log")).to_contain_text("DPD")
