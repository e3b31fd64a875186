"""Finds candidates in raw text: cleaning, sentences, mentions, links and pairs."""
