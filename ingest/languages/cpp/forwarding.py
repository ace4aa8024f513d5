"""Making sure that a test's call reaches the program's function.

`strlen("x")` fits the C library's function better than a program's `strlen(string)`, and
`gcd(4, 6)` fits `std::gcd` better than a `gcd(long, long)`, so any such program would pass. The
tests therefore call an object, which has only the program's own signatures and passes the call on.
"""

from collections.abc import Sequence

from tree_sitter import Node

from ingest.languages.pieces import walk


def forwarder(name: str, declarations: Sequence[Node]) -> str:
    """Return the object's definition, or nothing if the function is not an ordinary one."""
    calls = []
    for node in declarations:
        # The returned type can have parameters too, as `function<int()>` has.
        declarators = (each for each in walk(node) if each.type == "function_declarator")
        parameters = next((each.child_by_field_name("parameters") for each in declarators), None)
        if parameters is None or parameters.has_error:
            return ""
        if node.type == "declaration" and "=" not in _text(parameters):
            continue  # A prototype that adds no default value.
        names = [_name_of(each) for each in parameters.named_children if each.type != "comment"]
        if node.type != "function_definition" or not all(names):
            return ""
        arguments = ", ".join(f"std::forward<decltype({each})>({each})" for each in names)
        body = f"{{ return ::{name}({arguments}); }}"
        calls.append(f"decltype(auto) operator(){_text(parameters)} const {body}")
    return "\n".join(["struct {", *calls, f"}} {name};"]) if calls else ""


def _name_of(parameter: Node) -> str:
    declarator = parameter.child_by_field_name("declarator")
    nodes = walk(declarator) if declarator else ()
    return next((_text(node) for node in nodes if node.type == "identifier"), "")


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
