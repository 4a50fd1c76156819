"""Expressions and type annotations as chains, in any of the languages."""

import functools
import re

from tree_sitter import Node

from cortex_engine.code import facts
from cortex_engine.code.facts import BUILT_IN, CALLED, ELEMENT, INSTANCE, NOTHING, UNKNOWN

_LONGEST = 200
_DEEPEST = 16
_PATH = re.compile(rb"[\w$@#\\\x80-\xff]+(?:(?:\??\.|::|\??->|\\)[\w$#\x80-\xff]+)*[?!]?")
_SEPARATOR = re.compile(r"\??\.|::|\??->|\\")
_EMPTY = frozenset({"None", "null", "nil", "undefined", "nullptr", "void"})

# Grammars name their nodes alike, so one table serves them all. The first that matches decides.
_ROLES = {
    "skip": r"type_argument|template_argument|comment|mutable|bang|annotated_lambda",
    "arguments": r"argument|call_suffix",
    "typed": r"^(composite_literal|struct_expression|cast_expression|type_assertion_expression)$",
    "cast": r"^(as_expression|type_cast_expression)$",
    "literal": r"string|(?<!func)(?<!lambda)_literal$"
    r"|^(list|set|dictionary|tuple|array|hash|regex)($|_)",
    "index": r"^(subscript|index_expression|array_access|element_access)",
    "path": r"call|invocation|member_|^attribute$|field_(expression|access)|selector|navigation"
    r"|scope|qualified|parenthesized|await|try_expression|reference|unary|non_null|new_expression"
    r"|creation_expression|generic_|template_(function|type|method)|pointer_expression|conditional_access",
}

_WRAPPERS = """Optional Option Result Box Rc Arc Cow RefCell Mutex RwLock Pin Ref Promise Awaitable
    Task ValueTask Future Final ClassVar Annotated Readonly Partial unique_ptr shared_ptr
    optional""".split()  # noqa: SIM905
_LISTS = """list List Sequence MutableSequence Iterable Iterator Generator Collection set Set
    frozenset deque tuple Tuple Array ReadonlyArray ArrayList HashSet Vec VecDeque vector
    IEnumerable IList ContextManager""".split()  # noqa: SIM905
_MAPS = "dict Dict Mapping MutableMapping Map HashMap BTreeMap Record Dictionary map".split()  # noqa: SIM905
_ANY = frozenset({"Any", "any", "object", "Object", "unknown", "dynamic", "mixed", "var", "auto"})
_DECORATION = re.compile(
    r"""^\s*(?::|->)|['"](?=[A-Z])|'\w+|['"&*?!]|\b(?:mut|dyn|impl|const|struct|readonly|final)\s"""
)
_GENERIC = re.compile(r"([\w$.:\\]+)\s*(?:[<\[](.*)[>\]])?", re.S)
_LIST = re.compile(r"\[\d*\](.+)|(.+)\[\]|\[([^:;]+)(?:;.*)?\]|\.\.\.(.+)", re.S)


def of(nodes: list[Node], source: bytes) -> str:
    """Of an expression that the grammar has as several nodes in a row."""
    if len(nodes) == 1:
        return expression(nodes[0], source) or UNKNOWN
    return ".".join(filter(None, (expression(node, source) for node in nodes)))


def expression(node: Node, source: bytes, depth: int = 0) -> str:
    start, end = node.byte_range
    if (
        end - start < _LONGEST
        and _PATH.fullmatch(source, start, end)
        and node.type not in ("call", "non_null_expression")
    ):
        return _path(source[start:end])
    role = _role(node.type) if depth < _DEEPEST else ""
    if role == "path":
        steps = ".".join(
            filter(None, (expression(c, source, depth + 1) for c in node.named_children))
        )
        # Ruby calls without brackets, and JavaScript may construct without them.
        is_call = node.type in ("call", "new_expression") and not steps.endswith(CALLED)
        return f"{steps}.{CALLED}" if is_call else steps
    if role == "index" and node.named_child_count:
        return f"{expression(node.named_children[0], source, depth + 1)}.{ELEMENT}"
    if role in ("typed", "cast"):
        named = (
            node.child_by_field_name("type") or node.named_children[0 if role == "typed" else -1]
        )
        return annotation(text(named, source))
    return {"skip": "", "arguments": CALLED, "literal": BUILT_IN}.get(role, UNKNOWN)


def text(node: Node, source: bytes) -> str:
    return source[node.start_byte : node.end_byte].decode(errors="replace")


@functools.lru_cache(maxsize=4096)
def annotation(written: str) -> str:
    """A chain that gives a value of this type. What only wraps or qualifies a type is dropped."""
    if len(written) > _LONGEST:
        return UNKNOWN
    written = _DECORATION.sub("", written).strip()
    if written.startswith("(") and written.endswith(")"):  # Go's results: the first
        return annotation(split(written[1:-1], ",")[0].rpartition(" ")[2])
    if len(choices := split(written, "|")) > 1:
        return _union(choices)
    if written.startswith("map["):
        return f"{annotation(written.partition(']')[2])}.{facts.MAP_OF}"
    if listed := _LIST.fullmatch(written):
        return f"{annotation(listed[listed.lastindex or 0])}.{facts.LIST_OF}"
    if not (generic := _GENERIC.fullmatch(written)):
        return UNKNOWN
    path, arguments = _path(generic[1].encode()), split(generic[2], ",") if generic[2] else []
    name = path.rpartition(".")[2]
    if name == "Union":
        return _union(arguments)
    if arguments and name in ("type", "Type"):
        return annotation(arguments[0]).removesuffix(f".{INSTANCE}")
    if arguments and name in _WRAPPERS:
        return annotation(arguments[0])
    if arguments and name in _LISTS:
        return f"{annotation(arguments[0])}.{facts.LIST_OF}"
    if arguments and name in _MAPS:
        return f"{annotation(arguments[-1])}.{facts.MAP_OF}"
    return UNKNOWN if name in _ANY else f"{'Self' if name == 'Self' else path}.{INSTANCE}"


def type_name(written: str) -> str:
    """The chain of the type itself, without its arguments."""
    named = _GENERIC.match(_DECORATION.sub("", written).strip())
    return _path(named[1].encode()) if named else UNKNOWN


def split(written: str, separator: str) -> list[str]:
    """At the separators that are outside any bracket or string."""
    parts, depth, start = [], 0, 0
    for token in re.finditer(r""""[^"]*"|'[^']*'(?!\w)|[-=]>|[][(){}<>,|]""", written):
        depth += (token[0] in "([{<") - (token[0] in ")]}>")
        if token[0] == separator and depth == 0:
            parts.append(written[start : token.start()].strip())
            start = token.end()
    return [*parts, written[start:].strip()]


def _union(choices: list[str]) -> str:
    real = [choice for choice in choices if choice not in _EMPTY]
    return annotation(real[0]) if len(real) == 1 else UNKNOWN


@functools.lru_cache(maxsize=8192)
def _path(written: bytes) -> str:
    path = _SEPARATOR.sub(".", written.decode(errors="replace")).lstrip(".")
    if path in _EMPTY:
        return NOTHING
    if path[:1].isdigit():
        return re.sub(r"^\w+(?:\.\d\w*)?", BUILT_IN, path)
    return f"self.{path.lstrip('@')}" if path.startswith("@") else path


@functools.cache
def _role(kind: str) -> str:
    return next((role for role, pattern in _ROLES.items() if re.search(pattern, kind)), "")
