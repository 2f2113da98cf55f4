"""Invented source files of operators, and what a store says of the changes to them."""

KNOWN = ("relu", "softmax", "conv2d", "sigmoid", "matmul")
_MORE = """
argmax argmin avg_pool2d batch_norm celu concat conv3d cumsum dropout einsum elu embedding flatten gather group_norm
instance_norm layer_norm leaky_relu lstm max_pool2d mish one_hot prelu selu softplus softsign squeeze tanh transpose
unsqueeze
"""
GROWN = (*KNOWN, *_MORE.split())
"""Enough names for the scorer to judge a project."""


def body(name, indentation="  ", lines=3):
    return "".join(f"{indentation}step_{line}({name}_data);\n" for line in range(lines))


def kernel(name, lines=3):
    return f"void {name}_compute(Tensor x) {{\n{body(name, lines=lines)}}}\n"


def kernel_files(folder, names):
    return {f"{folder}/{name}.cc": kernel(name) for name in names}


def registered_kernels(folder, names, lines=3):
    return {f"{folder}/{name}.cc": f"{kernel(name, lines)}REGISTER_KERNEL({name}, Impl);\n" for name in names}


def converters(**lines):
    return "".join(
        f"class {name}(Converter):\n    def _impl_v1(cls, x):\n{body(name, ' ' * 8, count)}\n\n"
        for name, count in lines.items()
    )


def values(store, number, path):
    return sorted(row["x"] for row in store.query(f"SELECT ?x {{ ?pr kg:number {number} ; {path} ?x }}"))


def touched(store, number):
    return values(store, number, "kg:touchesOperator/kg:name")


def operators(store, **filters):
    return sorted(row["operator"] for row in store.support(**filters))
