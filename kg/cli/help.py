"""`kg --help`: the commands by job, each with an example. The tests run those that ask the store."""

from typing import Any

from typer.core import TyperGroup

ASKING = "Ask a question"
JOBS = {
    "Fill the store": {
        "clone": "kg clone PaddlePaddle/CINN",
        "ingest": "kg ingest saved-pages/ --repo apache/tvm",
        "sync": "kg sync apache/tvm --since 2025",
        "forget": "kg forget saved-pages/",
    },
    ASKING: {
        "search": "kg search scatter nd",
        "experts": "kg experts layer_norm --frontend onnx",
        "history": "kg history layer_norm --kind fixed",
        "support": "kg support layer_norm --backend arm",
        "reviewers": "kg reviewers frontend/onnx.py",
        "owners": "kg owners --repo apache/tvm --depth 1",
        "people": "kg people --limit 20",
        "work": "kg work @masahi --by quarter",
        "report": "kg report --since 2022 -o report.html",
        "show": "kg show 'tvm#3' --why",
    },
    "Explore": {
        "serve": "kg serve --port 8000",
        "view": "kg view gather -o gather.html",
        "query": "kg query who-knows operator=gather",
        "queries": "kg queries who-knows",
        "schema": "kg schema --format markdown",
    },
    "Use it elsewhere": {
        "mcp": "kg mcp --store /path/to/.kg",
        "export": "kg export --format csv --pseudonymise -o tables",
        "push": "kg push http://127.0.0.1:7878",
    },
    "Look after the store": {
        "status": "kg status --sources",
        "check": "kg check",
        "operators": "kg operators gather",
    },
}
EXAMPLES = {name: example for examples in JOBS.values() for name, example in examples.items()}


def epilogue(command: str) -> str | None:
    """After "\\b", a paragraph is not wrapped."""
    return f"\b\nExample:\n  {EXAMPLES[command]}" if command in EXAMPLES else None


class CommandsByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """A question that is not listed above stands with the other questions."""
        unlisted = [name for name in self.commands if name not in EXAMPLES]
        for job, examples in JOBS.items():
            names = [*examples, *(unlisted if job == ASKING else [])]
            rows = [
                (name, self.commands[name].get_short_help_str(limit=200)) for name in names if name in self.commands
            ]
            with formatter.section(job):
                formatter.write_dl([(name.ljust(max(map(len, self.commands))), summary) for name, summary in rows])
