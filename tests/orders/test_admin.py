from datetime import time, timedelta
from pathlib import Path

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from playwright.sync_api import expect

from orders.cases.filing import file_case
from orders.importing import uploads
from orders.models import Customer, Order, Source, Upload
from orders.store.records import ShipmentRecord
from tests.support.admin import submit
from tests.support.pages import visit
from tools.concurrency.leases import WORK
from tools.definitions.credentials import MASK

ADMIN = "/admin/orders"


def form_data(form):
    values = {field.html_name: field.value() for field in form}
    return {name: v for name, v in values.items() if v is not None and v is not False}


@pytest.fixture
def upload(admin_client, shop):
    def send(text):
        file = SimpleUploadedFile("orders.csv", text.encode())
        return admin_client.post(
            f"{ADMIN}/upload/add/", {"file": file, "shop": shop.pk}, follow=True
        )

    return send


def press_import(client, preview, **changes):
    data = form_data(preview.context["mapping"]) | changes | {"import": ""}
    return client.post(preview.request["PATH_INFO"], data, follow=True)


def test_a_manager_corrects_and_imports_a_large_file_in_a_browser(
    server, chromium, admin_client, tmp_path
):
    rows = "".join(f"B-{n},Unterwegs,03/04/2026,{'x' * 100}\n" for n in range(2000))
    (path := tmp_path / "orders.csv").write_text(f"Bestellung,Status,Date,Note\n{rows}")
    cookie = {"name": "sessionid", "value": admin_client.cookies["sessionid"].value}
    with visit(chromium(), f"{server.url}/admin/login/") as page:
        page.context.add_cookies([cookie | {"url": server.url}])
        page.goto(f"{server.url}{ADMIN}/order/")
        page.get_by_role("link", name="Import orders").click()
        page.wait_for_url("**/add/")
        page.set_input_files("[name=file]", path)
        page.get_by_role("button", name="Check the file").click()
        page.get_by_label("Bestellung").select_option("number")
        page.get_by_role("button", name="Check again").click()
        page.get_by_label("Unterwegs").select_option("shipped")
        page.get_by_label("Dates such as").select_option("day-first")
        page.get_by_role("button", name="Check again").click()
        expect(page.get_by_text("Does the day or the month")).to_have_count(0)
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_text("Imported: 2000 new.")).to_be_visible()

    assert Order.objects.filter(status="shipped", placed_at__month=4).count() == 2000
    assert Upload.objects.get().exported_at.timestamp() == pytest.approx(
        path.stat().st_mtime, abs=0.01
    )


def test_refused_rows_are_shown_as_text_and_hold_the_import_until_skipped(admin_client, upload):
    preview = upload("Order,Total,<i>x</i>\n1,5,<u>\n2,<b>five</b>,\n")
    assert "“&lt;b&gt;five&lt;/b&gt;” is not a number" in preview.text
    assert "<i>x" not in preview.text
    assert "<u>" not in preview.text

    press_import(admin_client, preview)
    assert not Order.objects.exists()

    assert "Rows skipped: 1" in press_import(admin_client, preview, skip_refused="on").text
    assert Order.objects.count() == 1


def test_the_total_is_offered_as_proof_when_orders_have_no_other(admin_client, upload, stranger):
    preview = upload("Reference,Status,Total\nQWERTY,Shipped,55.00\n")
    assert preview.context["preview"]["unprovable"] == 1

    press_import(admin_client, preview, total_is_proof="on")

    assert stranger.check("QWERTY", total="fifty-five euros")["status"] == "shipped"


def test_a_correction_is_imported_with_one_press(admin_client, upload):
    preview = upload("Order,Status,Code\n1,Shipped,X123\n")

    done = press_import(admin_client, preview, **{"column-2": "tracking_number"})

    assert "Imported: 1 new." in done.text
    assert Order.objects.get().shipments.get().tracking_number == "X123"


def test_a_correction_that_touches_other_orders_is_shown_first(admin_client, upload, add_order):
    add_order("7")
    preview = upload("Order,Status,Code\n1,Shipped,7\n")

    again = press_import(admin_client, preview, **{"column-2": "number"})
    assert "Nothing was imported yet" in again.text
    assert Order.objects.get().status == "processing"

    press_import(admin_client, again)
    assert Order.objects.get().status == "shipped"


def test_a_tick_does_not_skip_rows_that_only_a_correction_refuses(admin_client, upload):
    preview = upload("Order,Total,Code\n1,5,five\n2,six,six\n3,7,7\n")

    again = press_import(admin_client, preview, skip_refused="on", **{"column-2": "total"})

    assert "Nothing was imported yet" in again.text
    assert not Order.objects.exists()


