"""One folder for each tab or panel. Views draw from the session and never import each other."""
