"""The text and the data of the bundled lessons, with one module for each track."""
