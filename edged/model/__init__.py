"""Decisions: by rule, or by a model in a process of its own.

Only the worker's modules import llama.cpp or numpy. The daemon never loads either.
"""
