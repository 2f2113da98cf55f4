"""`kg --help`: the commands grouped by job, each with an example. The tests run the examples that only read."""

from typing import Any

from typer.core import TyperGroup

QUESTIONS_JOB = "Ask a question"
EXAMPLES_BY_JOB = {
    "Start here": {
        "clone": "kg clone PaddlePaddle/CINN",
        "serve": "kg serve --port 8000",
    },
    QUESTIONS_JOB: {
        "search": "kg search scatter nd",
        "experts": "kg experts layer_norm --frontend onnx",
        "history": "kg history layer_norm --kind fixed",
        "release": "kg release v0.2.0 --repo apache/tvm --format markdown",
        "suspects": "kg suspects layer_norm --good v0.1.0 --bad HEAD",
        "support": "kg support layer_norm --backend arm",
        "project": "kg project apache/tvm",
        "reviewers": "kg reviewers frontend/onnx.py",
        "owners": "kg owners --repo apache/tvm --depth 1",
        "people": "kg people --limit 20",
        "work": "kg work @masahi --by quarter",
        "report": "kg report --since 2022 -o report.html",
        "show": "kg show 'tvm#3' --why",
    },
    "Add other sources": {
        "sync": "kg sync apache/tvm --since 2025",
        "ingest": "kg ingest saved-pages/ --repo apache/tvm",
    },
    "Draw and query the graph": {
        "view": "kg view gather -o gather.html",
        "query": "kg query who-knows operator=gather",
        "queries": "kg queries who-knows",
        "schema": "kg schema --format markdown",
    },
    "Use it elsewhere": {
        "comment": "kg comment apache/tvm 19772",
        "mcp": "kg mcp --store /path/to/.kg",
        "export": "kg export --format csv --pseudonymise -o tables",
        "push": "kg push http://127.0.0.1:7878",
    },
    "Look after the store": {
        "status": "kg status --sources",
        "check": "kg check",
        "forget": "kg forget saved-pages/",
        "operators": "kg operators gather",
    },
}
EXAMPLES = {name: example for examples in EXAMPLES_BY_JOB.values() for name, example in examples.items()}


def epilogue(command: str) -> str | None:
    """The example at the end of a command's help."""
    if command not in EXAMPLES:
        return None
    return f"\b\nExample:\n  {EXAMPLES[command]}"  # Typer does not wrap a paragraph that starts with \b.


class CommandsByJob(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        """The commands come first. The options, which are about completion and the version, can wait."""
        self.format_commands(ctx, formatter)
        records = (parameter.get_help_record(ctx) for parameter in self.get_params(ctx))
        with formatter.section("Options"):
            formatter.write_dl([record for record in records if record])

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """List the commands under their jobs. A new question that has no example yet goes with the other questions."""
        unlisted = [name for name in self.commands if name not in EXAMPLES]
        width = max(map(len, self.commands))
        for job, examples in EXAMPLES_BY_JOB.items():
            names = [name for name in examples if name in self.commands]
            if job == QUESTIONS_JOB:
                names += unlisted
            rows = [(name.ljust(width), self.commands[name].get_short_help_str(limit=200)) for name in names]
            with formatter.section(job):
                formatter.write_dl(rows)
