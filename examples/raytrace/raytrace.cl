/* Mirror spheres on a chequered floor, under one sun. The host declares Vec3, Material, Sphere and
 * View. */

#define NEAR 1e-3f
#define SAMPLES 3 /* per pixel and axis */

typedef struct {
    float3 origin, direction;
} Ray;

typedef struct {
    float distance;
    int sphere; /* -1 for the floor */
} Hit;

static float3 unpack(Vec3 v) {
    return (float3)(v.x, v.y, v.z);
}

static Hit nearest(Ray ray, global const Sphere *spheres, int count) {
    Hit hit = {.distance = ray.direction.y < 0 ? -ray.origin.y / ray.direction.y : INFINITY,
               .sphere = -1};
    for (int i = 0; i < count; i++) {
        float3 to_centre = unpack(spheres[i].centre) - ray.origin;
        float along = dot(to_centre, ray.direction);
        float3 miss = to_centre - along * ray.direction;
        float chord = spheres[i].radius * spheres[i].radius - dot(miss, miss);
        float entry = along - sqrt(max(chord, 0.0f));
        if (chord > 0 && entry > NEAR && entry < hit.distance)
            hit = (Hit){entry, i};
    }
    return hit;
}

static float3 sky(float3 direction) {
    return mix((float3)(0.85f, 0.9f, 1.0f), (float3)(0.2f, 0.4f, 0.9f),
               clamp(2 * direction.y, 0.0f, 1.0f));
}

static Material floor_at(float3 point) {
    int2 square = convert_int2_sat_rtn(point.xz);
    float shade = (square.x ^ square.y) & 1 ? 0.75f : 0.2f;
    return (Material){{shade, shade, shade}, 0.15f};
}

static float3 trace(Ray ray, global const Sphere *spheres, const View *view) {
    float3 sun = normalize(unpack(view->sun));
    float3 colour = 0;
    float weight = 1;
    for (int bounce = 0; bounce < view->bounces; bounce++) {
        Hit hit = nearest(ray, spheres, view->sphere_count);
        if (isinf(hit.distance))
            break;
        float3 point = ray.origin + hit.distance * ray.direction;
        float3 normal = hit.sphere < 0 ? (float3)(0, 1, 0)
                                       : normalize(point - unpack(spheres[hit.sphere].centre));
        Material material = hit.sphere < 0 ? floor_at(point) : spheres[hit.sphere].material;
        Ray to_sun = {point + NEAR * normal, sun};
        Ray mirrored = {to_sun.origin, ray.direction - 2 * dot(ray.direction, normal) * normal};
        float lit = nearest(to_sun, spheres, view->sphere_count).sphere < 0;
        float3 surface =
            unpack(material.colour) * (0.15f + 0.85f * lit * max(dot(normal, sun), 0.0f));
        float clarity = exp(-0.0008f * hit.distance * hit.distance);

        colour += weight * (1 - clarity) * sky(ray.direction);
        colour += weight * clarity *
                  ((1 - material.mirror) * surface +
                   lit * pown(max(dot(mirrored.direction, sun), 0.0f), 200));
        weight *= clarity * material.mirror;
        ray = mirrored;
    }
    return colour + weight * sky(ray.direction);
}

kernel void render(global uchar4 *pixels, global const Sphere *spheres, View view) {
    float2 size = (float2)(get_global_size(0), get_global_size(1));
    float2 pixel = (float2)(get_global_id(0), get_global_id(1));
    float3 forward = normalize(unpack(view.target) - unpack(view.eye));
    float3 right = normalize(cross(forward, (float3)(0, 1, 0)));
    float3 down = cross(forward, right);

    float3 sum = 0;
    for (int i = 0; i < SAMPLES * SAMPLES; i++) {
        float2 within = ((float2)(i % SAMPLES, i / SAMPLES) + 0.5f) / SAMPLES;
        float2 screen = view.spread * (pixel + within - size / 2) / size.y;
        Ray ray = {unpack(view.eye), normalize(forward + screen.x * right + screen.y * down)};
        sum += trace(ray, spheres, &view);
    }
    float3 encoded = 255 * sqrt(sum / (SAMPLES * SAMPLES));
    pixels[get_global_id(1) * get_global_size(0) + get_global_id(0)] =
        (uchar4)(convert_uchar3_sat_rte(encoded), (uchar)255);
}
