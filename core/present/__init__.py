"""Tables, plot data, worked steps and advice, as data and text."""
