"""How long the answers and the view take: python benchmarks/answers.py STORE

The store holds the clones of apache/tvm, PaddlePaddle/CINN and PaddlePaddle/Paddle-Lite. Chromium is on PATH.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from timing import KG, show, show_beside_empty_query

QUESTIONS = (
    "experts gather",
    "experts python/tvm/relay/frontend",
    "history scatter_nd",
    "history conv2d",
    "history python/tvm/relay/frontend",
    "support gelu",
    "support",
    "search layer norm",
    "search onnx.py",
    "reviewers python/tvm/relay/frontend/onnx.py",
    "reviewers tvm#14773",
    "suspects conv2d --repo tvm --good v0.9.0~1000 --bad v0.9.0",
    "status",
    "report",
    "view -o -",
    "check",
)


def until_usable(browser: Browser, address: str, selector: str = "body[aria-busy=false]") -> float:
    """Until the picture is drawn and takes clicks; the median of five new tabs."""
    times = []
    for _ in range(5):
        page, start = browser.new_page(), time.perf_counter()
        page.goto(address)
        page.wait_for_selector(selector, state="attached")
        page.evaluate("new Promise(requestAnimationFrame)")
        times.append(time.perf_counter() - start)
        page.close()
    return statistics.median(times)


store = ["--store", sys.argv[1]]
for question in QUESTIONS:
    show_beside_empty_query(question, sys.argv[1])

with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    file, browser = Path(scratch, "kg.html"), playwright.chromium.launch(executable_path=shutil.which("chromium"))
    subprocess.run([KG, "view", "-o", file, *store], check=True, capture_output=True)
    blank = until_usable(browser, "data:text/html,<body>", "body")
    show("opening it in Chromium", until_usable(browser, file.as_uri()), "an empty page", blank)
    with subprocess.Popen([KG, "serve", "--port", "0", *store], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            show("opening it from kg serve", until_usable(browser, address), "an empty page", blank)
        finally:
            server.terminate()
