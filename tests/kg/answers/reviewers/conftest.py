import pytest


@pytest.fixture
def diff():
    """A diff that adds io/new.c."""
    return "diff --git a/io/new.c b/io/new.c\n--- /dev/null\n+++ b/io/new.c\n@@ -0,0 +1 @@\n+x\n"
