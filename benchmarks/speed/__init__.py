"""Tenter beside its alternatives. Run: python -m benchmarks.speed"""
