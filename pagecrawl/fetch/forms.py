"""What a browser would send for an HTML form."""

from collections.abc import Iterator, Mapping

from lxml.html import HtmlElement

Fields = list[tuple[str, str]]


class Form:
    def __init__(self, element: HtmlElement) -> None:
        self._controls = _controls_of(element)
        # Enter presses the first submit button, which may override the form's attributes.
        self._button = next((each for each in self._controls if _type_of(each) == "submit"), None)
        overrides = {} if self._button is None else dict(self._button.attrib)
        self.action = overrides.get("formaction") or element.get("action") or ""
        self.method = (overrides.get("formmethod") or element.get("method") or "get").lower()
        self.names = {name for each in self._controls if (name := each.get("name"))}
        self.passwords = [
            each.get("name") or "" for each in self._controls if _type_of(each) == "password"
        ]

    def filled_in(self, given: Mapping[str, str]) -> Fields:
        """The form's own values, with those that are given in place of their namesakes."""
        defaults = [
            (name, value)
            for control in self._controls
            if (name := control.get("name")) and name not in given
            for value in self._values_of(control)
        ]
        return [*defaults, *given.items()]

    def _values_of(self, control: HtmlElement) -> Iterator[str]:
        kind = _type_of(control)
        if kind in ("checkbox", "radio"):
            if "checked" in control.attrib:
                yield control.get("value", "on")
        elif kind == "select":
            yield from _chosen_options(control)
        elif kind == "textarea":
            yield (control.text or "").removeprefix("\n")
        elif kind == "submit":
            if control is self._button:
                yield control.get("value", "")
        elif kind not in ("button", "reset", "image", "file"):
            yield control.get("value", "")


def _controls_of(form: HtmlElement) -> list[HtmlElement]:
    return [
        control
        for control in form.getroottree().iter("input", "button", "select", "textarea")
        if "disabled" not in control.attrib and _belongs(control, form)
    ]


def _belongs(control: HtmlElement, form: HtmlElement) -> bool:
    if owner := control.get("form"):
        return owner == form.get("id")
    return form in control.iterancestors("form")


def _type_of(control: HtmlElement) -> str:
    if control.tag in ("select", "textarea"):
        return str(control.tag)
    return (control.get("type") or ("submit" if control.tag == "button" else "text")).lower()


def _chosen_options(select: HtmlElement) -> list[str]:
    options = [each for each in select.iter("option") if "disabled" not in each.attrib]
    chosen = [each for each in options if "selected" in each.attrib]
    if "multiple" not in select.attrib:
        chosen = chosen[-1:] or options[:1]
    return [each.get("value", " ".join(each.text_content().split())) for each in chosen]
