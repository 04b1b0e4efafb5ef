import io
import zipfile
from datetime import timedelta

import docx
import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tools import files
from tools.concurrency.leases import WORK
from tools.documents import library, reading
from tools.documents.passages import MAX_PASSAGE_CHARS, passages
from tools.language import embedding
from tools.language.model_files import ModelMissing
from tools.models import Document


def split(name, content):
    return list(passages(reading.read(name, content)))


@pytest.mark.parametrize("ending", files.WRITERS)
def test_every_format_gives_the_same_passages(ending):
    assert split(f"a.{ending.upper()}", files.WRITERS[ending]()) == list(files.POLICY.items())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "Wrapping is ~~£5~~ £3."),
        ("a.md", "Wrapping is <del>£5</del> £3."),
        ("a.html", "<p>Wrapping is <s>£6</s> <b style='text-decoration:line-through'>£5</b> £3."),
    ],
)
def test_struck_out_text_is_not_read(name, content):
    assert split(name, content.encode()) == [("", "Wrapping is £3.")]


def test_struck_out_text_of_a_word_document_is_not_read():
    document, file = docx.Document(), io.BytesIO()
    paragraph = document.add_paragraph("Wrapping is ")
    paragraph.add_run("£5 ").font.strike = True
    paragraph.add_run("£3.").font.strike = False
    document.save(file)

    assert split("a.docx", file.getvalue()) == [("", "Wrapping is £3.")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_read_in_the_usual_encodings(encoding):
    text = "Les articles soldés sont échangés sous 30 jours, dès 5 € d’achat."

    assert split("a.txt", text.encode(encoding)) == [("", text)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "We never take back:\n\n- gas\n- ropes\n\nAll else is fine."),
        ("a.txt", "We never take back:\n• gas\n• ropes\n\nAll else is fine."),
        (
            "a.html",
            "<p>We <b>never</b> take back:<ul><li><p>gas<li>ropes</ul><!-- x -->All else is fine.",
        ),
    ],
)
def test_a_list_stays_with_what_introduces_it(name, content):
    texts = [text for _, text in split(name, content.encode())]

    assert texts == ["We never take back: gas; ropes.", "All else is fine."]


def test_ligatures_are_spelt_out_and_figures_left_alone():
    assert split("a.txt", "A ﬁne 1½ m² rug.".encode()) == [("", "A fine 1½ m² rug.")]


def test_a_row_of_a_table_names_its_columns():
    table = b"| Service | Days | Price |\n|-|-|-|\n| Express | 1 | 7.50 |"

    assert split("a.md", table) == [("", "Service: Express, Days: 1, Price: 7.50.")]


def test_a_line_with_no_full_stop_is_not_lost_as_a_heading():
    page = b"## Payment\n\nCards only\n\n## Step 2: delivery\n\nBy van."

    assert split("a.md", page) == [("Payment", "Cards only."), ("Step 2: delivery", "By van.")]


def test_a_pdfs_headers_and_footers_are_left_out():
    pages = [
        ["Acme Cycles", *files.lines({title: text}), f"Page {number} of 3"]
        for number, (title, text) in enumerate(files.POLICY.items(), 1)
    ]

    assert split("a.pdf", files.pdf(pages=pages)) == list(files.POLICY.items())


def test_lines_that_only_look_alike_are_not_taken_for_headers():
    pages = [["Steamer 200", "Use vinegar."], ["Steamer 300", "Use soda."]]

    assert "Steamer 300" in str(split("a.pdf", files.pdf(pages=pages)))


def test_a_documents_title_is_not_a_passage():
    page = b"Delivery information\nCouriers\nWe use two."

    assert split("a.txt", page) == [("Couriers", "We use two.")]


def test_a_numbered_title_heads_a_list_without_bullets():
    page = b"1. Fees\nThere are none.\n2. Exclusions\nSocks\nInsoles"

    assert split("a.txt", page)[-1] == ("2. Exclusions", "Socks; Insoles.")


def test_only_the_main_part_of_a_page_is_read():
    page = b"<header>Basket (0)</header><main><p>We ship daily.</p></main><aside>Offers!</aside>"

    assert split("a.html", page) == [("", "We ship daily.")]


