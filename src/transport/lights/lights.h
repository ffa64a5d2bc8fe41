/* Samples lights for next-event estimation, and gives the MIS weights of the light that paths hit. */
#ifndef KILN_TRANSPORT_LIGHTS_LIGHTS_H
#define KILN_TRANSPORT_LIGHTS_LIGHTS_H

#include "transport/lights/emitters.h"
#include "transport/lights/environment.h"
#include "transport/lights/spheres.h"
#include "transport/scene.h"

KILN_FN LightSample sample_sun(const Sun *sun, Vec2 u) {
    LightSample sample = {splat3(sun->toward), splat(FAR), splat_spectrum(sun->weight), splat(sun->pdf)};
    if (sun->versine > 0) {
        Frame frame = frame_around(sample.direction);
        sample.direction = from_frame(&frame, polar_direction(sun->versine * u.x, u.y));
    }
    return sample;
}

KILN_STAGE LightSample sample_among_distant_lights(const Lights *lights, Vec2 u, Mask active) {
    LightSample sample = no_light();
    DiscreteSample light = sample_discrete(&lights->distant, splat_int(0), u.x, active);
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

/* The suns come first, and then the maps. */
KILN_FN SeenLight distant_light_toward(const Lights *lights, int32_t index, Vec3 direction, Mask active) {
    if (index >= lights->sun_count)
        return map_toward(&lights->maps[index - lights->sun_count], direction, active);
    const Sun *sun = &lights->suns[index];
    Mask seen = active & (versine_between(direction, splat3(sun->toward)) < sun->versine);
    SeenLight light = {black_unless(seen, splat_spectrum(sun->radiance)), zero_unless(seen, splat(sun->pdf))};
    return light;
}

/* The radiance that a path sees as it leaves the scene, times its MIS weights. */
KILN_FN Spectrum distant_radiance(const Lights *lights, Vec3 direction, Floats inverse_pdf, Mask active) {
    Spectrum radiance = splat_spectrum(lights->constant_sky);
    for (int32_t i = 0; i < lights->sun_count + lights->map_count; i++) {
        SeenLight light = distant_light_toward(lights, i, direction, active);
        if (any(has_light(light.radiance)))
            radiance = spectrum_add_scaled(radiance, light.radiance, mis_weight(inverse_pdf * light.pdf));
    }
    return radiance;
}

/* The sphere around a node's lights. */
typedef struct {
    Vec3 centre;
    Floats squared_radius;
} LightSphere;

KILN_FN LightSphere light_sphere(const Lights *lights, Ints node, Mask active) {
    Words words = GATHER_WORDS(lights->nodes, centre, node, active);
    LightSphere sphere = {vec3_of_words(words, 0), words.word[3]};
    return sphere;
}

KILN_FN LightSphere splat_light_sphere(const LightNode *node) {
    LightSphere sphere = {splat3(node->centre), splat(node->squared_radius)};
    return sphere;
}

KILN_FN Floats squared_distance_to(LightSphere sphere, Vec3 from) {
    return maximum(dot(sub(sphere.centre, from), sub(sphere.centre, from)), sphere.squared_radius);
}

/* What a light is chosen for: a point, or a stretch of a ray. */
typedef struct {
    Vec3 from, direction;
    Floats length;
    bool is_stretch;
} LightContext;

KILN_FN LightContext context_at(Vec3 from) {
    LightContext context = {from, from, splat(0), false};
    return context;
}

/* What a light's power is divided by: the squared distance from a point, or the distance from a stretch.
 */
KILN_FN Floats falloff(LightSphere sphere, const LightContext *context) {
    if (!context->is_stretch) return squared_distance_to(sphere, context->from);
    Floats nearest =
        minimum(positive_part(dot(sub(sphere.centre, context->from), context->direction)), context->length);
    return square_root(squared_distance_to(sphere, along(context->from, context->direction, nearest)));
}

/* The chance of going from a node to its first child. It is bounded, because a bright light may be hidden. */
KILN_FN Floats first_child_chance(const Lights *lights, Ints node, const LightContext *context, Mask active) {
    const LightNode *nodes = lights->nodes;
    Floats share, first, second;
    if (any(active & (node > 1))) {
        share = GATHER_FIELD(nodes, first_share, node, active);
        first = falloff(light_sphere(lights, 2 * node, active), context);
        second = falloff(light_sphere(lights, 2 * node + 1, active), context);
    } else {
        share = splat(nodes[1].first_share);
        first = falloff(splat_light_sphere(&nodes[2]), context),
        second = falloff(splat_light_sphere(&nodes[3]), context);
    }
    return clamp(share * second / lerp(first, second, share), 0.02f, 0.98f);
}

KILN_FN DiscreteSample choose_local_light(const Lights *lights, const LightContext *context, Floats u,
                                          Mask active) {
    DiscreteSample choice = {splat_int(1), splat(1), u};
    for (Mask open; any(open = active & (choice.index < lights->local_count));) {
        Floats first = first_child_chance(lights, choice.index, context, open);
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
    LightContext context = context_at(from);
    Floats chance = splat(1);
    for (Mask open; any(open = active & (node > 1)); node >>= 1) {
        Floats first = first_child_chance(lights, node >> 1, &context, open);
        chance *= pick(open, pick(has_flag(node, 1), 1.0f - first, first), splat(1));
    }
    return chance;
}

/* The choice's `rest` and `v` place the sample on the light. */
KILN_FN LightSample sample_chosen_light(const Scene *scene, Vec3 from, DiscreteSample light, Floats v,
                                        Mask active) {
    const Lights *lights = &scene->lights;
    LightSample sample = no_light();
    Vec2 u = vec2(light.rest, v);
    Mask rest = active;
    if (lights->has_spheres) {
        Ints emitter = light.index - lights->local_count;
        Ints flags = GATHER_AFTER_SPECTRUM(lights->emitters, emission, emitter, active);
        Spectrum emission = GATHER_SPECTRUM(lights->emitters, emission, emitter, active);
        rest = and_not(active, has_flag(flags, EMITTER_IS_SPHERE));
        SphereView view = view_node(lights, light.index, flags, from, active);
        sample = sample_sphere(&view, emission, ROUNDING * total(absolute3(from)), u);
    }
    while (any(rest)) {
        int32_t node = first_value(light.index, rest);
        Mask same = rest & (light.index == node);
        const Emitter *emitter = &lights->emitters[node - lights->local_count];
        sample = pick_light(same, sample_shape(&scene->geometry, emitter, from, u, same), sample);
        rest = and_not(rest, same);
    }
    sample.weight = spectrum_scale(sample.weight, 1.0f / light.chance);
    sample.pdf = pick(sample.pdf < FAR, sample.pdf * light.chance, sample.pdf);
    return sample;
}

/* One of the points and emitting shapes, whose node goes in `*node` unless that is NULL. There must be one:
 * see Lights.local_count. */
KILN_STAGE LightSample sample_local_light(const Scene *scene, Vec3 from, Vec2 u, Mask active, Ints *node) {
    LightContext context = context_at(from);
    DiscreteSample light = choose_local_light(&scene->lights, &context, u.x, active);
    if (node) *node = light.index;
    return sample_chosen_light(scene, from, light, u.y, active);
}

/* The density with which sample_local_light gives the point of the surface at `distance`. */
KILN_STAGE Floats local_light_pdf(const Scene *scene, const Surface *surface, Vec3 from, Vec3 direction,
                                  Floats distance, Mask active) {
    const Lights *lights = &scene->lights;
    Ints nodes = pick_int(active, surface->emitter, splat_int(0));
    Floats pdf = splat(0);
    Mask rest = nodes > 0;
    if (lights->has_spheres) {
        Ints flags = GATHER_INT_FIELD(lights->emitters, flags, nodes - lights->local_count, rest);
        SphereView view = view_node(lights, nodes, flags, from, rest);
        pdf = sphere_pdf(&view, surface->flags, dot(surface->point.normal, direction) < 0.0f);
        rest = and_not(rest, has_flag(flags, EMITTER_IS_SPHERE));
    }
    while (any(rest)) {
        int32_t node = first_value(nodes, rest);
        const Emitter *emitter = &lights->emitters[node - lights->local_count];
        const Shape *same = &scene->geometry.shapes[emitter->shape];
        pdf = pick(nodes == node, shape_pdf(same, emitter, from, direction, distance, surface->point.normal),
                   pdf);
        rest = and_not(rest, nodes == node);
    }
    return at_most(pdf, FAR) * local_light_chance(lights, nodes, from, nodes > 0);
}

#endif
