"""What is fitted: the columns' roles, the rows, the terms and their matrix."""
