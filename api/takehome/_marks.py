"""Notes where a builder makes its slots, by compiling its files with a call around each.

tracemalloc knows that too, but makes a builder thirty times slower. The call returns its argument,
so the builder does just what it did, and the text of its files is not touched.
"""

import array
import ast
import builtins
import importlib.machinery
import sys
from collections.abc import Iterable, Mapping
from types import CodeType, FrameType
from typing import Any, NamedTuple, Optional

import _lines

NOTE = "__vliw_note__"  # builder.c knows this name too
FIRST_SWEEP = 1 << 21  # of entries in `made`; a search may make and drop far more than it keeps
UNSHARED_REFERENCES = 2  # ours, and the argument of getrefcount
COMPREHENSIONS = {"<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>"}

# id() would call the runner's audit hook each time. So does each use of _getframe and f_code,
# which is why a frame is looked into only when it differs from the last.
identity = object.__hash__


class Frame(NamedTuple):
    filename: str
    lineno: int


Site = tuple[Frame, Frame]  # the caller, then the line
SitesByOffset = dict[int, int]  # of one function, as called from one place

made: list[Any] = []  # each object, so that no other gets its identity, and its site's number
sites: list[Site] = []
calls: dict[tuple[int, int, int], tuple[SitesByOffset, CodeType, CodeType]] = {}
latest: tuple[Optional[FrameType], SitesByOffset] = None, {}
next_sweep = FIRST_SWEEP
forwarders: set[tuple[str, int]] = set()  # each as its file and first line


def sweep() -> None:
    global next_sweep
    kept: list[Any] = []
    count = len(made)
    for at in range(0, count, 2):
        if sys.getrefcount(made[at]) > UNSHARED_REFERENCES:
            kept += made[at], made[at + 1]
    made[:count] = kept
    next_sweep = max(FIRST_SWEEP, 2 * len(made))


def calling(frame: FrameType) -> tuple[FrameType, CodeType]:
    caller = frame.f_back or frame
    return caller, caller.f_code


def past_forwarders(frame: FrameType, code: CodeType) -> tuple[FrameType, CodeType]:
    while forwarders and (code.co_filename, code.co_firstlineno) in forwarders and frame.f_back:
        frame, code = calling(frame)
    return frame, code


def caller_of(frame: FrameType, code: CodeType) -> tuple[FrameType, CodeType]:
    """A comprehension is a frame of its own, but no call of the user's."""
    while code.co_name in COMPREHENSIONS and frame.f_back:
        frame, code = calling(frame)
    return past_forwarders(*calling(frame))


def sites_of_call(frame: FrameType) -> tuple[FrameType, SitesByOffset]:
    """For the first frame from this one outwards that is no forwarder's."""
    frame, code = past_forwarders(frame, frame.f_code)
    caller, outer = caller_of(frame, code)
    key = identity(code), identity(outer), caller.f_lasti
    return frame, (calls.get(key) or calls.setdefault(key, ({}, code, outer)))[0]


def add_site(frame: FrameType) -> int:
    caller, own = (
        Frame(each.f_code.co_filename, each.f_lineno or 0)
        for each in (caller_of(frame, frame.f_code)[0], frame)
    )
    sites.append((caller, own))
    return len(sites) - 1


def note(value: Any, depth: int = 1) -> Any:
    global latest
    kind = type(value)
    if (kind is tuple or kind is list) and value and isinstance(value[0], str):
        frame = sys._getframe(depth)
        known, by_offset = latest
        if frame is not known:
            latest = frame, by_offset = sites_of_call(frame)
        site = by_offset.get(frame.f_lasti)
        if site is None:
            site = by_offset[frame.f_lasti] = add_site(frame)
        made.extend((value, site))
        if len(made) > next_sweep:
            sweep()
    return value


def packed(numbers: Iterable[int]) -> bytes:
    return array.array("q", numbers).tobytes()


