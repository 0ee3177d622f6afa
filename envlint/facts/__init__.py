"""Measure a run: final answers, format markers, statistics, the document that rules see."""
