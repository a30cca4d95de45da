"""Counts primes."""

from primes.sieve import count_below as count_below
