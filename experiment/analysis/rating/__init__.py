"""The analysis of similarity ratings: the paper's results, and what a reviewer asks for besides."""