def slot_identities(bundles: list[Any]) -> bytes:
    """Each bundle's slots follow the same separator."""
    flat: list[Any] = []
    for bundle in bundles:
        flat.append(bundles)
        for slots in bundle.values() if isinstance(bundle, (dict, Mapping)) else ():
            if isinstance(slots, (list, tuple)):
                flat += slots
    return packed(map(identity, flat))


def records(finder: _lines.Finder, bundles: list[Any]) -> dict[str, bytes]:
    """For reply.c, which matches slots with noted objects much faster than a dict would."""
    return {
        "sites": packed(line for site in sites for line in finder.place(site)),
        "made": packed(map(identity, made[::2])),
        "made-at": packed(made[1::2]),
        "slots": slot_identities(bundles),
    }


def is_sequence(node: ast.AST) -> bool:
    """Whether an expression plainly makes a tuple or a list."""
    if isinstance(node, (ast.Tuple, ast.List)):
        return isinstance(node.ctx, ast.Load)
    if isinstance(node, ast.Subscript):
        return isinstance(node.slice, ast.Slice) and isinstance(node.ctx, ast.Load)
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Name) and node.func.id in ("tuple", "list")
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return is_sequence(node.right) or is_sequence(node.left)
    return False


def may_be_slot(node: ast.AST) -> bool:
    if not isinstance(node, (ast.Tuple, ast.List)):
        return is_sequence(node)
    if not is_sequence(node) or not node.elts:
        return False
    first, *rest = node.elts
    if isinstance(first, ast.Constant):
        # A pair of an engine and its slot is none.
        return isinstance(first.value, str) and not any(map(is_display, rest[:1]))
    # Nor is a list of slots, or a debug key.
    is_single = not rest and not isinstance(first, ast.Starred)
    is_key = not isinstance(first, ast.Starred) and any(map(is_text, rest[1:]))
    return not (is_single or is_key or any(map(is_display, node.elts[:2])))


def is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def is_display(node: ast.AST) -> bool:
    return isinstance(node, (ast.Tuple, ast.List, ast.Dict))


def call_note(place: ast.AST, *arguments: ast.expr) -> ast.expr:
    name = ast.copy_location(ast.Name(NOTE, ast.Load()), place)
    return ast.copy_location(ast.Call(name, list(arguments), []), place)


def is_used_up(node: ast.AST, field: str) -> bool:
    """Whether what a field gives is only compared, unpacked or gone through, and so is no slot."""
    return field == "iter" or isinstance(node, (ast.Compare, ast.Starred))


def marked(node: Any, may_be_kept: bool = True) -> Any:
    """Adds the calls within a node, and returns it or the call around it."""
    if not isinstance(node, ast.AST) or isinstance(node, (ast.Constant, ast.Name)):
        return node
    is_wanted = may_be_kept and may_be_slot(node)
    for field, child in ast.iter_fields(node):
        # Annotations may be kept as text, and a subscript may hold what no argument can.
        if field in ("annotation", "returns", "slice", "comparators"):
            continue
        if type(child) is list:
            setattr(node, field, [*map(marked, child)])
        else:
            setattr(node, field, marked(child, not is_used_up(node, field)))
    if isinstance(node, ast.FunctionDef):
        blame_caller(node)
    if isinstance(node, ast.FunctionDef) and node.args.vararg:
        note_arguments(node, node.args.vararg.arg)
    elif isinstance(node, ast.Lambda) and node.args.vararg:
        both = ast.Tuple([call_on_arguments(node, node.args.vararg.arg), node.body], ast.Load())
        last = ast.Subscript(both, ast.Constant(1), ast.Load())
        node.body = ast.fix_missing_locations(ast.copy_location(last, node.body))
    if is_wanted and isinstance(node, ast.Tuple):
        # Python would share one constant tuple among all the lines that spell it.
        if all(isinstance(element, ast.Constant) for element in node.elts):
            nothing = ast.copy_location(ast.Tuple([], ast.Load()), node)
            node.elts.append(ast.copy_location(ast.Starred(nothing, ast.Load()), node))
    return call_note(node, node) if is_wanted and isinstance(node, ast.expr) else node


