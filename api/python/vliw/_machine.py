"""The take-home's Machine, over the fast simulator."""

import copy
import enum
import itertools
import operator
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from typing import Any, Optional

from . import _bundles, _core, _errors, _jobs, _lines

VLEN = 8
SCRATCH_SIZE = 1536
SLOT_LIMITS = {"alu": 12, "valu": 6, "load": 2, "store": 2, "flow": 1}
TRACE_FILE = "trace.json"

FAULT_TYPES = {
    "too_many_slots": _errors.AssertionFault,
    "scratch_range": _errors.IndexFault,
    "memory_range": _errors.IndexFault,
    "zero_divisor": _errors.ZeroDivisionFault,
}


class CoreState(enum.Enum):
    """Each equals its namesake in the take-home's own enum."""

    RUNNING = 1
    PAUSED = 2
    STOPPED = 3

    def __eq__(self, other: Any) -> bool:
        return type(other).__name__ == "CoreState" and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)


@dataclass
class Core:
    """The state of the one core. Its lists are live: change them between runs if you like."""

    id: int
    scratch: list[int]
    trace_buf: list[int] = field(default_factory=list)
    pc: int = 0
    state: CoreState = CoreState.RUNNING


@dataclass
class DebugInfo:
    """Names for scratch: an address maps to a name and a length."""

    scratch_map: dict[int, tuple[str, int]] = field(default_factory=dict)


def words_at(core: Core, address: int, length: int) -> list[int]:
    end = address + length
    return core.scratch[address:end]


def is_series(value: Any) -> bool:
    """Whether the library takes it for a list."""
    is_collection = isinstance(value, Sized) and isinstance(value, Iterable)
    return is_collection and not isinstance(value, (str, Mapping))


def malformed_type(bundle: Any, limits: Mapping[str, int]) -> Optional[type[_errors.Fault]]:
    """What upstream raises if the bundle is not a dict of lists of slots."""
    if not isinstance(bundle, Mapping):
        return _errors.AttributeFault
    for engine, slots in bundle.items():
        if engine == "debug":
            continue
        if not is_series(slots):
            return _errors.TypeFault
        if engine not in SLOT_LIMITS:
            return _errors.KeyFault
        if not all(is_series(slot) for slot in itertools.islice(slots, limits[engine] + 1)):
            return _errors.AssertionFault if len(slots) > limits[engine] else _errors.TypeFault
    return None


def invalid_type(engine: str, slot: Sequence[Any], message: str) -> type[_errors.Fault]:
    """What upstream raises on a slot that makes no sense."""
    if "upstream tolerates" in message:
        return _errors.Fault
    # Upstream reads an alu slot's operands before it looks at the operation.
    if engine == "alu" and len(slot) != 4:
        return _errors.TypeFault
    if not message.startswith("operand"):
        return _errors.NotImplementedFault
    is_far = all(hasattr(operand, "__index__") for operand in slot[1:])
    return _errors.IndexFault if is_far else _errors.TypeFault


