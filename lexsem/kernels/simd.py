"""SIMD operations for Numba code: 16 float32 lanes as one value, and 64 bytes at a time.

The rows of a sentence's lattice are a few dozen numbers long. On loops that short, automatic vectorization spends
more on checks and remainders than on arithmetic. LLVM splits these vectors into whatever registers the processor has.
Nothing here checks bounds, so callers must pad their arrays. docs/speed.md has the gain from each group of intrinsics.

An intrinsic's first parameter is Numba's typing context, which callers do not pass. It returns its signature, and the
function that generates its LLVM code.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, njit, types
from numba.extending import models, overload, register_model

from lexsem.kernels.compilation import compile_inline

LANES = 16
KERNEL_RADIUS = LANES - 1
BYTE_LANES = 64
_FLOAT_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX_VECTOR = ir.VectorType(ir.IntType(32), LANES)
_FUSE_FLAGS = ("contract",)  # lets a * b + c become one instruction
_ACCUMULATOR_COUNT = 4  # each addition waits for the previous one, so this many independent sums run at once
_DE_BRUIJN_SEQUENCE = 0x03F79D71B4CB0A89  # each left shift has distinct top six bits
_BIT_INDICES = np.argsort([(_DE_BRUIJN_SEQUENCE << shift) % 2**64 >> 58 for shift in range(64)])

intrinsic: Any = extending.intrinsic  # untyped, since a type checker would expect the typing context in each call


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES_TYPE = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOAT_VECTOR)


def _emit_address(context: Any, builder: Any, array_type: Any, array: Any, index: Any, pointee_type: Any) -> Any:
    """Generate a pointer of type `pointee_type` to `array.flat[index]`."""
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), pointee_type.as_pointer())


def _emit_broadcast(builder: Any, scalar: Any, vector_type: Any) -> Any:
    """Generate a vector of `vector_type` with `scalar` in every lane."""
    vector = builder.insert_element(vector_type(ir.Undefined), scalar, ir.IntType(32)(0))
    zero_indices = ir.VectorType(ir.IntType(32), vector_type.count)(None)
    return builder.shuffle_vector(vector, vector, zero_indices)


@intrinsic
def load_lanes(_: Any, array: Any, start: Any) -> Any:
    """Return `array.flat[start : start + LANES]` of a contiguous float32 array."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _emit_address(context, builder, signature.args[0], args[0], args[1], _FLOAT_VECTOR)
        return builder.load(address, align=4, typ=_FLOAT_VECTOR)

    return (_LANES_TYPE(array, types.intp), generate_code) if array.dtype == types.float32 else None


@intrinsic
def store_lanes(_: Any, array: Any, start: Any, value: Any) -> Any:
    """Set `array.flat[start : start + LANES] = value`."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        array, start, value = args
        builder.store(value, _emit_address(context, builder, signature.args[0], array, start, _FLOAT_VECTOR), align=4)

    return (types.void(array, types.intp, _LANES_TYPE), generate_code) if array.dtype == types.float32 else None


@intrinsic
def broadcast_lanes(_: Any, number: Any) -> Any:
    """Return a vector with `number` in every lane."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _emit_broadcast(builder, args[0], _FLOAT_VECTOR)

    return _LANES_TYPE(types.float32), generate_code


@intrinsic
def broadcast_lane(_: Any, value: Any, lane: Any) -> Any:
    """Return a vector with `value[lane]` in every lane."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _emit_broadcast(builder, builder.extract_element(*args), _FLOAT_VECTOR)

    return _LANES_TYPE(_LANES_TYPE, types.intp), generate_code


@intrinsic
def sum_lanes(_: Any, value: Any) -> Any:
    """Return the sum of the lanes of `value`."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        function_type = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _FLOAT_VECTOR])
        reduction = builder.module.declare_intrinsic(f"llvm.vector.reduce.fadd.v{LANES}f32", fnty=function_type)
        return builder.call(reduction, [ir.FloatType()(-0.0), args[0]], fastmath=("reassoc",))

    return types.float32(_LANES_TYPE), generate_code


@intrinsic
def sum_each_vector(_: Any, vectors: Any) -> Any:
    """Return a vector whose lane k is the sum of the lanes of `vectors[k]`, for a tuple of `LANES` vectors."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = [builder.extract_value(args[0], index) for index in range(LANES)]
        run_length = LANES
        # Each vector holds runs of partial sums. A round halves the runs, and merges each two vectors into one.
        while run_length := run_length // 2:
            low_lanes = [lane for lane in range(2 * LANES) if lane // run_length % 2 == 0]
            low_half = _INDEX_VECTOR(low_lanes)
            high_half = _INDEX_VECTOR([lane + run_length for lane in low_lanes])
            sums = [
                builder.fadd(builder.shuffle_vector(*pair, low_half), builder.shuffle_vector(*pair, high_half))
                for pair in zip(sums[::2], sums[1::2], strict=True)
            ]
        return sums[0]

    return (_LANES_TYPE(vectors), generate_code) if vectors == types.UniTuple(_LANES_TYPE, LANES) else None


@intrinsic
def clip_lanes(_: Any, value: Any, low: Any, high: Any) -> Any:
    """Return `value` with each lane clipped to the range from `low` to `high`."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, low, high = args
        for comparison, scalar in (">", low), ("<", high):
            bound = _emit_broadcast(builder, scalar, _FLOAT_VECTOR)
            value = builder.select(builder.fcmp_ordered(comparison, value, bound), value, bound)
        return value

    return _LANES_TYPE(_LANES_TYPE, types.float32, types.float32), generate_code


