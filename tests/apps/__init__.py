"""Real web applications from Debian's packages, each on a loopback port in a temporary folder.

Tests take the fixtures of conftest.py. A script uses the classes: `with Cgit() as cgit: ...`.
"""

from tests.apps.cgit import Cgit
from tests.apps.dokuwiki import DokuWiki
from tests.apps.listing import FolderListing
from tests.apps.nginx import Nginx
from tests.apps.wordpress import WordPress

__all__ = ["Cgit", "DokuWiki", "FolderListing", "Nginx", "WordPress"]
