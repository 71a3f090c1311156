"""Lanes: float32 values that move in step, so that plain Python arithmetic compiles to SIMD.

The functions below are written for one lane, which is what a GPU thread runs. Given a
(rows, LANES) array, Numba compiles them, and the operators, to LLVM's portable vectors instead.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_jitable, register_model, type_callable

Lanes = Any
Mask = Any


def _register_width() -> int:
    """Floats to a register. Anything wider spills the sifting state to memory."""
    features = config.CPU_FEATURES  # type: ignore[attr-defined]
    return 16 if "+avx512f" in (binding.get_host_cpu_features().flatten() if features is None else features) else 8


LANES = _register_width()
PREFETCH_ROWS = 64
inlined = register_jitable(forceinline=True, error_model="numpy", _nrt=False)


def load(array: np.ndarray, row: int) -> Lanes:
    return array[row]


def store(array: np.ndarray, row: int, value: Lanes) -> None:
    array[row] = value


def prefetch(array: np.ndarray, row: int) -> None:
    """A hint that the rows after `row` will be loaded in turn. Without it, a long signal waits on memory."""


def where(mask: Mask, chosen: Lanes, otherwise: Lanes) -> Lanes:
    return chosen if mask else otherwise


def any_lane(mask: Mask) -> bool:
    return mask


def filled(like: Lanes, value: float | np.float32) -> Lanes:
    """`value` in every lane."""
    return np.float32(value)


def load_run(array: np.ndarray, start: int) -> Lanes:
    """LANES neighbours of a flat array."""
    return array[start : start + LANES]


def store_run(array: np.ndarray, start: int, value: Lanes) -> None:
    array[start : start + LANES] = value


def lane_sum(value: Lanes) -> float:
    return value.sum()


def whole_quad_sum(value: Lanes) -> int:
    """Each four lanes summed as two pairs and cut to a whole number, and then the sum of those."""
    pairs = value[::2] + value[1::2]
    return (pairs[::2] + pairs[1::2]).astype(np.int64).sum()


def aligned_rows(rows: int) -> np.ndarray:
    """An uninitialised (rows, LANES) array whose rows do not straddle cache lines."""
    spare = np.empty(rows * LANES + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + rows * LANES].reshape(rows, LANES)


@intrinsic
def align_stack(typing: Any) -> Any:
    """Keep the calling kernel's spilled registers from straddling cache lines, as they otherwise do by chance."""

    def lower(context: Any, builder: Any, *_: Any) -> Any:
        builder.function.attributes.add("nounwind")  # llvmlite writes out no alignment by itself
        builder.function.attributes.alignstack = 64
        return context.get_dummy_value()

    return types.none(), lower


class _VectorType(types.Type):
    def __init__(self, element: ir.Type) -> None:
        self.llvm = ir.VectorType(element, LANES)
        super().__init__(str(self.llvm))


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        super().__init__(manager, vector, vector.llvm)


_FLOATS, _MASK = _VectorType(ir.FloatType()), _VectorType(ir.IntType(1))
_RUN, _ROWS = types.Array(types.float32, 1, "C"), types.Array(types.float32, 2, "C")


def _define(function: Any, result: Any, signatures: list[tuple[Any, ...]], emit: Callable[..., Any]) -> None:
    """Compile `function` to `emit(builder, *values)`. Scalars are spread over the lanes, and rows addressed."""

    def matches(given: Any, wanted: Any) -> bool:
        return isinstance(given, wanted) if isinstance(wanted, type) else given == wanted

    def result_of(*given: Any) -> Any:
        return result if any(all(map(matches, given, wanted)) for wanted in signatures) else None

    typers: dict[int, Any] = {
        1: lambda a: result_of(a),
        2: lambda a, b: result_of(a, b),
        3: lambda a, b, c: result_of(a, b, c),
    }
    type_callable(function)(lambda context: typers[len(signatures[0])])

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands: list[Any] = []
        for kind, value in zip(signature.args, values, strict=True):
            if isinstance(kind, types.Array):
                value = context.make_array(kind)(context, builder, value).data
            elif isinstance(signature.args[0], types.Array) and isinstance(kind, types.Integer):
                offset = builder.mul(value, value.type(LANES if signature.args[0] == _ROWS else 1))
                value = builder.bitcast(builder.gep(operands.pop(), [offset]), _FLOATS.llvm.as_pointer())
            elif isinstance(kind, types.Number):
                value = _spread(builder, context.cast(builder, value, kind, types.float32))
            operands.append(value)
        emitted = emit(builder, *operands)
        return context.get_dummy_value() if result == types.none else emitted

    for wanted in signatures:
        lower_builtin(function, *wanted)(lower)


