"""Apache's listing of a folder tree, with its links that sort the columns."""

import gzip
from itertools import product

from tests.apps.apache import ApacheApp
from tests.apps.app import write_files


class FolderListing(ApacheApp):
    """`folders` lists URL paths; `readmes` and `archives` map URL paths to text and to bytes."""

    def _start(self):
        releases = [f"/v{major}/r{minor}/" for major, minor in product(range(1, 5), repeat=2)]
        self.folders = ["/", *(f"/v{major}/" for major in range(1, 5)), *releases]
        self.readmes = {f"{each}README.txt": f"Notes on release {each}\n" for each in releases}
        self.archives = {f"{each}pkg.tar.gz": gzip.compress(each.encode()) for each in releases}
        self.root = self.folder / "www"
        write_files(self.root, self.readmes | self.archives)
        directives = ["Options +Indexes", "IndexOptions FancyIndexing HTMLTable"]
        self._serve(self.root, directives, modules=["autoindex"])