@intrinsic
def convolve_lanes(_: Any, array: Any, start: Any, weights: Any, weight_start: Any) -> Any:
    """Return `LANES` outputs of a convolution with a kernel of radius R = `KERNEL_RADIUS`.

    Lane k is the sum, for d from -R to R, of `array[start + k - d] * weights[weight_start + R + d]`.
    """

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def emit_load(pointer: Any, offset: int, value_type: Any) -> Any:
            return builder.load(builder.gep(pointer, [ir.IntType(64)(offset)]), align=4, typ=value_type)

        array, start, weights, weight_start = args
        array_type, _, weights_type, _ = signature.args
        value_pointer = _emit_address(context, builder, array_type, array, start, _FLOAT_VECTOR)
        weight_pointer = _emit_address(context, builder, weights_type, weights, weight_start, ir.FloatType())
        previous, current, following = (emit_load(value_pointer, offset, _FLOAT_VECTOR) for offset in (-1, 0, 1))
        sums = [_FLOAT_VECTOR(None)] * _ACCUMULATOR_COUNT
        for distance in range(-KERNEL_RADIUS, KERNEL_RADIUS + 1):
            vectors = (previous, current) if distance > 0 else (current, following)
            first_lane = -distance % LANES
            shifted = builder.shuffle_vector(*vectors, _INDEX_VECTOR(list(range(first_lane, first_lane + LANES))))
            weight = emit_load(weight_pointer, KERNEL_RADIUS + distance, ir.FloatType())
            product = builder.fmul(shifted, _emit_broadcast(builder, weight, _FLOAT_VECTOR), flags=_FUSE_FLAGS)
            accumulator = distance % _ACCUMULATOR_COUNT
            sums[accumulator] = builder.fadd(sums[accumulator], product, flags=_FUSE_FLAGS)
        return builder.fadd(builder.fadd(*sums[:2]), builder.fadd(*sums[2:]))

    is_float32 = array.dtype == weights.dtype == types.float32
    return (_LANES_TYPE(array, types.intp, weights, types.intp), generate_code) if is_float32 else None


@intrinsic
def match_bytes(_: Any, array: Any, start: Any, byte: Any) -> Any:
    """Return a mask with bit k set where `array[start + k] == byte`, for k below `BYTE_LANES`."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, start, byte = args
        vector_type = ir.VectorType(ir.IntType(8), BYTE_LANES)
        address = _emit_address(context, builder, signature.args[0], array, start, vector_type)
        data = builder.load(address, align=1, typ=vector_type)
        is_equal = builder.icmp_unsigned("==", data, _emit_broadcast(builder, byte, vector_type))
        return builder.bitcast(is_equal, ir.IntType(BYTE_LANES))

    return (types.uint64(array, types.intp, types.uint8), generate_code) if array.dtype == types.uint8 else None


@intrinsic
def prefetch_element(_: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the processor's cache."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _emit_address(context, builder, signature.args[0], args[0], args[1], ir.IntType(8))
        flag_type = ir.IntType(32)
        function_type = ir.FunctionType(ir.VoidType(), [address.type, flag_type, flag_type, flag_type])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=function_type)
        builder.call(prefetch, [address, flag_type(0), flag_type(3), flag_type(1)])  # read, high locality, data cache

    return types.void(array, types.intp), generate_code


@compile_inline
def load_eight_bytes(array: np.ndarray, start: int) -> np.uint64:
    """Return `array[start : start + 8]` as a big-endian integer."""
    value = np.uint64(0)
    for offset in range(8):
        value = value << np.uint64(8) | np.uint64(array[np.uint64(start + offset)])
    return value


@compile_inline
def find_lowest_bit(mask: np.uint64) -> int:
    """Return the index of the lowest set bit of `mask`, which must not be 0."""
    return _BIT_INDICES[(mask & -mask) * np.uint64(_DE_BRUIJN_SEQUENCE) >> np.uint64(58)]


@njit(fastmath={"contract"})
def multiply_add(left: np.float32, right: np.float32, addend: np.float32) -> np.float32:
    """Return `left * right + addend`, as one fused instruction if the processor has one."""
    return left * right + addend


def _overload_operator(python_operator: Any, instruction: str) -> None:
    """Make `python_operator` on two lane vectors compile to the LLVM `instruction`."""

    @intrinsic
    def apply_instruction(_: Any, left: Any, right: Any) -> Any:
        def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*args, flags=_FUSE_FLAGS)

        return _LANES_TYPE(_LANES_TYPE, _LANES_TYPE), generate_code

    @overload(python_operator)
    def select_implementation(left, right):  # type: ignore[no-untyped-def]  # Numba compares it with the lambda's
        if left == right == _LANES_TYPE:
            return lambda left, right: apply_instruction(left, right)
        return None


_overload_operator(operator.add, "fadd")
_overload_operator(operator.sub, "fsub")
_overload_operator(operator.mul, "fmul")
_overload_operator(operator.truediv, "fdiv")
