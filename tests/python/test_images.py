import gc

import numpy as np
import pytest

import anygpu as ag

SHIFT = """
kernel void shift(read_only image2d_t in, sampler_t sampler, write_only image2d_t out, float by) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, sampler, convert_float2(at) + (float2)(0.5f + by, 0.5f)));
}"""

LOOK_UP = """
struct Table { cudaTextureObject_t texture; float scale; };
__global__ void look_up(Table table, cudaTextureObject_t bias, float *out) {
    int i = threadIdx.x;
    out[i] = table.scale * tex1D<float>(table.texture, i / 4.0f) + tex1Dfetch<float>(bias, i);
}"""

SHAPES = {
    "1d": (7,),
    "2d": (5, 7),
    "3d": (3, 5, 7),
    "1d-array": (5, 7),
    "2d-array": (3, 5, 7),
    "1d-buffer": (7,),
}

random = np.random.default_rng(18)


@pytest.fixture(autouse=True)
def needs_images(gpu):
    if not gpu.device.has_images:
        pytest.skip("the device has no images")


@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize("channels", [(), (4,)])
def test_regions_are_read_written_filled_and_copied_as_numpys_slices(gpu, kind, channels):
    host = random.integers(-999, 999, SHAPES[kind] + channels).astype("i2")
    image = gpu.image(host, kind)
    axes = len(SHAPES[kind])
    first, last = (slice(None, 2),) * axes, (slice(-2, None),) * axes
    image[first] = image[last]
    host[first] = host[last].copy()
    image[1:][:1].fill(5)
    host[1:2] = 5
    image[last] = gpu.array(-host[last])
    host[last] *= -1
    image[:1] = host[:1] // 2
    host[:1] //= 2
    assert (image.shape, image.dtype) == (host.shape, host.dtype)
    assert np.array_equal(image.get(), host)
    assert np.array_equal(image[last].to_array().get(), host[last])


def test_a_kernel_samples_images_and_arrays_alike(gpu):
    shift = gpu.build(SHIFT).shift
    host = random.integers(0, 256, (3, 6, 4)).astype("u1")
    wanted = (host / 255 + np.pad(host[:, 1:], ((0, 0), (0, 1), (0, 0))) / 255) / 2
    sampler = ag.Sampler("linear", "border")
    out = gpu.empty_image(host.shape, "f4")
    shift(gpu.image(host, normalized=True, access="read"), sampler, out, 0.5, items=(6, 3))
    assert np.allclose(out, wanted, atol=0.005)
    on_host, on_device = np.zeros(host.shape, "f4"), gpu.zeros(host.shape, "f4")
    shift(host, sampler, on_host, 0.5, items=(6, 3))
    shift(gpu.array(host), sampler, on_device, 0.5, items=(6, 3))
    assert np.array_equal(on_host, out)
    assert np.array_equal(on_device.get(), out)


def test_a_texture_keeps_its_image_alive_and_may_be_a_field(gpu):
    table = np.array([1, 2, 4, 8], "f4")
    texture = gpu.image(table, "1d").texture(ag.Sampler(edge="repeat", normalized=True))
    bias = gpu.zeros(8, "f4")
    over = gpu.image_over(bias)
    bias.set(np.arange(8))
    gc.collect()
    out = np.zeros(8, "f4")
    gpu.build(LOOK_UP).look_up({"texture": texture, "scale": 10}, over, out, groups=1, group=8)
    assert np.array_equal(out, 10 * np.tile(table, 2) + np.arange(8))


def test_an_array_stands_for_an_image_beside_plain_arguments(gpu):
    source = """__global__ void k(cudaTextureObject_t t, cudaTextureObject_t unused, int *out) {
        int i = threadIdx.x;
        out[i] = i < 2 ? tex1D<int>(t, i + 1) : tex3D<int>(t, 0, 0, 0); }"""
    values, out = gpu.array(np.array([3, 5, 7], "i4")), gpu.zeros(2, "i4")
    gpu.build(source).k(values, values, out, groups=1, group=2)
    assert out.get().tolist() == [5, 7]


@pytest.mark.parametrize("is_on_host", [True, False])
def test_one_array_may_be_a_pointer_and_written_images_at_once(gpu, is_on_host):
    source = """kernel void k(global float *x, write_only image2d_t a, write_only image2d_t b) {
        write_imagef(a, (int2)(0, 0), x[0] + 10);
        write_imagef(b, (int2)(1, 0), x[1] + 20);
        x[2] += 30;
    }"""
    x = np.array([[1, 2, 3, 4]], "f4")
    x = x if is_on_host else gpu.array(x)
    gpu.build(source).k(x.reshape(-1), x, x, items=1)
    assert x.tolist() == [[11, 22, 33, 4]]


def test_a_sampler_may_come_from_any_constant(gpu):
    source = """
    #define SMOOTH (CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR)
    #define AT (float2)(1, 0.5f)
    enum { ENUMERATOR = SMOOTH };
    constant int number = SMOOTH;
    const sampler_t first = SMOOTH;
    float read(read_only image2d_t in, sampler_t sampler) { return read_imagef(in, sampler, AT).x; }
    kernel void k(read_only image2d_t in, global float *out) {
        const int own = SMOOTH;
        const sampler_t second = first, third = (second);
        out[0] = read_imagef(in, ENUMERATOR, AT).x;
        out[1] = read_imagef(in, number, AT).x;
        out[2] = read_imagef(in, own, AT).x;
        out[3] = read_imagef(in, second, AT).x;
        out[4] = read(in, third);
        out[5] = read(in, ENUMERATOR);
        out[6] = read(in, (sampler_t)own);
        out[7] = read_imagef(in, number, (float2)(read(in, own) / 2, 0.5f)).x;
    }"""
    out = np.zeros(8, "f4")
    gpu.build(source).k(np.array([[1, 3]], "f4"), out, items=1)
    assert out.tolist() == [2] * 8