class Machine:
    """Stands in for the take-home's class, with its constructor, attributes and exceptions.

    A fault is a vliw.Fault that names its cycle, pc and slot, and is also of the type that upstream
    raises. What upstream allows only by accident of Python, such as a jump to a negative pc, is a
    fault here. Assign to `slot_limits` for a wider or narrower machine.
    """

    slot_limits: Mapping[str, int] = SLOT_LIMITS

    def __init__(
        self,
        mem_dump: Any,
        program: Any,
        debug_info: Any = None,
        n_cores: int = 1,
        scratch_size: int = SCRATCH_SIZE,
        trace: bool = False,
        value_trace: Optional[Mapping[Any, int]] = None,
    ) -> None:
        if n_cores != 1:
            raise NotImplementedError("the machine has one core")
        self.cores = [Core(0, [0] * scratch_size)]
        self.mem = copy.copy(mem_dump)
        self.program = program
        self.debug_info = debug_info
        self.value_trace = {} if value_trace is None else value_trace
        self.prints = False
        self.cycle = 0
        self.enable_pause = True
        self.enable_debug = True
        self.trace = TRACE_FILE if trace else None

    def run(self) -> None:
        """Run until the program ends, halts or pauses. After a pause, call it again to go on."""
        core = self.cores[0]
        if core.state == CoreState.STOPPED:
            return
        core.state = CoreState.RUNNING
        bundles = _bundles.as_list(self.program)
        memory = self.mem if isinstance(self.mem, list) else list(self.mem)
        if self.trace and not core.pc and not self.cycle:
            self._write_trace(self.trace, bundles, memory)
        place = [core.pc, 0]
        try:
            end = _core.run(
                bundles,
                memory,
                core.scratch,
                core.trace_buf,
                tuple(self.slot_limits[engine] for engine in SLOT_LIMITS),
                core.pc,
                place,
                self.enable_pause,
                (lambda pc: self._observe(pc, bundles[pc]))
                if self.enable_debug or self.prints
                else None,
                self.prints,
            )
            if not isinstance(end, bool):
                raise self._fault(bundles[place[0]], *end)
            core.state = CoreState.PAUSED if end else CoreState.STOPPED
        except _errors.Fault as fault:
            fault.pc, fault.cycle = place[0], self.cycle + place[1]
            fault.args = (f"cycle {fault.cycle}, pc {fault.pc}{fault}",)
            place[0] += 1  # as upstream leaves it
            raise
        finally:
            core.pc = place[0]
            self.cycle += place[1]
            if memory is not self.mem and memory != list(self.mem):
                for address, word in enumerate(memory):
                    self.mem[address] = word

    def scratch_map(self, core: Core) -> dict[str, list[int]]:
        """The words of each named part of scratch."""
        names = _bundles.scratch_names(self.debug_info)
        return {name: words_at(core, address, length) for address, length, name in names}

    def rewrite_slot(self, slot: Iterable[Any]) -> tuple[Any, ...]:
        """The slot with a name in place of each number at which one starts."""
        names = getattr(self.debug_info, "scratch_map", {})
        return tuple(
            names[part][0] or part if isinstance(part, int) and part in names else part
            for part in slot
        )

    def rewrite_instr(self, instr: Mapping[str, Any]) -> dict[str, list[tuple[Any, ...]]]:
        """The same for a bundle."""
        return {engine: list(map(self.rewrite_slot, slots)) for engine, slots in instr.items()}

    def print_step(self, instr: Mapping[str, Any], core: Core) -> None:
        """Called before each bundle while `prints` is set."""
        print(self.scratch_map(core), f"{core.pc} {instr} {self.rewrite_instr(instr)}", sep="\n")

    def _observe(self, pc: int, bundle: Any) -> None:
        core = self.cores[0]
        if self.prints:
            core.pc = pc
            self.print_step(bundle, core)
        if not self.enable_debug or not isinstance(bundle, (dict, Mapping)):
            return
        try:
            slots = enumerate(bundle.get("debug", ()))
        except TypeError as error:
            raise _errors.TypeFault(f": under debug, {error}") from None
        for position, slot in slots:
            try:
                if slot[0] == "compare":
                    expected: Any = self.value_trace[slot[2]]
                    found: Any = core.scratch[slot[1]]
                elif slot[0] == "vcompare":
                    expected = [self.value_trace[key] for key in slot[2]]
                    found = words_at(core, slot[1], VLEN)
                else:
                    continue
            except KeyError as key:
                raise located(
                    _errors.KeyFault, f"the value trace has no {key}", "debug", position, slot
                ) from None
            except (IndexError, TypeError) as error:
                kind = _errors.IndexFault if isinstance(error, IndexError) else _errors.TypeFault
                raise located(kind, str(error), "debug", position, slot) from None
            if found != expected:
                message = f"{found} != {expected} for {slot[2]}"
                raise located(_errors.AssertionFault, message, "debug", position, slot)

    def _fault(
        self, bundle: Any, kind: str, message: str, engine: Optional[str], position: int, lane: int
    ) -> _errors.Fault:
        malformed = (
            malformed_type(bundle, self.slot_limits)
            if kind in ("invalid_slot", "too_many_slots")
            else None
        )
        if malformed or not engine:
            return (malformed or _errors.Fault)(f": {message}\n    {_bundles.described(bundle)}")
        slot = list(bundle[engine])[position]
        if kind == "invalid_slot":
            return located(
                invalid_type(engine, list(slot), message), message, engine, position, slot
            )
        return located(FAULT_TYPES.get(kind, _errors.Fault), message, engine, position, slot, lane)

    def _write_trace(self, path: str, bundles: list[Any], memory: list[int]) -> None:
        # Upstream runs a program on any memory, whatever its directives say.
        unclaimed = [
            {**first, "debug": []} if isinstance(first, Mapping) else first for first in bundles[:1]
        ]
        machine = {
            "slots": {engine: operator.index(self.slot_limits[engine]) for engine in SLOT_LIMITS},
            "scratch_words": len(self.cores[0].scratch),
        }
        program = _jobs.with_lines(unclaimed + bundles[1:], self.debug_info)
        outcome = _jobs.run_job("perfetto", (program,), {"memory": memory, "machine": machine})
        with open(path, "w", encoding="utf-8") as file:
            file.write(_core.print(outcome, False))


def located(
    kind: type[_errors.Fault], message: str, engine: str, position: int, slot: Any, lane: int = -1
) -> _errors.Fault:
    """A fault whose message still lacks its cycle and pc."""
    place = f", {engine} slot {position}" + (f", lane {lane}" if lane >= 0 else "")
    lines = "".join(f"\n    {line}" for line in _lines.describe(slot))
    fault = kind(f"{place}: {message}\n    {engine} {_bundles.described(slot)}{lines}")
    fault.engine, fault.slot, fault.lane = engine, position, lane if lane >= 0 else None
    return fault
