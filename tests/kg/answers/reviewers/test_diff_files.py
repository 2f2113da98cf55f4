from kg.answers.reviewers.diff_files import files_in


def test_files_come_from_a_diff_or_a_list(diff):
    renamed = (
        "diff --git a/x y.c b/z.c\nrename from x y.c\nrename to z.c\ndiff --git a/p.png b/p.png\nBinary files differ\n"
    )
    assert files_in(diff + renamed) == ["io/new.c", "x y.c", "z.c", "p.png"]
    assert files_in("a.c\r\n\r\nb c.h\r\n") == ["a.c", "b c.h"]
