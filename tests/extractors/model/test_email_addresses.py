import pytest

from extractors.model.safe_text import name_without_addresses, without_addresses


@pytest.mark.parametrize(
    ("text", "blanked"),
    [
        ("Ask ada@bücher.example.", "Ask *."),
        ("Ask josé.núñez@correo.es now", "Ask * now"),
        ("Ask jose\u0301@correo.es", "Ask *"),
        ("Ask o'neil@163.com", "Ask *"),
        ("张三@例子.中国", "*"),
        ("请联系ada@work.test谢谢", "请联系*谢谢"),
        ("иван@почта.рф, ada@xn--80a1acny.xn--p1ai", "*, *"),
        ("राम@डाटामेल.भारत", "*"),
        ("ada@mail.md", "*"),
        ("R <root@localhost>", "R <*>"),
        ("keys/ada@work.test.pub.asc", "keys/*.pub.asc"),
        ("people/ada@work.test.md", "people/*.md"),
        ("ada@work.test_notes.txt", "*_notes.txt"),
        ("ada@work.test-patch-1", "*-patch-1"),
        ("ada@work.test-v1.2.0", "*-v1.2.0"),
        ("users/ada%40work.test/fix", "users/*/fix"),
    ],
)
def test_address_is_blanked(text, blanked):
    assert without_addresses(text) == blanked.replace("*", "[e-mail]")


@pytest.mark.parametrize(
    "name",
    [
        "icon@2x.png",
        "icon@1.5x.heif",
        "icon-20@2x-ipad.png",
        "logo@dark.svg",
        "pkg@1.0.1",
        "pkg@1.0.0-beta.rc",
        "patches/@scope__pkg@1.0.1.patch",
        "node_modules/@scope/pkg/index.js",
        "getty@tty1.service",
        "getty@tty1.service.d/override.conf",
        "getty@.service",
        "actions/checkout@v4",
        "git@github.com:acme/engine.git",
    ],
)
def test_what_is_no_address_stays(name):
    assert (without_addresses(name), name_without_addresses(name)) == (name, name)
