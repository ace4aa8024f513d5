"""C++17, under GCC."""

import re

import tree_sitter_cpp

from ingest.languages.base import Braces, Language
from ingest.languages.cpp.gcc import Gcc

_SPELLINGS = r"(?:cpp|c\+\+|cxx)(?:11|14|17)?"
_KEYWORDS = """
    alignas alignof and auto bool break case catch char class const const_cast constexpr continue
    decltype default delete do double dynamic_cast else enum explicit extern false float for friend
    goto if inline int long mutable namespace new noexcept not nullptr operator or private protected
    public reinterpret_cast return short signed sizeof static static_assert static_cast struct
    switch template this throw true try typedef typeid typename union unsigned using virtual void
    volatile while xor
"""
_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_DECLARE = """
    declaration init_declarator function_declarator pointer_declarator array_declarator
    parameter_declaration optional_parameter_declaration for_range_loop type_definition
"""
_NAME_A_TYPE = ("struct_specifier", "class_specifier", "enum_specifier", "alias_declaration")

CPP = Language(
    title="C++",
    spellings=re.compile(_SPELLINGS, re.IGNORECASE),
    suffix=".cpp",
    grammar=tree_sitter_cpp.language,
    packages=("tree-sitter-cpp",),
    keywords=frozenset(_KEYWORDS.split()),
    is_comment=lambda node: node.type == "comment",
    names=frozenset({"identifier"}),
    strings=frozenset({"string_literal", "raw_string_literal", "char_literal"}),
    loops=frozenset(_LOOPS),
    assignments={
        "init_declarator": ("declarator", "value"),
        "assignment_expression": ("left", "right"),
        "optional_parameter_declaration": ("declarator", "default_value"),
        "for_range_loop": ("declarator", "right"),
        "update_expression": ("argument", "argument"),
    },
    braces=Braces(
        fence_tags=re.compile(rf"|{_SPELLINGS}|c|cc|h|hpp", re.IGNORECASE),
        references=frozenset(
            {"identifier", "type_identifier", "namespace_identifier", "preproc_arg"}
        ),
        bindings=frozenset(
            {
                *((kind, "declarator") for kind in _DECLARE.split()),
                *((kind, "name") for kind in (*_NAME_A_TYPE, "enumerator")),
                ("reference_declarator", None),
                ("structured_binding_declarator", None),
            }
        ),
        functions=frozenset({"function_definition", "lambda_expression"}),
        parameters=frozenset({"parameter_list", "template_parameter_list"}),
        scopes=frozenset({"compound_statement", "field_declaration_list", *_LOOPS}),
        only_a_name=re.compile(r"^[^{=]*\) *;$|^(?:struct|class) \w+;$"),
        a_type=re.compile(r"^(?:template\s*<[^{]*>\s*|typedef\s+)?(?:struct|class|enum)\b[^(]*\{"),
        demo_names=frozenset({"main"}),
        setting=re.compile(r"^(?:#\s*(?:include\s*<|define)|using namespace)"),
        program=re.compile(r"\b(?:int|signed|int32_t|auto)\s+main\s*\(|(?m:^main\s*\(.*\{)"),
        reads_input=re.compile(r"\b(?:cin|scanf|getchar\w*|stdin|read)\b"),
    ),
    find_toolchain=Gcc,
)
