import pytest

import kg


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("a = b\nb = c\nc = a", "line 1: .* cycle"),
        ("a = b\n\na = c", "line 3: .* conflicts with line 1"),
        ("a b", "line 1: cannot use"),
    ],
)
def test_faults_in_people_txt_are_reported_with_their_lines(filled, write, lines, message):
    write("store/people.txt", lines)
    with pytest.raises(kg.KgError, match=message):
        filled.people()
