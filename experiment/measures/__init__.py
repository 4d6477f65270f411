"""Similarity measures, their predictors and fitted models."""
