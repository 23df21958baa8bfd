import numpy as np
import pytest
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QAction, QGuiApplication

from gui.widgets.clipboard import EXCEL_FORMAT

SPACE = "urn:schemas-microsoft-com:office:spreadsheet"
STORED = [[1.234, 2.04], [2.345, 3.96], [3.456, 6.149]]


@pytest.fixture
def copied_in_excel(qapp):
    def row(cells, kind):
        data = (f'<Cell><Data ss:Type="{kind}">{cell}</Data></Cell>' for cell in cells)
        return f"<Row>{''.join(data)}</Row>"

    rows = row("xy", "String") + "".join(row(cells, "Number") for cells in STORED)
    xml = f'<Workbook xmlns="{SPACE}" xmlns:ss="{SPACE}"><Table>{rows}</Table></Workbook>\0'
    data = QMimeData()
    data.setText("x\ty\r\n1,2\t2,0\r\n2,3\t4,0\r\n3,5\t6,1\r\n")
    data.setData(EXCEL_FORMAT, xml.encode())
    QGuiApplication.clipboard().setMimeData(data)
    yield
    QGuiApplication.clipboard().clear()


def test_a_table_from_excel_has_the_digits_that_its_cells_hide(app, copied_in_excel):
    (paste,) = (each for each in app.window.findChildren(QAction) if "as ne&w table" in each.text())
    paste.trigger()
    app.settle()
    table = app.session.table
    assert list(table.names) == ["x", "y"]
    assert np.column_stack([column.values for column in table.columns]).tolist() == STORED
