"""An open DokuWiki of a few pages, each with its links to edit, export and compare it."""

from tests.apps.apache import ApacheApp
from tests.apps.app import copy_tree, write_files
from tests.optional import installed

DATA_FOLDERS = "attic cache index locks log media media_attic media_meta meta pages tmp"
PAGES = {
    "start": ("Start", "The front page.", ["p1", "p2", "p3", "guide:install"]),
    "p1": ("First page", "Otters hold hands while they sleep.", ["start"]),
    "p2": ("Second page", "Herons stand still for hours.", ["start", "not-written-yet"]),
    "p3": ("Third page", "Beavers build their dams at night.", ["start", "p4"]),
    "p4": ("Fourth page", "Kingfishers nest in river banks.", ["p3"]),
    "guide:install": ("Installing", "Unpack the archive first.", [":start", "guide:upgrade"]),
    "guide:upgrade": ("Upgrading", "Keep a copy of the data folder.", ["guide:faq"]),
    "guide:faq": ("Questions", "Nobody has asked anything yet.", [":start"]),
}


class DokuWiki(ApacheApp):
    """`pages` maps the id of each page to a sentence that only that page holds."""

    def page_url(self, page_id):
        return self.url(f"/doku.php?id={page_id}")

    def _start(self):
        root, data = self.folder / "www", self.folder / "data"
        copy_tree(installed("/usr/share/dokuwiki", "dokuwiki"), root, ".htaccess")
        copy_tree(installed("/etc/dokuwiki", "dokuwiki"), root / "conf", "users.auth.php")
        for name in DATA_FOLDERS.split():
            (data / name).mkdir(parents=True)
        settings = {
            "title": "Wiki",
            "savedir": data,
            "useacl": 0,
            "updatecheck": 0,
            "dnslookups": 0,
        }
        local = "".join(f"$conf['{name}'] = '{value}';\n" for name, value in settings.items())
        # Debian's preload.php would send the wiki to /etc for its settings.
        write_files(root, {"conf/local.php": f"<?php\n{local}", "inc/preload.php": "<?php\n"})
        self.pages = {page_id: sentence for page_id, (_, sentence, _) in PAGES.items()}
        for page_id, (title, sentence, links) in PAGES.items():
            items = "".join(f"  * [[{link}]]\n" for link in links)
            source = f"====== {title} ======\n\n{sentence}\n\n{items}"
            write_files(data / "pages", {page_id.replace(":", "/") + ".txt": source})
        self._serve(root, [], php=True)
