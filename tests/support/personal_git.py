"""Settings, variables and files with which a person changes what their own git shows of a history."""


class Personal:
    """Somebody's git directory and home. `repo` only lends its way to run git, and `patch` sets their variables."""

    def __init__(self, repo, git_dir, home, patch):
        self._repo, self.git_dir, self.home, self.setenv = repo, git_dir, home, patch.setenv
        home.mkdir()
        patch.setenv("HOME", str(home))
        patch.setenv("XDG_CONFIG_HOME", str(home))

    def git(self, *arguments):
        return self._repo.git(f"--git-dir={self.git_dir}", *arguments).strip()

    def write(self, path, text):
        path.parent.mkdir(exist_ok=True)
        with path.open("a") as file:
            file.write(text)
        return str(path)

    def set_globally(self, name, value):
        self.git("config", "--file", str(self.home / ".gitconfig"), name, value)


_MAILMAP = "Somebody Else <else@work.test> <ada@work.test>\n"


def replace_ref(person):
    person.git("replace", "main", person.git("commit-tree", "-m", "My own version (#999)", "main^{tree}"))


def grafts(person):
    person.write(person.git_dir / "info/grafts", f"{person.git('rev-parse', 'main')}\n")


def mailmap_file(person):
    person.git("config", "mailmap.file", person.write(person.home / "mailmap", _MAILMAP))


def uncommitted_mailmap(person):
    folder = person.git_dir.parent if person.git_dir.name == ".git" else person.git_dir
    person.write(folder / ".mailmap", _MAILMAP)


def attributes(person):
    person.write(person.git_dir / "info/attributes", "*.cc -diff\n")
    person.write(person.home / "git/attributes", "*.cc -diff\n")


def diff_variables(person):
    person.setenv("GIT_DIFF_OPTS", "--unified=5")
    person.setenv("GIT_EXTERNAL_DIFF", "false")


def repository_variables(person):
    person.setenv("GIT_NAMESPACE", "mine")
    person.setenv("GIT_COMMON_DIR", str(person.home))
    person.setenv("GIT_SHALLOW_FILE", person.write(person.home / "shallow", f"{person.git('rev-parse', 'main')}\n"))


def trailer_separators(person):
    person.set_globally("trailer.separators", "=")


def settings_in_variables(person):
    person.setenv("GIT_CONFIG_COUNT", "1")
    person.setenv("GIT_CONFIG_KEY_0", "core.commentChar")
    person.setenv("GIT_CONFIG_VALUE_0", "C")  # It makes a comment of "Co-authored-by".


def output_settings(person):
    person.set_globally("i18n.logOutputEncoding", "UTF-16")
    person.set_globally("diff.orderFile", str(person.home / "missing"))
    person.set_globally("log.date", "nonsense")
    person.git("notes", "add", "--force", "-m", f"Co-authored-by: {_MAILMAP}", "main")


def explicit_bare_repositories(person):
    person.set_globally("safe.bareRepository", "explicit")


PERSONAL_STATES = [
    replace_ref,
    grafts,
    mailmap_file,
    uncommitted_mailmap,
    attributes,
    diff_variables,
    repository_variables,
    trailer_separators,
    settings_in_variables,
    output_settings,
    explicit_bare_repositories,
]
