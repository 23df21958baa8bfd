from core.data.reading import read_text
from core.project.analysis import Analysis
from core.project.document import Document


def test_numbers_that_keep_their_spelling_are_as_quick_to_fit_as_others():
    rows = "".join(f"${size}.50,{size % 7}\n" for size in range(100))
    document = Document(read_text(f"cost,y\n{rows}").table).with_default_roles()
    assert document.table["cost"].texts is not None
    assert Analysis().is_quick(document)
