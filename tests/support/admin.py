"""Filling in an admin's form as a browser would, without one."""

from collections import defaultdict

from bs4 import BeautifulSoup


def submit(client, url, /, **typed):
    """Send the page's form as it stands, but for what is `typed`, and follow where it leads."""
    return submit_page(client.get(url), **typed)


def submit_page(response, /, **typed):
    """The same, for a page that was opened earlier."""
    page = BeautifulSoup(response.text, "lxml")
    data = defaultdict(list)
    for box in page.select("#content form :is(input, select, textarea)[name]:not(template *)"):
        if box.name == "select":
            data[box["name"]].append((box.select_one("[selected]") or box.option)["value"])
        elif box.name == "textarea":
            data[box["name"]].append(box.text.removeprefix("\n"))
        elif box.get("type") != "checkbox":
            data[box["name"]].append(box.get("value", ""))
        elif box.has_attr("checked"):
            data[box["name"]].append(box.get("value", "on"))
    return response.client.post(response.wsgi_request.get_full_path(), data | typed, follow=True)


def errors_in(response):
    """What an add or change form complained of, if anything."""
    return " ".join(str(text) for each in response.context.get("errors") or [] for text in each)