@pytest.mark.parametrize(
    ("title", "status", "is_missed"),
    [("Code", "Shipped", True), ("Code", "Picking", False), ("Consignment No", "Shipped", False)],
)
def test_shipped_orders_with_no_tracking_column_are_noted(upload, title, status, is_missed):
    preview = upload(f"Order,Status,{title}\n1,{status},QM123456785GB\n")

    assert ("Tracking number" in " ".join(preview.context["preview"]["notes"])) == is_missed


def test_a_line_that_is_passed_over_is_named_as_one(upload):
    assert "notes or sums: line 3." in upload("Order,Status,Total\n1,Shipped,5\n,TOTAL,5\n").text


def test_orders_that_would_go_back_are_listed_and_wait_for_a_tick(admin_client, upload, add_order):
    add_order("1", status="delivered")

    for tick, status in ({}, "delivered"), ({"may_go_back": "on"}, "shipped"):
        preview = upload("Order,Status\n1,Shipped\n")
        assert "Delivered → Shipped" in preview.text
        press_import(admin_client, preview, **tick)
        assert Order.objects.get().status == status


def test_an_upload_is_read_once(admin_client, upload):
    preview = upload("Order,Status\n1,Shipped\n")
    (path := Path(Upload.objects.get().file.path)).write_text("not read again")
    checked = path.with_name(f"checked {Upload.objects.get().pk}")
    assert checked.exists()

    assert "Imported: 1 new." in press_import(admin_client, preview).text
    assert not checked.exists()


def test_an_upload_is_read_again_if_what_was_kept_is_not_ours(admin_client, upload):
    preview = upload("Order,Status\n1,Shipped\n")
    stored = Upload.objects.get()
    checked = Path(stored.file.path).with_name(f"checked {stored.pk}")
    checked.write_bytes(checked.read_bytes().replace(b"shipped", b"pending"))

    press_import(admin_client, preview)

    assert Order.objects.get().status == "shipped"


def test_an_unreadable_upload_says_why(upload):
    assert "No table was found" in upload("Dear Sir\n").text


def test_an_uploaded_file_is_deleted_once_imported_or_a_day_old(admin_client, upload):
    preview = upload("Order,Status\n1,Shipped\n")
    upload("Order,Status\n2,Shipped\n")
    paths = [Path(each.file.path) for each in Upload.objects.all()]

    press_import(admin_client, preview)
    assert sum(path.exists() for path in paths) == 1
    Upload.objects.update(created_at=timezone.now() - timedelta(days=2))
    uploads.drop_expired()

    assert not any(path.exists() for path in paths)


def test_an_import_whose_worker_died_is_taken_up_again(upload, admin_client, quick_leases):
    upload("Order,Status\n1,Shipped\n")
    progress = f"{ADMIN}/upload/{Upload.objects.get().pk}/change/"
    Upload.objects.update(state="writing", worked_at=timezone.now() + timedelta(minutes=1))
    assert "the work goes on" in admin_client.get(progress).text
    assert not WORK.release_lapsed(uploads.unfinished())
    Upload.objects.update(worked_at=timezone.now() - timedelta(seconds=10))
    assert "Waiting for a worker" in admin_client.get(progress).text

    uploads.work_on(*WORK.release_lapsed(uploads.unfinished()))

    assert Order.objects.count() == 1


