"""JUnit XML, which CI servers show as a list of passed and failed tests."""

from collections.abc import Iterable
from typing import BinaryIO, Literal, NamedTuple

from lxml import etree

from pagecrawl.model.terminal import printable


class Case(NamedTuple):
    group: str
    name: str
    result: Literal["passed", "failure", "skipped"] = "passed"
    message: str = ""


def write_junit(file: BinaryIO, suite_name: str, cases: Iterable[Case]) -> None:
    root = etree.Element("testsuites")
    suite = etree.SubElement(root, "testsuite", name=suite_name, errors="0")
    for group, name, result, message in cases:
        classname = f"{suite_name}.{group}"
        case = etree.SubElement(suite, "testcase", classname=classname, name=printable(name))
        if result != "passed":
            etree.SubElement(case, result, message=printable(message)).text = printable(message)
        elif message:
            etree.SubElement(case, "system-out").text = printable(message)
    suite.set("tests", str(len(suite)))
    suite.set("failures", str(len(suite.findall("testcase/failure"))))
    suite.set("skipped", str(len(suite.findall("testcase/skipped"))))
    file.write(etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True))
