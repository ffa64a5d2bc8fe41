/* Chooses and samples lights, and weighs the light that paths find by themselves. */
#ifndef KILN_TRANSPORT_LIGHTS_LIGHTS_H
#define KILN_TRANSPORT_LIGHTS_LIGHTS_H

#include "transport/lights/emitters.h"
#include "transport/lights/environment.h"
#include "transport/scene.h"

KILN_FN LightSample sample_sun(const Sun *sun, Vec2 u) {
    LightSample sample = {splat3(sun->toward), splat(FAR), splat3(sun->weight), splat(sun->pdf)};
    if (sun->versine > 0) {
        Frame frame = frame_around(sample.direction);
        sample.direction = from_frame(&frame, polar_direction(sun->versine * u.x, u.y));
    }
    return sample;
}

KILN_STAGE LightSample sample_among_distant_lights(const Lights *lights, Vec2 u, Mask active) {
    LightSample sample = no_light();
    Choice light = choose(&lights->distant, splat_int(0), u.x, active);
    u.x = light.rest;
    for (Mask rest = active; any(rest);) {
        int32_t index = first_value(light.index, rest);
        Mask same = rest & (light.index == index);
        sample = pick_light(same,
                            index < lights->sun_count
                                ? sample_sun(&lights->suns[index], u)
                                : sample_map(&lights->maps[index - lights->sun_count], u, same),
                            sample);
        rest = and_not(rest, same);
    }
    return sample;
}

/* One of the suns and maps, chosen by its power. There must be one: see Lights.distant_count. */
KILN_FN LightSample sample_distant_light(const Lights *lights, Vec2 u, Mask active) {
    if (lights->distant.count > 1) return sample_among_distant_lights(lights, u, active);
    return lights->sun_count ? sample_sun(lights->suns, u) : sample_map(lights->maps, u, active);
}

/* A path's share of all that it sees as it leaves the scene. */
KILN_FN Rgb distant_radiance(const Lights *lights, Vec3 direction, Floats light_odds, Mask active) {
    Rgb radiance = splat3(lights->constant_sky);
    for (int32_t i = 0; i < lights->sun_count; i++) {
        const Sun *sun = &lights->suns[i];
        Mask seen = active & (versine_between(direction, splat3(sun->toward)) < sun->versine);
        if (any(seen))
            radiance =
                along(radiance, splat3(sun->radiance), zero_unless(seen, light_share(light_odds * sun->pdf)));
    }
    for (int32_t i = 0; i < lights->map_count; i++)
        radiance = add(radiance, map_radiance(&lights->maps[i], direction, light_odds, active));
    return radiance;
}

KILN_FN Floats node_importance(const Lights *lights, Ints node, Vec3 from, Mask active) {
    Words ball = GATHER_WORDS(lights->nodes, centre, node, active);
    Vec3 offset = sub(vec3_of_words(ball, 0), from);
    return GATHER_FIELD(lights->nodes, power, node, active) / maximum(dot(offset, offset), ball.word[3]);
}

/* The chance of going from a node to its first child. The limits are for a bright light that is hidden. */
KILN_FN Floats first_child_chance(const Lights *lights, Ints node, Vec3 from, Mask active) {
    Floats first = node_importance(lights, 2 * node, from, active);
    return clamp(first / (first + node_importance(lights, 2 * node + 1, from, active)), 0.02f, 0.98f);
}

KILN_FN Choice choose_local_light(const Lights *lights, Vec3 from, Floats u, Mask active) {
    Choice choice = {splat_int(1), splat(1), u};
    for (Mask open; any(open = active & (choice.index < lights->local_count));) {
        Floats first = first_child_chance(lights, choice.index, from, open);
        Mask second = choice.rest >= first;
        Floats chance = pick(open, pick(second, 1.0f - first, first), splat(1));
        choice.rest = minimum((choice.rest - zero_unless(open & second, first)) / chance, splat(BELOW_ONE));
        choice.chance *= chance;
        choice.index =
            pick_int(open, 2 * choice.index + pick_int(second, splat_int(1), splat_int(0)), choice.index);
    }
    return choice;
}

KILN_FN Floats local_light_chance(const Lights *lights, Ints node, Vec3 from, Mask active) {
    Floats chance = splat(1);
    for (Mask open; any(open = active & (node > 1)); node >>= 1) {
        Floats first = first_child_chance(lights, node >> 1, from, open);
        chance *= pick(open, pick(has_flag(node, 1), 1.0f - first, first), splat(1));
    }
    return chance;
}

/* It stops short, so that a light that lies on a surface is not in that surface's shadow. */
KILN_FN LightSample sample_point(Float3 position, Float3 intensity, Vec3 from) {
    Vec3 offset = sub(splat3(position), from);
    Floats squared = dot(offset, offset), distance = square_root(squared);
    LightSample sample = {scale(offset, 1.0f / distance), distance * (1 - 20 * ROUNDING),
                          scale(splat3(intensity), 1.0f / squared), splat(FAR)};
    return pick_light(squared > 1e-30f, sample, no_light());
}

/* One of the points and emitting shapes. There must be one: see Lights.local_count. */
KILN_STAGE LightSample sample_local_light(const Scene *scene, Vec3 from, Vec2 u, Mask active) {
    const Lights *lights = &scene->lights;
    LightSample sample = no_light();
    Choice light = choose_local_light(lights, from, u.x, active);
    u.x = light.rest;
    for (Mask rest = active; any(rest);) {
        int32_t node = first_value(light.index, rest);
        Mask same = rest & (light.index == node);
        const Emitter *emitter = &lights->emitters[node - lights->local_count];
        sample =
            pick_light(same,
                       emitter->shape < 0 ? sample_point(lights->nodes[node].centre, emitter->intensity, from)
                                          : sample_shape(&scene->geometry, emitter, from, u, same),
                       sample);
        rest = and_not(rest, same);
    }
    sample.weight = scale(sample.weight, 1.0f / light.chance);
    sample.pdf = pick(sample.pdf < FAR, sample.pdf * light.chance, sample.pdf);
    return sample;
}

/* The density with which sample_local_light gives the point of the surface at `distance`. */
KILN_STAGE Floats local_light_pdf(const Scene *scene, const Surface *surface, Vec3 from, Vec3 direction,
                                  Floats distance, Mask active) {
    const Lights *lights = &scene->lights;
    Ints nodes = pick_int(active, surface->emitter, splat_int(0));
    Floats pdf = splat(0), cosine = dot(surface->spot.normal, direction);
    for (Mask rest = nodes > 0; any(rest);) {
        int32_t node = first_value(nodes, rest);
        const Emitter *emitter = &lights->emitters[node - lights->local_count];
        const Shape *same = &scene->geometry.shapes[emitter->shape];
        pdf = pick(nodes == node, shape_pdf(same, emitter, from, direction, distance, cosine), pdf);
        rest = and_not(rest, nodes == node);
    }
    return minimum(pdf, splat(FAR)) * local_light_chance(lights, nodes, from, nodes > 0);
}

#endif
