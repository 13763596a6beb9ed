"""Complex arithmetic in snippets, held against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import anygpu as ag

Z = np.array([1 + 2j, -3 + 0.5j, 0.25 - 4j])
W = np.array([2 - 1j, 1e-3 + 5j, -7 + 0j])
R = np.array([0.5, -2, 3])

# Each is a line of one snippet, which sets o[i] from z, w and the real r.
STATEMENTS = {
    "o[i] = z[i] * w[i]": Z * W,
    "o[i] = -z[i] / w[i] * (z[i] - w[i]) * 2": -Z / W * (Z - W) * 2,
    "o[i] = 1 / z[i] + r[i] * z[i] / r[i]": 1 / Z + Z,
    "o[i] = 1 - z[i] * z[i] + r[i] * sqrt(4.0f)": 1 - Z * Z + 2 * R,
    "o[i] = r[i]": R,
    "o[i] = z[i]; o[i] *= /* twice */ w[i] + 1; o[i] /= z[i]; o[i] -= 2": W - 1,
    "o[i] = r[i] > 0 ? z[i] * c : 1": np.where(R > 0, Z * 3j, 1),
    "T2 t = z[i], u = t * t; for (int k = 0; k < 2; k++) if (k) u = u * t; o[i] = u": Z**3,
    "global T2 *p = z + i; o[i] = *p * p[0] * conjugate(*p)": Z * Z * Z.conj(),
    "o[i] = s[i].parts[1] * s[i].parts[0] * s[i].scale": Z * W * R,
    "o[i] = (z[i] * w[i]).y + length(z[i])": (Z * W).imag + abs(Z),
    "o[i].x = z[i].x * w[i].y; o[i].y = dot(z[i], z[i])": Z.real * W.imag + 1j * abs(Z) ** 2,
    "o[i] = z[i].xy * w[i].yx": Z.real * W.imag + 1j * Z.imag * W.real,
    "T2 t = 0; for (int k = 0; k < 2; k++) t = t * t + z[i]; o[i] = t": Z * Z + Z,
    "T2 t = 1, u = r[i]; for (int k = 0; k < 2; k++) { u *= t; t += z[i]; } o[i] = u": R * (1 + Z),
    "T2 t[2] = {z[i], w[i]}, u[1]; u[0] = t[1]; o[i] = t[0] * t[1] + u[0] * u[0]": (Z + W) * W,
    "global T2 *p = (global T2 *)z; o[i] = p[i] * (T2)w[i] * *(i + z)": Z * W * Z,
    "T2 t = z[i]; for (int t = 0; t < 1; t++) { int u = t; } { int t = 2; } o[i] = t * t": Z * Z,
    "o[i] = z[i] * size(w[i]) - (TWO) + (THREE) * CONJUGATE(w[i])": Z * abs(W) - 2 + 3 * W.conj(),
    "o[i] = distance(z[i], 1) + mix(z[i], 1, 0.5f) + sum(z[i], w[i])": abs(Z - 1)
    + 1.5 * Z
    + W
    + 0.5,
    "T2 t[2] = {1, z[i]}; o[i] = t[0] * t[1] + EITHER": Z + 2,
    "T2 t = z[i]; t.y = 0; o[i] = all(t == z[i].x) + 2 * any(t != t.x)": np.ones(3),
    "T2 v = (T2)(r[i], 1), u = v.xy * v; v = z[i]; o[i] = v * v + u.x": Z * Z + R * R,
    "int2 n = 1; n += convert_int2(z[i]); o[i] = n.x": 1 + Z.real.astype(int),
    "o[i] = z[i] * (sizeof(char) + w[i])": Z * (1 + W),
    "T2 low = (T2)(9); low = fmin(low, z[i]); o[i] = low": Z,
    "T2 v = z[i].xy; v = v * v + 1; o[i] = v": Z.real**2 + 1 + 1j * (Z.imag**2 + 1),
}
PREAMBLE = """typedef T2 pair; typedef T1 real;
constant real TWO = 2;
#if 1
#define EITHER 2
#else
#define EITHER z[i]
#endif
#define THREE (1 + TWO)
#define CONJUGATE(a) ((T2)((a).x, -(a).y))
T2 conjugate(T2 a) { return (T2)(a.x, -a.y); }
real size(pair a) { return length(a); }
pair sum(const pair a, pair b) { return a + b; }"""


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("dtype", "real"), [("c8", "float"), ("c16", "double")])
def test_arithmetic_is_complex_and_the_parts_keep_their_names(gpu, dtype, real):
    records = np.zeros(3, [("scale", Z.astype(dtype).real.dtype), ("parts", dtype, 2)])
    records["scale"], records["parts"] = R, np.stack([Z, W], axis=1)
    out = gpu.zeros((len(STATEMENTS), 3), dtype)
    code = "".join(f"{{ {line}; }} o += 3;\n" for line in STATEMENTS)
    ag.map(
        code.replace("T2", f"{real}2"),
        z=gpu.array(Z, dtype),
        w=gpu.array(W, dtype),
        r=gpu.array(records["scale"]),
        c=np.dtype(dtype).type(3j),
        s=gpu.array(records),
        o=out,
        preamble=PREAMBLE.replace("T2", f"{real}2").replace("T1", real),
    )
    for (line, wanted), found in zip(STATEMENTS.items(), out.get(), strict=True):
        assert_allclose(found, wanted, rtol=1e-5, err_msg=line)


def test_folds_and_selections_are_complex_too(gpu):
    z = gpu.array(Z)
    assert_allclose(ag.reduce(z, map="x * w[i]", w=gpu.array(W)), Z @ W)
    assert_allclose(ag.scan(z, combine="return a * b;").get(), np.cumprod(Z))
    assert ag.reduce(gpu.array(R), map="x * 2", dtype="c16") == 3
    assert_allclose(ag.select(z, "(x * x).x < 0").get(), Z[(Z * Z).real < 0])


def test_what_may_not_be_meant_lane_by_lane_warns_or_is_refused(gpu):
    z = gpu.array(Z, "c8")
    with pytest.warns(ag.UsageWarning, match="lane by lane"):
        ag.map("z[i] = z[i] * (float2)(1, -1)", z=z)
    assert_allclose(z.get(), Z.conj())
    with pytest.warns(ag.UsageWarning, match="the macro SQUARE"):
        ag.map("z[i] = SQUARE(z[i])", z=z, preamble="#define SQUARE(a) ((a) * (a))")
    with pytest.warns(ag.UsageWarning, match="separately, unlike NumPy"):
        ag.reduce(z, "max")
    for code in "z[i] = exp(z[i])", "z[i] = fma(z[i], z[i], z[i])", "z[i++] *= z[0]":
        with pytest.raises(ag.InvalidError, match="complex"):
            ag.map(code, z=z)
    with pytest.raises(ag.BuildError, match="code:3"):
        ag.map("z[i] *=\n z[i]; z[i] = z[i] *\n z[i] * nonsense(1 @);", z=z)


@pytest.mark.parametrize(
    "code",
    [
        "float2 t = make_float2(1, 2); z[i] = t * t",
        "z[i] = 1 / turn(0.5f)",
        "z[i] = turn(0.5f) + 1",
        "float2 t = 1; z[i] = t",
        "z[i] = NEXT(z[i])",
        "Jones j = {z[i], z[0]}; z[i] = j.across * j.up",
        "float4 v = (float4)(z[i], z[0]); z[i] = v.lo * v.hi",
        "float2 c[2] = {1, 2}; z[i] += c[1]",
        "z[i] = i ? turn(1) : 1",
        "z[i] = z[i].xy * (float2)(1, -1) * z[i]",
        "z[i] = scale(z[i], 2)",
        "#define Z z[i]\nz[i] = Z * turn(1)",
    ],
)
def test_a_vector_that_may_be_meant_as_complex_warns(gpu, code):
    preamble = """#define NEXT(a) ((a) + 1)
        typedef struct { float2 across, up; } Jones;
        float2 scale(float2 a, float2 by) { return a * by; }
        float2 turn(float a) { return (float2)(cos(a), sin(a)); }"""
    with pytest.warns(ag.UsageWarning, match="lane by lane"):
        ag.map(code, z=gpu.array(Z, "c8"), preamble=preamble)


def test_a_real_number_of_any_origin_has_no_imaginary_part(gpu):
    host = np.array([1 + 2j, 3 - 1j], "c8")
    z, a, b, c = (gpu.array(host) for _ in range(4))
    preamble = (
        "typedef float real; typedef float2 pair; constant real c = 2;\n#define TWICE(x) (x + x)"
    )
    code = """float4 v = (float4)(5, 6, 7, 8);
        a[i] = z[i] + c - v.y; b[i] = v.z; b[i] += TWICE(z[i]); d[i] = (pair)(1, 2); d[i] += *(pair *)&v;"""
    ag.map(code, z=z, a=a, b=b, d=c, preamble=preamble)
    assert a.get().tolist() == (host + 2 - 6).tolist()
    assert b.get().tolist() == (7 + 2 * host).tolist()
    assert c.get().tolist() == [6 + 8j] * 2


def test_choosing_by_a_comparison_of_complex_numbers_warns(gpu):
    z = gpu.array([0, 2j], "c16")
    with pytest.warns(ag.UsageWarning, match="chooses each by itself"):
        ag.map("z[i] = z[i] == 0 ? 1 : z[i]", z=z.copy())
    ag.map("z[i] = all(z[i] == 0) ? 1 : z[i]", z=z)
    assert z.get().tolist() == [1, 2j]


def test_the_compiler_tells_what_an_included_function_gives(gpu, tmp_path):
    header = tmp_path / "size.h"
    header.write_text("double size(double2 a) { return length(a); }")
    z = gpu.array(Z)
    ag.map("z[i] = z[i] + size(z[i])", z=z, preamble=f'#include "{header}"')
    assert_allclose(z.get(), Z + abs(Z))


def test_a_local_record_has_complex_fields(gpu):
    z, cell = gpu.array(Z), np.dtype([("value", "c16"), ("other", "c16")])
    code = "Cell c; c.value = z[i]; c.other = 2; z[i] = c.value * c.value * c.other"
    ag.map(code, z=z, types={"Cell": cell})
    assert_allclose(z.get(), 2 * Z * Z)
