"""Invented source files of operators, and what a store says of the changes to them."""

KNOWN = ("relu", "softmax", "conv2d", "sigmoid", "matmul")


def body(name, indentation="  ", lines=3):
    return "".join(f"{indentation}step_{line}({name}_data);\n" for line in range(lines))


def kernel(name, lines=3):
    return f"void {name}_compute(Tensor x) {{\n{body(name, lines=lines)}}}\n"


def converters(**lines):
    return "".join(
        f"class {name}(Converter):\n    def _impl_v1(cls, x):\n{body(name, ' ' * 8, count)}\n\n"
        for name, count in lines.items()
    )


def values(store, number, path):
    return sorted(row["x"] for row in store.query(f"SELECT ?x {{ ?pr kg:number {number} ; {path} ?x }}"))


def touched(store, number):
    return values(store, number, "kg:touchesOperator/kg:name")
