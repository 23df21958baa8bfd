"""The QR factor of the rows, and the linear algebra that works on it."""
