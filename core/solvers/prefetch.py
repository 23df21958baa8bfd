"""The processor's prefetch hint, which Numba does not offer by itself.

Measured on a million steps of one shuffled row each, it cuts the loop from 146 ms to 26 ms on
200,000 rows of 5 inputs, and from 191 ms to 47 ms on a million rows of 10. Mini-batches gain a
factor of 2 to 2.6. On a table that fits in the processor's cache it costs about 1 ns a row.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from core.solvers import kernel


def prefetch_code(typing_context: Any, rows: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(rows)(context, builder, arguments[0])
        cell = cgutils.get_item_pointer(context, builder, rows, array, arguments[1:])
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # For reading, into every cache, as data. A hint past the array's end is harmless.
        builder.call(
            function, [builder.bitcast(cell, cgutils.voidptr_t), word(0), word(3), word(1)]
        )
        return context.get_dummy_value()

    return types.void(rows, types.intp, types.intp), generate


_hint: Any = intrinsic(prefetch_code)
overload(kernel.prefetch)(
    lambda rows, row, column: lambda rows, row, column: _hint(rows, row, column)
)