def test_a_sampler_may_copy_a_parameter(gpu):
    source = """
    #define AT (float2)(1, 0.5f)
    float read(read_only image2d_t in, sampler_t given) {
        const sampler_t copy = given;
        return read_imagef(in, copy, AT).x;
    }
    kernel void k(read_only image2d_t in, sampler_t sampler, global float *out) {
        sampler_t first = sampler, second = (first);
        out[0] = read_imagef(in, first, AT).x;
        out[1] = read(in, second);
        out[2] = read(in, CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST);
    }"""
    out = np.zeros(3, "f4")
    gpu.build(source).k(np.array([[1, 3]], "f4"), ag.Sampler("linear"), out, items=1)
    assert out.tolist() == [2, 2, 3]


def test_a_copy_that_outlives_its_samplers_name_is_right_or_refused(gpu):
    source = """kernel void k(read_only image2d_t in, sampler_t s, global float *out) {
        const sampler_t copy = s;
        for (int s = 0; s < 1; s++)
            out[s] = read_imagef(in, copy, (float2)(1, 0.5f)).x;
    }"""
    if gpu.device.backend == "opencl" and "NVIDIA" in gpu.device.vendor:
        with pytest.raises(ag.BuildError, match="use the parameter itself"):
            gpu.build(source)
        return
    out = np.zeros(1, "f4")
    gpu.build(source).k(np.array([[1, 3]], "f4"), ag.Sampler("linear"), out, items=1)
    assert out[0] == 2


def test_halves_are_read_with_a_sampler_from_an_integer(gpu):
    source = """
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    constant int smooth = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    kernel void k(read_only image2d_t in, global float *out) {
        *out = read_imageh(in, smooth, (float2)(1, 0.5f)).x;
    }"""
    out = np.zeros(1, "f4")
    gpu.build(source).k(np.array([[1, 3]], "f4"), out, items=1)
    assert out[0] == 2


def test_an_array_with_other_channels_than_the_kernel_reads_warns(gpu):
    program = gpu.build("""
    __global__ void four(cudaTextureObject_t t, float *out) { *out = tex1Dfetch<float4>(t, 1).x; }
    __global__ void one(cudaTextureObject_t t, float *out) { *out = tex1Dfetch<float>(t, 1); }""")
    flat, out = np.arange(8, dtype="f4"), np.zeros(1, "f4")
    for kernel, wrong, right, wanted in (
        (program.four, flat, flat.reshape(2, 4), 4),
        (program.one, flat.reshape(2, 4), flat, 1),
    ):
        with pytest.warns(ag.UsageWarning, match="'t' is read as pixels of"):
            kernel(wrong, out, items=1)
        kernel(right, out, items=1)
        assert out[0] == wanted


def test_mistakes_are_named(gpu):
    shift = gpu.build(SHIFT).shift
    image = gpu.empty_image((2, 2), "f4")
    with pytest.raises(ag.InvalidError, match=r"1, 2 or 4 channels; got the shape \(2, 2, 3\)"):
        gpu.image(np.zeros((2, 2, 3), "u1"))
    with pytest.raises(ag.InvalidError, match="can't be f64"):
        gpu.image(np.zeros((2, 2)))
    with pytest.raises(ag.InvalidError, match="'nearest', 'linear'"):
        ag.Sampler("cubic")
    with pytest.raises(ag.InvalidError, match=r"takes an anygpu\.Sampler, not 'linear'"):
        image.texture("linear")
    with pytest.raises(ag.InvalidError, match="slices with no step"):
        image[::2]
    with pytest.raises(ag.InvalidError, match="can't copy between"):
        image.set(gpu.zeros(4, "f4"))
    with pytest.raises(ag.ArgumentError, match=r"'sampler' expects an anygpu\.Sampler"):
        shift(image, "linear", image, 0, items=1)
    with pytest.raises(ag.ArgumentError, match="'in' got part of an image"):
        shift(image[:1], ag.Sampler(), image, 0, items=1)
    with pytest.raises(ag.ArgumentError, match="reads floats, and this is a 2D image of u8"):
        shift(gpu.empty_image((2, 2), "u1"), ag.Sampler(), image, 0, items=1)


def test_a_class_may_keep_the_runtimes_descriptors_beside_its_texture(gpu):
    source = """struct Owner {
        cudaArray_t array; cudaChannelFormatDesc format; cudaTextureDesc sampling; cudaTextureObject_t texture;
        void release() { cudaDestroyTextureObject(texture); cudaFreeArray(array); }
    };
    __global__ void k(Owner owner, const long *words, float *out) {
        const cudaResourceDesc *resource = (const cudaResourceDesc *)words;
        out[0] = tex2D<float>(owner.texture, 1, 0);
        out[1] = owner.format.f == cudaChannelFormatKindFloat ? owner.format.y : 0;
        out[2] = owner.sampling.addressMode[1] == cudaAddressModeBorder;
        out[3] = resource->resType == cudaResourceTypePitch2D ? resource->res.pitch2D.height : 0;
        out[4] = sizeof owner;
    }"""
    program = gpu.build(source)
    texture = gpu.image(np.array([[5, 6]], "f4")).texture()
    owner = np.zeros(1, program.dtype("Owner"))[0]
    owner["format"]["y"], owner["format"]["f"] = 32, 2
    owner["sampling"]["addressMode"][1] = 3
    owner["texture"] = texture
    out = np.zeros(5, "f4")
    program.k(owner, np.arange(3, 21), out, items=1)
    assert out.tolist() == [6, 32, 1, 9, 112]
