"""Eight numbers that kernels treat as one, so that eight models share each pass over the data.

numba leaves loops as short as these to scalar code, so the vector instructions are asked for by name. LLVM maps
them to whatever the processor has. In a kernel, `Lanes` take + - * / and `Rows` are indexed like a list of them.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler import Compiler
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from seqdesk.core.kernel import intrinsic, kernel

LANES = 8
MOST_LOCAL_ROWS = 20  # no model may have more states or clusters
Lanes = Any
Rows = Any
LaneArray = NDArray[np.float64]  # [row, lane]

_VECTOR, _BITS = ir.VectorType(ir.DoubleType(), LANES), ir.VectorType(ir.IntType(64), LANES)
_FRACTION_BITS, _BIAS = 52, 1023  # of a double
_WHOLE = 2.0**_FRACTION_BITS  # added to a small whole number, this leaves that number in the lowest bits


class _LeftUnoptimised(Compiler):
    """LLVM would unroll each loop for any length, and then refuse to unroll it for the one that a caller gives."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        library = self.state.library = self.state.targetctx.codegen().create_library(function.__qualname__)
        library.enable_object_caching()
        library._optimize_final_module = lambda: None
        return super().compile_extra(function)


# For a kernel that only calls others, whose code would take seconds to be optimised a second time.
unoptimised = kernel(_nrt=False, pipeline_class=_LeftUnoptimised)
# For a part of a kernel: it is optimised where it is called, so that a constant argument unrolls its loops.
inlined = kernel(
    _nrt=False, pipeline_class=_LeftUnoptimised, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True
)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


class _RowsType(types.Type):
    def __init__(self) -> None:
        super().__init__("rows")


_LANES, _ROWS = _LanesType(), _RowsType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
register_model(_RowsType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR.as_pointer()))


def lane_array(count: int) -> LaneArray:
    """Zeros, with each row on a cache line of its own."""
    room = np.zeros((count + 1) * LANES)
    start = -room.__array_interface__["data"][0] // 8 % LANES
    return room[start : start + count * LANES].reshape(count, LANES)


def in_lanes(vectors: NDArray[np.float64]) -> LaneArray:
    """Up to eight vectors side by side. Spare lanes repeat the first."""
    lanes = lane_array(vectors.shape[1])
    lanes[:, : len(vectors)], lanes[:, len(vectors) :] = vectors.T, vectors[0, :, None]
    return lanes


@intrinsic
def rows_of(typing: Any, array: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(context.make_array(array)(context, builder, arguments[0]).data, _VECTOR.as_pointer())

    return _ROWS(array), emit


@intrinsic
def rows_from(typing: Any, rows: Any, first: Any) -> Any:
    return _ROWS(_ROWS, types.intp), lambda _, builder, __, given: builder.gep(given[0], [given[1]])


@intrinsic
def prefetch(typing: Any, rows: Any, row: Any) -> Any:
    """Have a row brought into the cache while other work goes on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(builder.gep(arguments[0], [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        to_read, every_cache, as_data = map(cgutils.int32_t, (0, 3, 1))
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, to_read, every_cache, as_data])
        return context.get_dummy_value()

    return types.void(_ROWS, types.intp), emit


@intrinsic
def local_rows(typing: Any) -> Any:
    """Room on the stack, which becomes registers once the loops over it are unrolled."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            room = builder.alloca(ir.ArrayType(_VECTOR, MOST_LOCAL_ROWS))
        return builder.bitcast(room, _VECTOR.as_pointer())

    return _ROWS(), emit


@intrinsic
def every(typing: Any, number: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_all(0.0), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))

    return _LANES(types.float64), emit


@intrinsic
def first_lane(typing: Any, values: Any) -> Any:
    return types.float64(_LANES), lambda _, builder, __, given: builder.extract_element(given[0], ir.IntType(32)(0))


@intrinsic
def where_positive(typing: Any, test: Any, then: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", arguments[0], _all(0.0)), *arguments[1:])

    return _LANES(_LANES, _LANES, _LANES), emit


@intrinsic
def larger(typing: Any, left: Any, right: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _, builder, __, pair: builder.select(builder.fcmp_ordered(">", *pair), *pair)


@intrinsic
def root(typing: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f64"), arguments)

    return _LANES(_LANES), emit


@intrinsic
def halvings(typing: Any, values: Any) -> Any:
    """The n for which a value times 2 ** n is from 1 to 2; for 0 it is 1023."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        biased = builder.lshr(builder.bitcast(arguments[0], _BITS), ir.Constant(_BITS, [_FRACTION_BITS] * LANES))
        whole = builder.bitcast(builder.or_(biased, builder.bitcast(_all(_WHOLE), _BITS)), _VECTOR)
        return builder.fsub(_all(_WHOLE + _BIAS), whole)

    return _LANES(_LANES), emit


@intrinsic
def two_to(typing: Any, powers: Any) -> Any:
    """For whole powers from -1022 to 1023."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        biased = builder.bitcast(builder.fadd(arguments[0], _all(_WHOLE + _BIAS)), _BITS)
        return builder.bitcast(builder.shl(biased, ir.Constant(_BITS, [_FRACTION_BITS] * LANES)), _VECTOR)

    return _LANES(_LANES), emit


def _all(number: float) -> Any:
    return ir.Constant(_VECTOR, [number] * LANES)


def _define_arithmetic(instruction: Callable[..., Any], *operators: Any) -> None:
    for symbol in operators:
        type_callable(symbol)(lambda _: lambda left, right: _LANES if left == right == _LANES else None)
        lower_builtin(symbol, _LanesType, _LanesType)(
            lambda _, builder, __, pair: instruction(builder, *pair, flags=("contract",))
        )


_define_arithmetic(ir.IRBuilder.fadd, operator.add, operator.iadd)
_define_arithmetic(ir.IRBuilder.fsub, operator.sub)
_define_arithmetic(ir.IRBuilder.fmul, operator.mul, operator.imul)
_define_arithmetic(ir.IRBuilder.fdiv, operator.truediv)
type_callable(operator.getitem)(lambda _: lambda rows, row: _LANES if rows == _ROWS else None)
type_callable(operator.setitem)(lambda _: lambda rows, row, values: types.void if rows == _ROWS else None)


@lower_builtin(operator.getitem, _RowsType, types.Integer)
def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(builder.gep(arguments[0], [arguments[1]]), align=8)


@lower_builtin(operator.setitem, _RowsType, types.Integer, _LanesType)
def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[2], builder.gep(arguments[0], [arguments[1]]), align=8)
    return context.get_dummy_value()


@inlined
def fill(rows: Rows, count: int, values: Lanes) -> None:
    for row in range(count):
        rows[row] = values


@inlined
def copy(target: Rows, source: Rows, count: int) -> None:
    for row in range(count):
        target[row] = source[row]


@inlined
def total(rows: Rows, count: int) -> Lanes:
    result = rows[0]
    for row in range(1, count):
        result += rows[row]
    return result
