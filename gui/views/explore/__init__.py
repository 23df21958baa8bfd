"""The Explore tab: every column at a glance, and the choice of what to predict."""
