"""Rank the inputs of a document, whose table may be a sample or hold open questions."""

from dataclasses import replace

from core.model.design.spec import Input
from core.model.selection.ranking import Ranking, rank_inputs, ranking_basis
from core.project.document import Document
from core.project.editing.questions import open_questions, require_answers
from core.streaming.problem import problem_of


def ranking_of(document: Document) -> Ranking:
    table = document.table
    spec = ranking_basis(table, document.spec)
    require_answers(open_questions(replace(document, spec=spec)))
    everything = replace(spec, inputs=tuple(map(Input, table.names)))
    questions = open_questions(replace(document, spec=everything))
    unsure = {
        note.column: "unanswered question about how to read it" for note in questions if note.column
    }
    return rank_inputs(table, spec, problem_of, unsure)
