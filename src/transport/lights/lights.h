/* Chooses and samples lights, and weighs the light that paths find by themselves. */
#ifndef KILN_TRANSPORT_LIGHTS_LIGHTS_H
#define KILN_TRANSPORT_LIGHTS_LIGHTS_H

#include "transport/lights/balls.h"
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

KILN_FN Floats squared_reach(Vec3 centre, Floats squared_radius, Vec3 from) {
    return maximum(dot(sub(centre, from), sub(centre, from)), squared_radius);
}

KILN_FN Floats node_reach(const Lights *lights, Ints node, Vec3 from, Mask active) {
    Words ball = GATHER_WORDS(lights->nodes, centre, node, active);
    return squared_reach(vec3_of_words(ball, 0), ball.word[3], from);
}

/* The chance of going from a node to its first child, by power over squared distance. The limits are for a
 * bright light that is hidden. */
KILN_FN Floats first_child_chance(const Lights *lights, Ints node, Vec3 from, Mask active) {
    const LightNode *nodes = lights->nodes;
    Floats share, first, second;
    if (any(active & (node > 1))) {
        share = GATHER_FIELD(nodes, first_share, node, active);
        first = node_reach(lights, 2 * node, from, active),
        second = node_reach(lights, 2 * node + 1, from, active);
    } else {
        share = splat(nodes[1].first_share);
        first = squared_reach(splat3(nodes[2].centre), splat(nodes[2].squared_radius), from);
        second = squared_reach(splat3(nodes[3].centre), splat(nodes[3].squared_radius), from);
    }
    return clamp(share * second / lerp(first, second, share), 0.02f, 0.98f);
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

/* One of the points and emitting shapes. There must be one: see Lights.local_count. */
KILN_STAGE LightSample sample_local_light(const Scene *scene, Vec3 from, Vec2 u, Mask active) {
    const Lights *lights = &scene->lights;
    LightSample sample = no_light();
    Choice light = choose_local_light(lights, from, u.x, active);
    u.x = light.rest;
    Mask rest = active;
    if (lights->has_balls) {
        Words emitter = GATHER_WORDS(lights->emitters, emission, light.index - lights->local_count, active);
        rest = and_not(active, has_flag(int_word(emitter, 3), EMITTER_IS_BALL));
        BallView view = view_node(lights, light.index, int_word(emitter, 3), from, active);
        sample = sample_ball(&view, vec3_of_words(emitter, 0), ROUNDING * total(absolute3(from)), u);
    }
    while (any(rest)) {
        int32_t node = first_value(light.index, rest);
        Mask same = rest & (light.index == node);
        const Emitter *emitter = &lights->emitters[node - lights->local_count];
        sample = pick_light(same, sample_shape(&scene->geometry, emitter, from, u, same), sample);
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
    Floats pdf = splat(0);
    Mask rest = nodes > 0;
    if (lights->has_balls) {
        Ints flags = GATHER_INT_FIELD(lights->emitters, flags, nodes - lights->local_count, rest);
        BallView view = view_node(lights, nodes, flags, from, rest);
        pdf = ball_pdf(&view, surface->flags, dot(surface->spot.normal, direction) < 0.0f);
        rest = and_not(rest, has_flag(flags, EMITTER_IS_BALL));
    }
    while (any(rest)) {
        int32_t node = first_value(nodes, rest);
        const Emitter *emitter = &lights->emitters[node - lights->local_count];
        const Shape *same = &scene->geometry.shapes[emitter->shape];
        pdf = pick(nodes == node, shape_pdf(same, emitter, from, direction, distance, surface->spot.normal),
                   pdf);
        rest = and_not(rest, nodes == node);
    }
    return minimum(pdf, splat(FAR)) * local_light_chance(lights, nodes, from, nodes > 0);
}

#endif
