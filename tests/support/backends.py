"""An invented project with definitions, three back ends and an ONNX importer."""

from repositories import Repository

EVERYWHERE = ("Relu", "Softmax", "Sigmoid", "Tanh", "MatMul", "Conv2D", "LayerNorm")


def definitions(*more):
    """The project's list of operators: those of `three_backends`, and some more."""
    names = [*EVERYWHERE, "Gelu", "Erf", "CumSum", *more]
    lines = "".join(f'REGISTER_OP("{name}").Input("x").Output("y");\n' for name in names)
    return {"core/ops/registry.cc": lines}


def kernels(backend, *names):
    """A file for each operator, in the folder of a back end."""
    files = {}
    for name in names:
        code = f"void {name}Compute(Tensor x) {{\n  load(x);\n  run(x);\n  store(x);\n}}\n"
        files[f"backends/{backend}/kernels/{name}.cc"] = f"{code}REGISTER_KERNEL({name}, {name}Compute);\n"
    return files


def importer(*names):
    functions = "".join(f"def _convert_{n}(node):\n    return emit(node, {n})\n\n" for n in range(len(names)))
    table = "".join(f'    "{name}": _convert_{n},\n' for n, name in enumerate(names))
    return {"frontend/onnx/importer.py": f"{functions}CONVERTERS = {{\n{table}}}\n"}


def three_backends(path):
    """Beside the operators that are everywhere:

    - gelu is on cpu, and came to qualcomm in v0.2.0. xnnpack never names it;
    - erf is on cpu, and xnnpack names it only in a pass;
    - cumsum is only defined, and only the importer has hard_swish.
    """
    repo = Repository(path)
    repo.write("Define the operators (#1)", definitions())
    repo.write("Add the kernels (#2)", kernels("cpu", *EVERYWHERE, "Gelu", "Erf"))
    repo.write("Add two back ends (#3)", kernels("xnnpack", *EVERYWHERE) | kernels("qualcomm", *EVERYWHERE))
    repo.write("Read ONNX (#4)", importer("Relu", "Softmax", "Sigmoid", "Tanh", "MatMul", "Erf", "HardSwish"))
    repo.write("Fuse (#5)", {"backends/xnnpack/fuse.cc": 'bool fuse(Node n) {\n  return n.kind == "erf";\n}\n'})
    repo.git("tag", "v0.1.0")
    repo.write("Add gelu (#6)", kernels("qualcomm", "Gelu"))
    repo.git("tag", "v0.2.0")
    return repo
