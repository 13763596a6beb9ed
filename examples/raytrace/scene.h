/* The structs that raytrace.cl gets its declarations of. */
#ifndef SCENE_H
#define SCENE_H

#include <anygpu/anygpu.h>

typedef struct {
    float x, y, z;
} Vec3;
AG_DESCRIBE(Vec3, AG_FIELD(x), AG_FIELD(y), AG_FIELD(z));

typedef struct {
    Vec3 colour;
    float mirror;
} Material;
AG_DESCRIBE(Material, AG_STRUCT(colour, Vec3), AG_FIELD(mirror));

typedef struct {
    Vec3 centre;
    float radius;
    Material material;
} Sphere;
AG_DESCRIBE(Sphere, AG_STRUCT(centre, Vec3), AG_FIELD(radius), AG_STRUCT(material, Material));

typedef struct {
    Vec3 eye, target, sun;
    float spread;
    int32_t sphere_count;
    uint8_t bounces;
} View;
AG_DESCRIBE(View, AG_STRUCT(eye, Vec3), AG_STRUCT(target, Vec3), AG_STRUCT(sun, Vec3),
            AG_FIELD(spread), AG_FIELD(sphere_count), AG_FIELD(bounces));

#endif
