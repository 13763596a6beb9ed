import ast
import ctypes
import re
import subprocess
import sys
from pathlib import Path

import pytest

import anygpu as ag
from anygpu import _errors, _native, _types


def compiles(root, code):
    command = ["cc", "-std=c11", "-fsyntax-only", f"-I{root}/include", "-x", "c", "-"]
    done = subprocess.run(
        command,
        input="#include <anygpu/anygpu.h>\n" + code,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr


def test_the_ctypes_structs_and_constants_are_the_headers(root):
    facts = []
    for name, struct in _native.STRUCTS.items():
        facts.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
        for field, kind in struct._fields_:
            facts.append(f"offsetof({name}, {field}) == {getattr(struct, field).offset}")
            facts.append(f"sizeof((({name} *)0)->{field}) == {ctypes.sizeof(kind)}")
    facts += [
        f"AG_{name} == {value}"
        for name, value in vars(_native).items()
        if re.match("(ARG|PARAM|FIELD|IMAGE)_", name)
    ]
    facts += [f"{status.decode()} > 0" for status in _errors.BY_STATUS]
    compiles(root, "".join(f'_Static_assert({fact}, "{fact}");\n' for fact in facts))
    for dtype, type in _types._SCALARS.items():
        bits = dtype.itemsize * 8
        assert _types.name_of(type) == {"b": "bool", "c": f"f{bits // 2}x2"}.get(
            dtype.kind, f"{dtype.kind}{bits}"
        )


def test_the_ctypes_functions_are_the_headers(root):
    headers = "".join(path.read_text() for path in (root / "include/anygpu").glob("*.h"))
    for name, letters in (
        _native.FALLIBLE | {n: p for n, (_, p) in _native.OTHERS.items()}
    ).items():
        parameters = re.search(rf"AG_API [^;(]*\bag_{name}\(([^)]*)\)", headers)[1].split(",")
        by_value = {"double": "d", "ag_region": "r", "ag_strides": "s", "ag_sampler": "m"}
        kinds = (
            "p" if "*" in p else by_value.get(p.split()[0], "w") for p in parameters if p != "void"
        )
        assert "".join(kinds) == letters, name


# Lowest first.
LAYERS = """_core _errors _native _types _spellings _layout _strides _queue _device _graph _exchange
    _memory _pinned _lenders _loops _formulas _element _printing _operators _array _elementwise _views _creation _image _aliasing
    _stand_ins _pointers _repacked _packing _packers _mirror _arguments _program _bundles
    _preamble _kinds _complex _dialect _snippets _folds _runs _rows _indices _algorithms _selection _reductions
    _context __init__ __main__""".split()  # noqa: SIM905


def own_imports(source):
    """Those in functions and those for type checkers too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.level:
            yield from [node.module] if node.module else (name.name for name in node.names)
        elif isinstance(node, ast.Import | ast.ImportFrom) and "anygpu" in ast.unparse(node):
            yield "__init__"


def test_modules_import_only_those_below_them(root):
    imports = {
        path.stem: set(own_imports(path.read_text()))
        for path in (root / "python/anygpu").glob("*.py*")
        if path.suffix in (".py", ".pyi")
    }
    assert sorted(imports) == sorted(LAYERS)
    assert {"_array", "_program"} < imports["_context"]
    for at, module in enumerate(LAYERS):
        assert not imports[module] - set(LAYERS[:at]), module


def test_the_wheel_holds_both_plugins_and_the_command():
    assert {path.name for path in Path(ag.__file__).parent.glob("lib/anygpu/*.so")} == {
        "anygpu-cuda.so",
        "anygpu-opencl.so",
    }
    done = subprocess.run(
        [sys.executable, "-m", "anygpu", "devices"], capture_output=True, text=True, check=True
    )
    assert [line.split()[0] for line in done.stdout.splitlines()] == [str(d) for d in ag.devices()]


def test_python_ends_quietly_with_work_in_flight(python):
    script = """if True:
        import anygpu as ag
        gpu = ag.Context("opencl:0")
        queue, x = gpu.new_queue(), gpu.zeros(9, "i4")
        kernel = gpu.build("kernel void k(global int *x) { *x = 1; }").k
        kernel(x, items=1, queue=queue)
        event = gpu.cycle = queue.record()
        print("done")
    """
    assert python(script) == "done\n"


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_code_that_a_page_shows_runs_and_prints_its_comments(root, python, page):
    blocks = re.findall(
        r"(?<!<!-- sketch -->\n)```python\n(.*?)```", (root / page).read_text(), re.DOTALL
    )
    script = "".join(blocks)
    wanted = re.findall(r"^print\(.*\)  # (.*)$", script, re.MULTILINE)
    assert wanted
    assert python(script, ANYGPU_DEVICE=str(ag.devices()[0])).splitlines() == wanted
