"""Key bindings. The footer, the help screen and the command palette are all made from these."""

from collections.abc import Iterator

from textual.binding import Binding
from textual.dom import DOMNode


def key(keys: str, action: str, label: str, tooltip: str, *, show: bool = True) -> Binding:
    """A binding that acts before the next key is read, so typing ahead on a slow link is safe."""
    return Binding(keys, action, label, show=show, priority=True, tooltip=tooltip, id=action)


def explained(node: DOMNode | type[DOMNode]) -> Iterator[Binding]:
    """The bindings with a tooltip of a widget's class and its bases."""
    seen = set()
    for base in (node if isinstance(node, type) else type(node)).__mro__:
        for binding in vars(base).get("BINDINGS", ()):
            if isinstance(binding, Binding) and binding.tooltip and binding.action not in seen:
                seen.add(binding.action)
                yield binding
