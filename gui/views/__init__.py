"""Parts that follow the session and that the table, the plots and the panels all build on."""
