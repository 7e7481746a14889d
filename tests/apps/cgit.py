"""cgit over one repository, with Debian's robots.txt."""

import os

from tests.apps.apache import ApacheApp
from tests.apps.app import run, write_files
from tests.optional import installed, program

COMMITS = 20
FILES = 10


class Cgit(ApacheApp):
    """`commits` maps hashes to subjects, oldest first; `files` maps the head's paths to texts."""

    repository = "demo"

    def commit_url(self, commit):
        return self.url(f"/{self.repository}/commit/?id={commit}")

    def file_url(self, path):
        return self.url(f"/{self.repository}/tree/{path}")

    def _start(self):
        script = installed("/usr/lib/cgit/cgit.cgi", "cgit")
        static = installed("/usr/share/cgit", "cgit")
        settings = {
            "virtual-root": "/",
            "css": "/cgit-css/cgit.css",
            "logo": "/cgit-css/cgit.png",
            "repo.url": self.repository,
            "repo.path": self._make_repository(),
        }
        config = self.folder / "cgitrc"
        config.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        directives = [
            f"SetEnv CGIT_CONFIG {config}",
            f"Alias /cgit-css {static}",
            *(f"Alias /{name} {static / name}" for name in ("robots.txt", "favicon.ico")),
            f"ScriptAlias / {script}/",
        ]
        self._serve(static, directives, modules=["alias", "cgi", "env"])

    def _make_repository(self):
        tree = self.folder / self.repository
        tree.mkdir()
        self._git("init", "--initial-branch=main")
        self.commits, self.files = {}, {}
        for number in range(1, COMMITS + 1):
            path, subject = f"src/f{number % FILES}.txt", f"Commit {number}"
            self.files[path] = self.files.get(path, "") + f"line {number}\n"
            write_files(tree, {path: self.files[path]})
            self._git("add", path)
            self._git("commit", "--message", subject)
            self.commits[self._git("rev-parse", "HEAD").strip()] = subject
        return tree / ".git"

    def _git(self, *arguments):
        # None of the user's settings, and none of the variables that git gives its hooks.
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        author = "-c", "user.name=Author", "-c", "user.email=author@example.test"
        tree = self.folder / self.repository
        return run(program("git", "git"), *author, *arguments, cwd=tree, env=environment)
