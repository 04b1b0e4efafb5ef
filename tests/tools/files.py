"""One model-written shop policy, as each kind of file that staff upload."""

import io
import textwrap

import docx
import pypdf
from pypdf.generic import DictionaryObject, NameObject, StreamObject

POLICY = {
    "Returns": (
        "You can return any unused item within 45 days of delivery. Print a label from your "
        "account and drop the parcel at a post office. Sale items can be exchanged, but they are "
        "never refunded. Helmets cannot be sent back once the seal on the box is broken."
    ),
    "Warranty": "Frames are guaranteed for five years. Tyres and brake pads are not covered.",
    "Payment": "We accept Visa, Mastercard and bank transfers. We do not take cheques.",
}


def markdown(sections=POLICY):
    return "".join(f"## {title}\n\n{text}\n\n" for title, text in sections.items()).encode()


def html(sections=POLICY):
    body = "".join(f"<h2>{title}</h2><p>{text}</p>" for title, text in sections.items())
    return f"<title>Shop</title><nav>Home</nav><script>track()</script>{body}".encode()


def lines(sections):
    return [line for title, text in sections.items() for line in (title, *textwrap.wrap(text, 80))]


def text(sections=POLICY):
    return "\r\n".join(lines(sections)).encode("utf-8-sig")


def word(sections=POLICY):
    document = docx.Document()
    for title, paragraph in sections.items():
        document.add_heading(title)
        document.add_paragraph(paragraph)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def pdf(sections=POLICY, password=None, pages=None):
    def entries(**values):
        named = {k: NameObject(v) if isinstance(v, str) else v for k, v in values.items()}
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in named.items()})

    writer = pypdf.PdfWriter()
    font = entries(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
    for its_lines in pages or [lines(sections)]:
        page = writer.add_blank_page(595, 842)
        page[NameObject("/Resources")] = entries(Font=entries(F=font))
        drawing = StreamObject()
        shown = "".join(f"({line}) Tj T* " for line in its_lines)
        drawing.set_data(f"BT /F 11 Tf 14 TL 60 780 Td {shown} ET".encode())
        page.replace_contents(drawing)
    if password:
        writer.encrypt(password)
    writer.write(saved := io.BytesIO())
    return saved.getvalue()


WRITERS = {"pdf": pdf, "docx": word, "md": markdown, "html": html, "txt": text}
