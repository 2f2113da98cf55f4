"""Titles a second on one core, beside spaCy's stock tokenizer alone: python benchmarks/recognition.py CLONE"""

import subprocess
import sys
import time

import spacy
from timing import show

from extractors.operators import pipeline

titles = subprocess.check_output(["git", "-C", sys.argv[1], "log", "--format=%s"], errors="replace").splitlines()
times = []
for nlp in (pipeline.load(), spacy.blank("en")):
    start = time.process_time()
    for _ in nlp.pipe(titles):
        pass
    times.append(time.process_time() - start)
show(f"{len(titles):,} titles, {len(titles) / times[0]:,.0f} a second", times[0], "spaCy's tokenizer alone", times[1])