def test_staff_who_may_only_view_cannot_import(client, django_user_model):
    user = django_user_model.objects.create(username="viewer", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")

    assert client.get(f"{ADMIN}/upload/add/").status_code == 403
    assert "Import orders" not in client.get(f"{ADMIN}/order/").text


@pytest.mark.parametrize(
    "term",
    [
        "1042",
        "cmd-1042",
        "ADA@example.com",
        "byron elise",
        "ÉLISE",
        "07700900123",
        "sw1a1aa",
        "jd01 4",
    ],
)
def test_orders_are_found_by_what_a_customer_gives(admin_client, add_order, term):
    order = add_order(name="Élise Byron", shipments=(ShipmentRecord("DHL", "JD014"),))
    other = {"name": "Bo Byron", "phone": "+44 7700 901042", "postcode": "N1 9GU"}
    add_order("CMD-2000", email="bo@example.com", **other)

    found = admin_client.get(f"{ADMIN}/order/", {"q": term}).context["cl"].result_list

    assert list(found) == [order]


def test_chosen_orders_are_exported(admin_client, add_order):
    data = {"action": "export", "_selected_action": add_order().pk}

    assert "CMD-1042,processing,71.51" in admin_client.post(f"{ADMIN}/order/", data).text


def test_a_request_on_a_proof_is_marked_wherever_it_shows(admin_client, add_order):
    request = file_case("cancellation", order=(order := add_order()))

    for path in (
        "case/",
        f"case/{request.pk}/change/",
        f"order/{order.pk}/change/",
    ):
        assert "identity not confirmed" in admin_client.get(f"{ADMIN}/{path}").text


def test_closing_a_request_dates_it(admin_client, add_order):
    request = file_case("cancellation", order=add_order())

    admin_client.post(f"{ADMIN}/case/{request.pk}/change/", {"state": "done"})

    request.refresh_from_db()
    assert (request.state, bool(request.closed_at)) == ("done", True)


def test_a_customers_page_lists_their_orders(admin_client, add_order):
    add_order()

    assert (
        "CMD-1042" in admin_client.get(f"{ADMIN}/customer/{Customer.objects.get().pk}/change/").text
    )


def test_a_webhook_needs_a_secret_which_is_never_shown(admin_client, shop):
    data = {"name": "Store", "shop": shop.pk, "kind": "shopify"}
    assert "needs a secret" in admin_client.post(f"{ADMIN}/source/add/", data).text

    page = admin_client.post(
        f"{ADMIN}/source/add/", data | {"new_secret": "hush-hush"}, follow=True
    )

    source = Source.objects.get(kind="shopify")
    assert source.secret == "hush-hush"
    assert f"/webhooks/{source.token}/" in page.text
    assert "hush-hush" not in page.text


def test_each_source_shows_its_age(admin_client, shop, add_order):
    add_order(source=shop.sources.create(name="Files"), as_of=timezone.now() - timedelta(days=3))

    assert "3\xa0days ago" in admin_client.get(f"{ADMIN}/source/").text


def test_the_shops_page_maps_a_word_and_adds_a_delivery_option(admin_client, shop, load, ada):
    load("Order,Status,Email\n1,With courier,ada@example.com\n")
    page = admin_client.get(url := f"{ADMIN}/shop/{shop.pk}/change/")
    data = form_data(page.context["adminform"].form)
    for inline in page.context["inline_admin_formsets"]:
        for form in (inline.formset.management_form, *inline.formset):
            data |= form_data(form)
    option = {"name": "Express", "min_days": 1, "max_days": 1, "weekdays": ["5", "0"]}
    option["name_by_language_fr"] = "La livraison express"
    data |= {f"delivery_options-0-{name}": value for name, value in option.items()}
    data |= {"delivery_options-TOTAL_FORMS": 1, "status_words-0-status": "shipped"}

    assert admin_client.post(url, data | {"request_kinds": ["exchange"]}).status_code == 302

    shop.refresh_from_db()
    assert shop.request_kinds == ["exchange"]
    assert shop.delivery_options.get().name_by_language == {"fr": "La livraison express"}
    assert ada.check("1")["status"] == "shipped"
    assert ada.run("delivery_schedule")["summary"].endswith("on Monday and Saturday.")


@pytest.mark.parametrize("typed", ["14:00", "2pm", "2 PM", "2:00 pm", "14h", "14h00"])
def test_a_time_is_taken_as_people_type_it(admin_client, shop, typed):
    option = shop.delivery_options.create(name="Express", min_days=1, max_days=1)

    submit(
        admin_client, f"{ADMIN}/shop/{shop.pk}/change/", **{"delivery_options-0-order_by": typed}
    )

    option.refresh_from_db()
    assert option.order_by == time(14)


def test_the_shops_page_shows_that_a_secret_is_stored(admin_client, shop):
    url, sign = f"{ADMIN}/shop/{shop.pk}/change/", f'placeholder="{MASK}"'
    assert sign not in admin_client.get(url).text

    submit(admin_client, url, new_secret="long enough")

    assert sign in admin_client.get(url).text


def test_a_value_that_would_go_back_is_listed_with_its_name(upload, add_order):
    for postcode in "75001", "69002":
        add_order("1", postcode=postcode)

    assert "Postcode · 69002 → 75001" in upload("Order,Status,Postcode\n1,Paid,75001\n").text


def test_a_date_with_no_time_is_shown_without_one(admin_client, load):
    load("Order,Date,Status,Date shipped\n1,2026-04-01,Shipped,2026-04-02 09:30")

    listed = admin_client.get("/admin/orders/order/").text
    shown = admin_client.get(f"/admin/orders/order/{Order.objects.get().pk}/change/").text

    assert "April 1, 2026<" in listed
    assert "April 1, 2026<" in shown
    assert "April 2, 2026, 9:30" in shown
