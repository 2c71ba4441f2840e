"""The C text of a traced stage."""

from __future__ import annotations

import collections
from collections.abc import Callable, Mapping

from ._graph import Graph, Node, cone
from ._traced import c_type

CHOICE, BITS, COMPARISON, SUM, PRODUCT, PREFIX, ATOM = range(7)
LEVELS = {
    **dict.fromkeys(("&", "|", "^", "<<", ">>"), BITS),
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), COMPARISON),
    **dict.fromkeys("+-", SUM),
    **dict.fromkeys("*/%", PRODUCT),
}
LONGEST = 70  # characters of an expression that is not given a name

Text = tuple[str, int]  # with how tightly it binds


def _within(text: Text, level: int) -> str:
    return text[0] if text[1] >= level else f"({text[0]})"


def _expression(node: Node, operands: list[Text]) -> Text:
    operation, detail = node.operation, node.detail
    if operation in ("literal", "name"):
        return detail, PREFIX if detail.startswith("-") else ATOM
    if operation in ("call", "element"):
        inner = ", ".join(text for text, _ in operands)
        return f"{detail}({inner})" if operation == "call" else f"{detail}[{inner}]", ATOM
    if operation == "prefix":
        return detail + _within(operands[0], PREFIX if detail.startswith("(") else ATOM), PREFIX
    if operation == "choice":
        return "{} ? {} : {}".format(*(_within(text, COMPARISON) for text in operands)), CHOICE
    level = LEVELS[operation]
    left, right = {BITS: (PREFIX, PREFIX), COMPARISON: (SUM, SUM)}.get(level, (level, level + 1))
    return f"{_within(operands[0], left)} {operation} {_within(operands[1], right)}", level


def stage_text(
    graph: Graph, outputs: Mapping[str, Node], reading: Callable[[Node], str | None]
) -> str:
    """`outputs` are by what is assigned. `reading` spells the nodes that are not computed here."""
    nodes = cone(outputs.values(), lambda node: not reading(node))
    uses = collections.Counter(outputs.values())
    uses.update(one for node in nodes if not reading(node) for one in node.operands)
    texts: dict[Node, Text] = {}
    lines = []
    for node in nodes:
        if read := reading(node):
            texts[node] = read, ATOM
            continue
        text, _ = texts[node] = _expression(node, [texts[one] for one in node.operands])
        is_shared = node.operands and uses[node] > 1
        if is_shared or (len(text) > LONGEST and node not in outputs.values()):
            texts[node] = graph.new_name("v"), ATOM
            lines.append(f"const {c_type(node.dtype)} {texts[node][0]} = {text};")
    return "\n".join(lines + [f"{name} = {texts[node][0]};" for name, node in outputs.items()])
