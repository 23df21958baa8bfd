"""What a paste means: a whole new table, a range of cells, or one value for many cells."""

from collections.abc import Mapping
from dataclasses import replace

from core.arrays import Indices
from core.data.cells import parse_column
from core.data.clipboard import split_cells
from core.data.display import full_text
from core.data.edits import ReplaceTable, Together
from core.data.formulas.columns import without_formulas
from core.data.order import RowOrder
from core.data.paste import (
    Block,
    has_columns,
    is_blank,
    paste_block,
    positions_by_name,
    split_header,
)
from core.data.reading import ReadOptions, read_text
from core.data.table import Kind, Table
from core.errors import EditError, ReadError
from core.model.design.roles import choose_roles
from core.project.document import PASTED_TITLE, Document
from core.project.editing.changes import Change, following_renames, refuse_formula
from core.project.sources.opening import carried_over
from core.project.sources.samples import is_example
from core.wording import count

_ROWS_TO_INSPECT = 200


def pasted_document(text: str, options: ReadOptions) -> Document:
    loaded = read_text(text, options)
    return Document(loaded.table, title=PASTED_TITLE, reading=loaded.reading).with_default_roles()


def replace_table(document: Document, text: str, options: ReadOptions) -> Change:
    """The roles stay if the columns do."""
    new = pasted_document(text, options)
    if (
        set(without_formulas(document.table).names)
        <= set(new.table.names)
        <= set(document.table.names)
    ):
        new = carried_over(document, new)
    fields = {
        key: getattr(new, key) for key in ("reading", "spec", "role_notes", "pinned_spec", "edited")
    }
    if is_example(document) and document.lesson is None:
        fields |= {"title": PASTED_TITLE, "notes": "", "truth": None}
    remark = f"Pasted a new table of {count(new.table.row_count, 'row')}."
    return Change("Paste table", ReplaceTable(new.table), fields, remark, RowOrder())


def paste(
    document: Document,
    order: RowOrder,
    text: str,
    corner: tuple[int, int],
    selected: Mapping[int, Indices],
    decimal: str | None = None,
) -> Change:
    """Paste with the first cell at `corner`, a place and a column position.

    A single value fills all the `selected` rows of each column.
    """
    table, (place, position) = document.table, corner
    cells = split_cells(text)
    if not cells:
        raise EditError("The clipboard holds no cells.")
    block = Block(cells, decimal=decimal)
    if (len(cells), block.height) == (1, 1) and sum(map(len, selected.values())) > 1:
        return _filled(table, block, selected)
    into_words = any(column.kind is not Kind.NUMBER for column in table.columns[position:][:1])
    if len(cells) == 1 and decimal is None and not into_words:
        block = _separated(text, block)
    block = split_header(block, table, place, position)
    same_names = block.names is not None and has_columns(table, block.names)
    if corner == (0, 0) and _is_whole_table(block, without_formulas(table), same_names):
        return replace_table(document, text, ReadOptions(decimal=decimal))
    in_order = list(range(position, position + len(block.columns)))
    positions = positions_by_name(table, block.names or ()) or in_order
    refuse_formula(table, positions)
    pasted = paste_block(table, block, order.rows_at(place, place + block.height), positions)
    fields = following_renames(document, pasted.renamed)
    if not table.columns:
        fields["spec"] = choose_roles(pasted.edit.apply(table)[0])[0]
    header = ["The first row was read as column names."] if block.names else []
    added = max(0, place + block.height - table.row_count)
    return Change(
        "Paste",
        pasted.edit,
        fields,
        " ".join([f"Pasted {count(block.height, 'row')}.", *header, *pasted.remarks]),
        order.with_rows(table.row_count, added),
        (range(place, place + block.height), range(min(positions), max(positions) + 1)),
    )


def _filled(table: Table, block: Block, selected: Mapping[int, Indices]) -> Change:
    refuse_formula(table, selected)
    parts = [
        paste_block(table, replace(block, columns=[[*block.columns[0]] * len(rows)]), rows, [at])
        for at, rows in selected.items()
    ]
    remarks = dict.fromkeys(remark for part in parts for remark in part.remarks)
    return Change("Paste", Together([part.edit for part in parts]), remark=" ".join(remarks))


def _separated(text: str, block: Block) -> Block:
    """Lines without tabs are one column, unless they read as several columns of numbers."""
    if (
        block.height < 2
        or parse_column("", block.columns[0][:_ROWS_TO_INSPECT]).kind is not Kind.TEXT
    ):
        return block
    try:
        loaded = read_text(text)
    except ReadError:
        return block
    table = loaded.table
    numeric = sum(column.kind is not Kind.TEXT for column in table.columns)
    if len(table.columns) < 2 or numeric < (1 if loaded.reading.header else 2):
        return block
    rows = range(table.row_count)
    columns = [[full_text(column, row) for row in rows] for column in table.columns]
    return Block(columns, table.names if loaded.reading.header else None, ".")


def _is_whole_table(block: Block, table: Table, same_names: bool) -> bool:
    """Another table pasted over this one must not leave the old one's last rows in the fit."""
    width = len(block.columns)
    if width < 2:
        return False
    if all(map(is_blank, table.columns)):
        return block.names is not None or width > len(table.columns)
    if block.names is None:
        return False
    if same_names:
        return width >= len(table.columns) and block.height < table.row_count
    return width >= len(table.columns) or block.height != table.row_count
