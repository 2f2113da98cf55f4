"""How long small jobs take as whole processes: python benchmarks/startup.py [FOLDER OF PAGES]"""

import shutil
import sys
import tempfile
from pathlib import Path

from timing import KG, seconds, show

QUERY = "SELECT ?title ?who { ?pr kg:title ?title ; kg:approvedBy/kg:login ?who }"

pages = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent.parent / "data/samples"
with tempfile.TemporaryDirectory() as scratch:
    store = Path(scratch, "store")
    ingest = seconds([KG, "ingest", pages, "--store", store], 7, lambda: shutil.rmtree(store, ignore_errors=True))
    floor = seconds([sys.executable, "-c", "import typer, pyoxigraph"], 15)
    show("kg ingest, into an empty store", ingest, "importing Typer and Oxigraph", floor)
    show("kg query", seconds([KG, "query", QUERY, "--store", store], 15), "importing Typer and Oxigraph", floor)
