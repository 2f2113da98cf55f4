"""Titles a second on one core, beside spaCy's stock tokenizer alone: python benchmarks/recognition.py CLONE"""

import subprocess
import sys
import time

import spacy
from timing import show

from extractors.operators import pipeline


def cpu_seconds(nlp, texts):
    start = time.process_time()
    for _ in nlp.pipe(texts):
        pass
    return time.process_time() - start


titles = subprocess.check_output(["git", "-C", sys.argv[1], "log", "--format=%s"], errors="replace").splitlines()
ours = cpu_seconds(pipeline.load(), titles)
stock = cpu_seconds(spacy.blank("en"), titles)
show(f"{len(titles):,} titles, {len(titles) / ours:,.0f} a second", ours, "spaCy's tokenizer alone", stock)
