"""Print pip constraints that hold each of the product's dependencies at its lower bound."""

import re
from configparser import ConfigParser

DEVELOPERS_EXTRAS = ("lint", "test", "train")

setup = ConfigParser()
setup.read("setup.cfg")
extras = setup["options.extras_require"]
lists = [extras[name] for name in extras if name not in DEVELOPERS_EXTRAS]
for requirement in "\n".join([setup["options"]["install_requires"], *lists]).split("\n"):
    if requirement:
        match = re.match(r"([\w.-]+)(?:\[.*\])?>=([\d.]+)", requirement)
        if not match:
            raise SystemExit(f"{requirement} has no lower bound")
        print(f"{match[1]}=={match[2]}")
