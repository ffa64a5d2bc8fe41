/* Environment maps, in which each texel is constant over its patch of sky. */
#ifndef KILN_TRANSPORT_LIGHTS_ENVIRONMENT_H
#define KILN_TRANSPORT_LIGHTS_ENVIRONMENT_H

#include "transport/geometry/surface.h"
#include "transport/lights/distribution.h"

/* A point of the map, from (0, 0) at its top left to (1, 1), and its direction in the map's space. */
typedef struct {
    Vec2 at;
    Vec3 direction;
    Floats steradians; /* for each unit of the map's area there */
} MapPoint;

KILN_FN MapPoint latitude_longitude_at(Vec2 at) {
    Floats sine, cosine, across, ahead;
    sine_cosine(0.5f * at.y, &sine, &cosine);
    sine_cosine(at.x - 0.5f, &across, &ahead);
    MapPoint point = {at, vec3(sine * across, cosine, -sine * ahead), 2 * PI * PI * absolute(sine)};
    return point;
}

KILN_FN MapPoint latitude_longitude_toward(Vec3 d) {
    Floats sine = square_root(d.x * d.x + d.z * d.z);
    MapPoint point = {vec2(0.5f + arc_tangent(d.x, -d.z) * (0.5f / PI), arc_tangent(sine, d.y) * (1 / PI)), d,
                      2 * PI * PI * sine};
    return point;
}

/* Clarberg's equal-area map: +z is the centre, -z the corners. */
KILN_FN MapPoint octahedral_at(Vec2 at) {
    Floats a = 2.0f * at.x - 1.0f, b = 2.0f * at.y - 1.0f, side = 1.0f - absolute(a) - absolute(b);
    Floats r = 1.0f - absolute(side), across = r * square_root(2.0f - r * r), sine, cosine;
    sine_cosine(0.125f * (1.0f + (absolute(b) - absolute(a)) / maximum(r, splat(1e-20f))), &sine, &cosine);
    MapPoint point = {
        at,
        vec3(times_sign(across * cosine, a), times_sign(across * sine, b), times_sign(1.0f - r * r, side)),
        splat(4 * PI)};
    return point;
}

KILN_FN MapPoint octahedral_toward(Vec3 d) {
    Floats r = square_root((d.x * d.x + d.y * d.y) / (1.0f + absolute(d.z)));
    Floats b = r * arc_tangent(absolute(d.y), absolute(d.x)) * (2 / PI), a = r - b;
    Mask lower = d.z < 0.0f;
    Vec2 at = vec2(times_sign(pick(lower, 1.0f - b, a), d.x), times_sign(pick(lower, 1.0f - a, b), d.y));
    MapPoint point = {vec2(0.5f + 0.5f * at.x, 0.5f + 0.5f * at.y), d, splat(4 * PI)};
    return point;
}

KILN_FN Spectrum map_texel(const EnvironmentMap *map, Ints column, Ints row, Mask active) {
    return spectrum_mul(gather_spectrum(map->texels, SPECTRUM_SAMPLES * (row * map->width + column), active),
                        splat_spectrum(map->colour));
}

/* `stretch` is the length that to_world gives the direction; solid angles shrink by its cube. */
KILN_FN Floats map_pdf(const EnvironmentMap *map, Floats texel_chance, Floats steradians, Floats stretch) {
    return map->chance * (float)map->width * (float)map->height * texel_chance * stretch * square(stretch) /
           maximum(steradians, splat(1e-12f));
}

KILN_STAGE LightSample sample_map(const EnvironmentMap *map, Vec2 u, Mask active) {
    DiscreteSample row = sample_discrete(&map->rows, splat_int(0), u.y, active);
    DiscreteSample column = sample_discrete(&map->columns, row.index, u.x, active);
    Vec2 at = vec2((to_floats(column.index) + column.rest) / (float)map->width,
                   (to_floats(row.index) + row.rest) / (float)map->height);
    MapPoint point = map->octahedral ? octahedral_at(at) : latitude_longitude_at(at);
    Vec3 direction = transform_vector(&map->to_world, point.direction);
    Floats stretch = length(direction),
           pdf = map_pdf(map, row.chance * column.chance, point.steradians, stretch);
    LightSample sample = {scale(direction, 1.0f / stretch), splat(FAR),
                          spectrum_scale(map_texel(map, column.index, row.index, active), 1.0f / pdf), pdf};
    return pick_light(pdf != 0.0f, sample, no_light());
}

KILN_FN Ints texel_at(Floats share, int32_t count) {
    return min_int(to_ints(positive_part(share) * (float)count), splat_int(count - 1));
}

KILN_STAGE SeenLight map_toward(const EnvironmentMap *map, Vec3 direction, Mask active) {
    Vec3 local = transform_vector(&map->to_local, direction);
    Floats stretch = 1.0f / length(local);
    local = scale(local, stretch);
    MapPoint point = map->octahedral ? octahedral_toward(local) : latitude_longitude_toward(local);
    Ints column = texel_at(point.at.x, map->width), row = texel_at(point.at.y, map->height);
    SeenLight light = {map_texel(map, column, row, active), splat(0)};
    if (map->chance == 0) return light;
    Floats chance = discrete_probability(&map->rows, splat_int(0), row, active) *
                    discrete_probability(&map->columns, row, column, active);
    light.pdf = map_pdf(map, chance, point.steradians, stretch);
    return light;
}

#endif
