from helpers import ROOT, pull, timeline, values


def test_page_that_chrome_saves_as_mhtml_gives_what_its_html_gives(browser):
    html = (ROOT / "tests/pages/invented.html").read_text(encoding="utf-8")
    page = browser.new_page()
    page.route("**", lambda route: route.fulfill(body=html, content_type="text/html; charset=utf-8"))
    page.goto("http://127.0.0.1/")
    saved = page.context.new_cdp_session(page).send("Page.captureSnapshot")["data"]
    page.close()
    assert "quoted-printable" in saved
    for field in ("title", "author", "state"):
        assert values(pull(saved), field) == values(pull(html), field) != []
    assert timeline(pull(saved)) == timeline(pull(html))


def test_mhtml_from_a_phone_has_binary_parts():
    html = (ROOT / "tests/pages/invented.html").read_bytes()
    saved = (
        b'From: <Saved by Blink>\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n\tboundary="B"\r\n\r\n'
        b"--B\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: binary\r\n\r\n" + html + b"\r\n"
        b"--B\r\nContent-Type: image/png\r\nContent-Transfer-Encoding: binary\r\n\r\n\x89PNG\0\0\r\n--B--\r\n"
    )
    assert values(pull(saved), "title") == values(pull(html), "title") != []
