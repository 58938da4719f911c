"""Notes where a builder makes its slots, by compiling its files with a call around each.

tracemalloc knows that too, but makes a builder thirty times slower. The call returns its argument,
so the builder does just what it did, and the text of its files is not touched.
"""

import ast
import bisect
import builtins
import dis
import importlib.machinery
import sys
from types import CodeType, FrameType
from typing import Any, NamedTuple, Optional

import _lines

NOTE = "__vliw_note__"  # builder.c knows this name too
FIRST_SWEEP = 1 << 20  # of noted objects; a search may make and drop far more than it keeps
UNSHARED_REFERENCES = 2  # ours, and the argument of getrefcount


class Frame(NamedTuple):
    filename: str
    lineno: int


Site = tuple[Frame, ...]  # the outermost first

made: dict[int, tuple[Any, Site]] = {}  # An object is kept, so that no other gets its id.
sites: dict[tuple[int, ...], Site] = {}
line_tables: dict[int, tuple[CodeType, list[int], list[int]]] = {}
next_sweep = FIRST_SWEEP


def frame_place(frame: FrameType) -> Frame:
    """f_lineno would walk the function's whole table each time."""
    code = frame.f_code
    if id(code) not in line_tables:
        starts = list(dis.findlinestarts(code))
        line_tables[id(code)] = code, [at for at, _ in starts], [line or 0 for _, line in starts]
    _, offsets, lines = line_tables[id(code)]
    return Frame(code.co_filename, lines[bisect.bisect(offsets, frame.f_lasti) - 1])


def sweep() -> None:
    global next_sweep
    for key, entry in list(made.items()):
        if sys.getrefcount(entry[0]) <= UNSHARED_REFERENCES:
            made.pop(key, None)
    next_sweep = max(FIRST_SWEEP, 2 * len(made))


def note(value: Any, depth: int = 1) -> Any:
    """Remembers three frames, which hold a line and its caller even from within a comprehension."""
    kind = type(value)
    if (kind is tuple or kind is list) and value and isinstance(value[0], str):
        own = sys._getframe(1)
        own = own if depth == 1 else own.f_back or own
        caller = own.f_back or own
        outer = caller.f_back or caller
        key = (
            id(own.f_code),
            own.f_lasti,
            id(caller.f_code),
            caller.f_lasti,
            id(outer.f_code),
            outer.f_lasti,
        )
        site = sites.get(key) or sites.setdefault(key, (*map(frame_place, (outer, caller, own)),))
        made.setdefault(id(value), (value, site))
        if len(made) > next_sweep:
            sweep()
    return value


def site_of(value: Any) -> Optional[Site]:
    entry = made.get(id(value))
    return entry[1] if entry else None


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
    # Neither a list of slots nor a pair of an engine and its slot is one.
    return is_sequence(node) and bool(node.elts) and not any(map(is_display, node.elts[:2]))


def is_display(node: ast.AST) -> bool:
    return isinstance(node, (ast.Tuple, ast.List, ast.Dict))


def call_note(place: ast.AST, *arguments: ast.expr) -> ast.expr:
    name = ast.copy_location(ast.Name(NOTE, ast.Load()), place)
    return ast.copy_location(ast.Call(name, list(arguments), []), place)


def marked(node: Any) -> Any:
    """Adds the calls within a node, and returns it or the call around it."""
    if not isinstance(node, ast.AST) or isinstance(node, (ast.Constant, ast.Name)):
        return node
    is_wanted = may_be_slot(node)
    for field, child in ast.iter_fields(node):
        # Annotations may be kept as text, and a subscript may hold what no argument can.
        if field not in ("annotation", "returns", "slice", "comparators"):
            setattr(node, field, [*map(marked, child)] if type(child) is list else marked(child))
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


def call_on_arguments(place: ast.AST, name: str) -> ast.expr:
    """In `def emit(engine, *slot)` the slot is made by the line that calls."""
    arguments = [ast.Name(name, ast.Load()), ast.Constant(2)]
    return call_note(place, *(ast.copy_location(argument, place) for argument in arguments))


def note_arguments(function: ast.FunctionDef, name: str) -> None:
    first = function.body[0]
    call = call_on_arguments(first, name)
    has_docstring = ast.get_docstring(function, clean=False) is not None
    function.body.insert(has_docstring, ast.copy_location(ast.Expr(call), first))


def compile_marked(source: bytes, path: str) -> Any:
    if len(source) <= _lines.MAX_SOURCE_BYTES:
        try:
            return compile(marked(ast.parse(source, path)), path, "exec", dont_inherit=True)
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
