"""Small PDFs, put together from their objects."""

SCAN = "q 100 0 0 100 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"
ENCRYPTED = (
    f"/Encrypt <</Filter/Standard /V 1 /R 2 /P -4 /O({'o' * 32}) /U({'u' * 32})>> /ID[(a)(a)]"
)


def printed(*lines):
    return "BT /F 10 Tf 14 TL 40 700 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"


def pdf(*contents, info="", link=None, trailer="", bookmark=None):
    """A page for each content stream."""
    font = "/Resources <</Font <</F <</Type/Font /Subtype/Type1 /BaseFont/Helvetica>> >> >>"
    action = f"/Annots [<</Subtype/Link /Rect[0 0 9 9] /A <</S/URI /URI({link})>> >>]" * bool(link)
    outline = f"/Outlines <</First <</Title({bookmark})>> >>" * bool(bookmark)
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(contents)))
    objects = [
        f"<</Type/Catalog /Pages 2 0 R {outline}>>",
        f"<</Type/Pages /Count {len(contents)} /Kids [{kids}]>>",
        f"<<{info}>>",
    ]
    for content in contents:
        page = f"/Parent 2 0 R /MediaBox[0 0 612 792] /Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page {page} {font} {action}>>")
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    end = f"trailer <</Size {len(objects) + 1} /Root 1 0 R /Info 3 0 R {trailer}>>"
    return f"{body}{table}{end}\nstartxref\n{len(body)}\n%%EOF\n".encode()
