"""The model bar: the model as a sentence, and the menus that change it."""
