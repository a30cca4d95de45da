"""Compares words."""

from words.edits import distance as distance
