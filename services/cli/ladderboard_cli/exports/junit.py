"""JUnit's XML: a test case for each variant."""

from xml.etree import ElementTree

from ladderboard.regressions import verdict_of
from ladderboard.text import printable
from ladderboard_cli.exports import Export, change, errors, full_name, remarks


def junit(export: Export) -> str:
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", name="ladderboard compare")
    for entry in export.report.variants:
        names = {"classname": entry.implementation, "name": full_name(entry)}
        case = ElementTree.SubElement(suite, "testcase", names)
        text = printable("\n".join(remarks(entry)))
        if entry.regressions or entry.failures:
            kinds = ", ".join(entry.regressions) or "claim"
            ElementTree.SubElement(
                case, "failure", type=kinds, message=text.split("\n")[0]
            ).text = text
        elif errors(entry):
            ElementTree.SubElement(
                case, "error", type="error", message=text.split("\n")[0]
            ).text = text
        elif entry.new and not verdict_of(entry.new):
            ElementTree.SubElement(case, "skipped").text = text
        ElementTree.SubElement(case, "system-out").text = f"{change(entry)}\n{text}".strip()
    counts = {
        "tests": "testcase",
        "failures": "*/failure",
        "errors": "*/error",
        "skipped": "*/skipped",
    }
    suite.attrib |= {name: str(len(suite.findall(path))) for name, path in counts.items()}
    ElementTree.indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(suites, "unicode")}\n'