def test_a_question_heads_its_answer():
    faq = b"Q: Do you ship to Canada?\nA: Yes, by air."

    assert split("a.txt", faq) == [("Do you ship to Canada?", "Yes, by air.")]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(["word ", "End. ", "A" * 300, "\n", "\n\n", "- ", ":", "?", "7"])))
def test_passages_are_never_empty_or_too_long(pieces):
    for _, text in split("a.txt", f"Start {''.join(pieces)}".encode()):
        assert 0 < len(text) <= MAX_PASSAGE_CHARS


def test_a_policy_question_is_answered_from_a_pdf(add, ask):
    add("shop_rules.pdf", files.pdf())

    summary = ask("What's your return policy?")["summary"]

    assert summary.startswith("You can return any unused item within 45")


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Can I pay by credit card?", "Visa"),  # by meaning
        ("Mastercard", "Mastercard"),  # by keyword
        ("Can I send a helmet back?", "Helmets"),  # from the end of a passage
    ],
)
def test_the_summary_is_the_sentence_that_answers(add, ask, question, words):
    add("rules.md", files.markdown())

    summary = ask(question)["summary"]

    assert words in summary
    assert "45 days" not in summary


@pytest.mark.parametrize(
    "question", ["Who won the match?", "What is your privacy policy?", " ", "?"]
)
def test_a_question_with_no_answer_gets_none(add, ask, question):
    add("return_policy.md", files.markdown())

    assert ask(question)["error"] == "no_answer"


def test_a_passage_that_only_shares_a_word_is_no_answer(add, ask):
    add("rules.md", files.markdown({"Discounts": "Students get 10% off with a valid ID."}))

    assert "10%" in ask("Is there a discount for undergraduates?")["summary"]
    assert ask("Is there a discount for nurses?").get("error") == "no_answer"


@pytest.mark.parametrize("name", ["returns-policy.pdf", "scan_0042.pdf"])
def test_a_policy_is_summed_up_by_its_rule_not_its_courtesies(add, ask, name):
    policy = {
        "Acme Returns Policy": "We work hard to delight you on every single day of the year.",
        "1. Time allowed": "Unworn items can be sent back within 37 days of delivery.",
        "2. Postage": "We take the price of the return label off your refund.",
    }
    add(name, files.pdf(policy))

    assert "37 days" in ask("What is your return policy?")["summary"]


def test_a_title_tells_two_manuals_apart(add, ask):
    for model, liquid in (("KX200", "vinegar"), ("KX300", "soda")):
        add(f"{model}_manual.md", files.markdown({"Cleaning": f"Clean the tank with {liquid}."}))

    assert "soda" in ask("How do I clean the KX300?")["summary"]
    assert "vinegar" in ask("How do I clean the KX200?")["summary"]


def test_with_no_documents_nothing_is_found(ask):
    assert ask("What's your return policy?")["error"] == "no_answer"


@pytest.mark.parametrize("most", [1, 4, 8])
def test_the_number_of_results_is_honoured(add, declare, use, most):
    add("a.md", files.markdown({f"Zone {n}": f"Shipping costs {n} pounds." for n in range(9)}))

    output = use(declare(type="file_search", max_num_results=most), {"query": "shipping costs"})

    assert len(output["results"]) == most


def test_results_that_would_not_fit_are_dropped_whole_and_counted(add, declare, use):
    text = "Shipping costs " + "very " * 80 + "little."
    add("a.md", files.markdown({f"Zone {n}": text for n in range(20)}))

    output = use(declare(type="file_search", max_num_results=20), {"query": "shipping costs"})

    assert (len(output["results"]), output["results_total"]) == (7, 20)
    assert {each["text"] for each in output["results"]} == {text}


def test_a_tool_searches_only_its_own_collections(add, ask, declare, use):
    add("rules.md", files.markdown(), "trade")
    trade = declare(type="file_search", collections=["trade"])

    assert "five years" in use(trade, {"query": "How long is the warranty?"})["summary"]
    assert ask("How long is the warranty?")["error"] == "no_answer"


