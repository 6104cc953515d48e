"""Millions of random moves, each checked by geometry that shares nothing with the core: python -m tests.soak"""