def _spread(builder: Any, scalar: Any) -> Any:
    first = builder.insert_element(_FLOATS.llvm(ir.Undefined), scalar, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


def _arithmetic(instruction: str) -> Callable[..., Any]:
    # Only fusing into multiply-adds is allowed: reordering would make lanes differ between builds.
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=("contract",))


def _any_bit(builder: Any, mask: Any) -> Any:
    bits = ir.IntType(LANES)
    return builder.icmp_unsigned("!=", builder.bitcast(mask, bits), bits(0))


def _sum(builder: Any, value: Any) -> Any:
    kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _FLOATS.llvm])
    reduce = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{LANES}f32")
    return builder.call(reduce, [ir.FloatType()(0), value], fastmath=("reassoc",))


def _whole_quad_sum(builder: Any, value: Any) -> Any:
    for count in (LANES // 2, LANES // 4):
        places = (ir.VectorType(cgutils.int32_t, count)(list(range(odd, 2 * count, 2))) for odd in (0, 1))
        value = builder.fadd(*(builder.shuffle_vector(value, value, each) for each in places))
    whole = builder.fptosi(value, ir.VectorType(ir.IntType(64), count))
    kind = ir.FunctionType(whole.type.element, [whole.type])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.add.v{count}i64"), [whole]
    )


def _magnitude(builder: Any, value: Any) -> Any:
    kind = ir.FunctionType(_FLOATS.llvm, [_FLOATS.llvm])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.fabs.v{LANES}f32"), [value])


def _prefetch(builder: Any, at: Any) -> None:
    at = builder.gep(at, [cgutils.int32_t(PREFETCH_ROWS)])
    kind = ir.FunctionType(ir.VoidType(), [at.type, *[cgutils.int32_t] * 3])
    # To read, into the second-level cache, as data.
    builder.call(
        cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch"), [at, *map(cgutils.int32_t, (0, 2, 1))]
    )


_PAIRS: list[tuple[Any, ...]] = [(_FLOATS, _FLOATS), (_FLOATS, types.Number), (types.Number, _FLOATS)]
_define(operator.add, _FLOATS, _PAIRS, _arithmetic("fadd"))
_define(operator.sub, _FLOATS, _PAIRS, _arithmetic("fsub"))
_define(operator.mul, _FLOATS, _PAIRS, _arithmetic("fmul"))
_define(operator.truediv, _FLOATS, _PAIRS, _arithmetic("fdiv"))
_define(abs, _FLOATS, [(_FLOATS,)], _magnitude)
_define(operator.gt, _MASK, _PAIRS, lambda builder, a, b: builder.fcmp_ordered(">", a, b))
_define(operator.lt, _MASK, _PAIRS, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_define(operator.and_, _MASK, [(_MASK, _MASK)], lambda builder, a, b: builder.and_(a, b))
_define(operator.or_, _MASK, [(_MASK, _MASK)], lambda builder, a, b: builder.or_(a, b))
_define(operator.invert, _MASK, [(_MASK,)], lambda builder, a: builder.xor(a, _MASK.llvm([1] * LANES)))
_define(any_lane, types.boolean, [(_MASK,)], _any_bit)
_define(where, _FLOATS, [(_MASK, _FLOATS, _FLOATS)], lambda builder, mask, a, b: builder.select(mask, a, b))
_define(filled, _FLOATS, [(_FLOATS, types.Number)], lambda builder, like, value: value)
_define(lane_sum, types.float32, [(_FLOATS,)], _sum)
_define(whole_quad_sum, types.int64, [(_FLOATS,)], _whole_quad_sum)
_define(prefetch, types.none, [(_ROWS, types.Integer)], _prefetch)
for _array, _load, _store in ((_ROWS, load, store), (_RUN, load_run, store_run)):
    _define(_load, _FLOATS, [(_array, types.Integer)], lambda builder, at: builder.load(at, align=4))
    _define(_store, types.none, [(_array, types.Integer, _FLOATS)], lambda builder, at, a: builder.store(a, at, 4))