def test_only_a_document_in_the_callers_language_is_read(add, ask):
    add("en.md", b"We accept Visa and PayPal for all of your orders.")
    add("fr.md", b"Nous acceptons Visa et PayPal pour toutes les commandes.")

    assert [each["source"] for each in ask("PayPal", language="en")["results"]] == ["en"]
    assert ask("PayPal", language="fr")["results"][0]["source"] == "fr"


def test_answers_follow_a_replacement_and_a_removal(add, ask):
    add("rules.md", files.markdown())
    assert "five years" in ask("How long is the warranty?")["summary"]

    add("rules.md", files.markdown({"Warranty": "Frames are guaranteed for nine years."}))
    assert "nine years" in ask("How long is the warranty?")["summary"]

    Document.objects.filter(file_name="rules.md").delete()
    assert ask("How long is the warranty?")["error"] == "no_answer"


def test_a_damaged_replacement_loses_no_answers(add, ask):
    add("rules.pdf", files.pdf())

    assert "earlier version" in add("rules.pdf", b"broken").problem
    assert "five years" in ask("How long is the warranty?")["summary"]


def zip_bomb():
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(reading.MAX_UNZIPPED_BYTES + 1))
    return saved.getvalue()


def too_many_pages():
    writer = files.pypdf.PdfWriter()
    for _ in range(reading.MAX_PAGES + 1):
        writer.add_blank_page(9, 9)
    writer.write(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("cut.pdf", lambda: files.pdf()[:200], "damaged"),
        ("scan.pdf", lambda: files.pdf({}), "OCR"),
        ("locked.pdf", lambda: files.pdf(password="open sesame"), "password"),
        ("long.pdf", too_many_pages, "2000 pages"),
        ("renamed.docx", files.pdf, "damaged"),
        ("bomb.docx", zip_bomb, "100 MB"),
        ("picture.txt", lambda: bytes(range(256)) * 9, "not text"),
        ("long.md", lambda: b"word " * 1_000_001, "5 million"),
    ],
)
def test_a_file_that_cannot_be_indexed_says_why(add, name, make, reason):
    document = add(name, make())

    assert document.state == "failed"
    assert reason in document.problem


@pytest.mark.parametrize(
    ("name", "size", "reason"), [("a.xls", 1, ".docx"), ("a.md", 21e6, "20 MB")]
)
def test_a_file_of_another_kind_or_size_is_not_stored(db, name, size, reason):
    with pytest.raises(reading.Unreadable, match=reason):
        library.add_document(name, bytes(int(size)))


def test_without_the_model_keywords_serve_until_it_comes(add, ask, monkeypatch):
    def missing(*_):
        raise ModelMissing

    with monkeypatch.context() as patch:
        patch.setattr(embedding, "embed", missing)
        document = add("rules.md", files.markdown())
        assert "Visa" in ask("Do you accept cheques?")["summary"]
        assert not library.unfinished()

    assert library.unfinished() == {document.pk}
    library.index(document.pk)
    assert "Visa" in ask("Can I pay by credit card?")["summary"]


def test_a_document_is_taken_up_again_only_once_its_worker_is_dead(db, quick_leases):
    document = library.add_document("rules.md", files.markdown())

    Document.objects.update(worked_at=timezone.now() - timedelta(seconds=10))
    assert not library.unfinished()
    assert WORK.release_lapsed(Document.objects.all()) == [document.pk]
    assert library.unfinished() == {document.pk}


def test_the_command_imports_what_it_can_of_a_folder(db, embedder, tmp_path, capsys):
    for folder in ("bikes", "boats"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "faq.md").write_bytes(files.markdown())
    (tmp_path / "scan.pdf").write_bytes(files.pdf({}))
    (tmp_path / "logo.png").write_bytes(b"")

    with pytest.raises(CommandError, match="1 of 3"):
        call_command("import_documents", tmp_path, collection="trade")

    ready = Document.objects.filter(state="ready", collection__name="trade")
    assert {each.file_name for each in ready} == {"bikes/faq.md", "boats/faq.md"}
    assert "scan.pdf was not indexed. It has no text" in capsys.readouterr().err