def parameters_of(function: ast.FunctionDef) -> list[str]:
    return [each.arg for each in (*function.args.args, function.args.vararg) if each]


def is_passed_on(function: ast.FunctionDef, names: list[str]) -> bool:
    """Whether the names are among its parameters, in their order."""
    return names == [name for name in parameters_of(function) if name in names]


def names_passed(node: ast.AST) -> list[str]:
    """An argument that takes any working out has a name that no parameter has."""
    if isinstance(node, (ast.Call, ast.List, ast.Tuple)):
        parts = node.args if isinstance(node, ast.Call) else node.elts
        return [name for part in parts for name in names_passed(part)]
    if isinstance(node, ast.Starred):
        return names_passed(node.value)
    is_none = isinstance(node, ast.Constant) and node.value is None
    return [] if is_none or is_text(node) else [getattr(node, "id", "")]


def is_forwarder(function: ast.FunctionDef) -> bool:
    """A function that only hands its parameters to another says nothing itself."""
    if function.decorator_list:
        return False
    body = function.body[1:] if ast.get_docstring(function) else function.body
    call = body[0].value if len(body) == 1 and isinstance(body[0], (ast.Return, ast.Expr)) else None
    names = names_passed(call) if isinstance(call, ast.Call) and not call.keywords else []
    return bool(names) and is_passed_on(function, names)


def blame_caller(function: ast.FunctionDef) -> None:
    """Nor does a helper whose one slot is just its parameters."""
    nodes = list(ast.walk(function))
    slots = [
        (call, call.args[0].elts)
        for call in nodes
        if isinstance(call, ast.Call) and getattr(call.func, "id", None) == NOTE
        if isinstance(call.args[0], ast.Tuple) and len(call.args[0].elts) > 2
    ]
    if len(slots) != 1 or any(isinstance(each, (ast.For, ast.Lambda)) for each in nodes):
        return
    call, parts = slots[0]
    names = [getattr(getattr(part, "value", part), "id", "") for part in parts if not is_text(part)]
    if is_passed_on(function, names):
        call.args[1:] = [ast.copy_location(ast.Constant(2), call)]


def call_on_arguments(place: ast.AST, name: str) -> ast.expr:
    """In `def emit(engine, *slot)` the slot is made by the line that calls."""
    arguments = [ast.Name(name, ast.Load()), ast.Constant(2)]
    return call_note(place, *(ast.copy_location(argument, place) for argument in arguments))


def note_arguments(function: ast.FunctionDef, name: str) -> None:
    first = function.body[0]
    call = call_on_arguments(first, name)
    has_docstring = ast.get_docstring(function, clean=False) is not None
    function.body.insert(has_docstring, ast.copy_location(ast.Expr(call), first))


def functions(node: ast.AST) -> Iterable[ast.FunctionDef]:
    for statement in getattr(node, "body", ()):
        if isinstance(statement, ast.FunctionDef):
            yield statement
        yield from functions(statement)


def compile_marked(source: bytes, path: str) -> Any:
    if len(source) <= _lines.MAX_SOURCE_BYTES:
        try:
            tree = ast.parse(source, path)
            forwarders.update((path, each.lineno) for each in functions(tree) if is_forwarder(each))
            return compile(marked(tree), path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError):
            pass  # Python says it better below, or copes where we cannot.
    return compile(source, path, "exec", dont_inherit=True)


def start() -> None:
    """From now on, the user's own modules are marked as they are imported."""
    loader = importlib.machinery.SourceFileLoader
    plain_code = loader.get_code

    def get_code(self: Any, name: str) -> Any:
        if not _lines.is_users(self.path):
            return plain_code(self, name)
        return compile_marked(self.get_data(self.path), self.path)

    setattr(builtins, NOTE, note)
    setattr(loader, "get_code", get_code)
