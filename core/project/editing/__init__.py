"""Changes to a document, each of which is one undo step."""
