"""Builds a pack from bitext: read, shard, align, extract phrase pairs, count, pivot and write."""
