"""JavaScript, under Node.js."""

import re

import tree_sitter_javascript

from ingest.languages.base import Braces, Language
from ingest.languages.javascript.node import Node

_SPELLINGS = r"javascript|js|node|node\.?js"
_KEYWORDS = """
    async await break case catch class const continue debugger default delete do else export extends
    false finally for function if import in instanceof let new null of return static super switch
    this throw true try typeof var void while with yield
"""
_NAMES = frozenset(
    {"identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"}
)
_FUNCTION_DECLARATIONS = ("function_declaration", "generator_function_declaration")
_LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")

JAVASCRIPT = Language(
    title="JavaScript",
    spellings=re.compile(_SPELLINGS, re.IGNORECASE),
    suffix=".js",
    grammar=tree_sitter_javascript.language,
    packages=("tree-sitter-javascript",),
    keywords=frozenset(_KEYWORDS.split()),
    is_comment=lambda node: node.type == "comment",
    names=_NAMES,
    strings=frozenset({"string", "template_string", "regex"}),
    loops=frozenset(_LOOPS),
    assignments={
        "variable_declarator": ("name", "value"),
        "assignment_expression": ("left", "right"),
        "augmented_assignment_expression": ("left", "right"),
        "assignment_pattern": ("left", "right"),
        "for_in_statement": ("left", "right"),
        "update_expression": ("argument", "argument"),
    },
    braces=Braces(
        fence_tags=re.compile(rf"|{_SPELLINGS}|jsx|[cm]js", re.IGNORECASE),
        references=_NAMES,
        bindings=frozenset(
            {
                *((kind, "name") for kind in _FUNCTION_DECLARATIONS),
                ("class_declaration", "name"),
                ("variable_declarator", "name"),
                ("for_in_statement", "left"),
                ("catch_clause", "parameter"),
                ("formal_parameters", None),
                ("array_pattern", None),
                ("object_pattern", None),
                ("rest_pattern", None),
                ("pair_pattern", "value"),
                ("assignment_pattern", "left"),
                ("object_assignment_pattern", "left"),
                ("arrow_function", "parameter"),
                ("import_clause", None),
                ("namespace_import", None),
                ("import_specifier", "name"),
                ("import_specifier", "alias"),
            }
        ),
        functions=frozenset(
            {*_FUNCTION_DECLARATIONS, "function_expression", "arrow_function", "method_definition"}
        ),
        parameters=frozenset({"formal_parameters", "arrow_function"}),
        scopes=frozenset({"statement_block", "class_body", "catch_clause", *_LOOPS}),
        only_a_name=re.compile(r"^import\b|^[^(]*= *require\([^)]*\)[\w.;]*$"),
        a_type=re.compile(r"^class\b|^function [A-Z][^{]*\{\s*this\."),
        demo_names=frozenset({"console", "process", "module", "exports"}),
        setting=re.compile(r"^(?!module|exports|process|window)\w+(?:\.\w+)+ *=(?!=)"),
        program=re.compile(r"\bconsole\.log\b|\bprocess\.stdout\b|\bwrite(?:File)?Sync\b"),
        reads_input=re.compile(r"\bstdin\b|\bread(?:File)?Sync\b"),
    ),
    find_toolchain=Node,
)
