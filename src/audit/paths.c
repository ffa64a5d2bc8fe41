#include "audit/paths.h"

#include "audit/flight.h"
#include "transport/camera.h"
#include "transport/geometry/camera_regions.h"
#include "transport/media/volumes.h"
#include "transport/shadow_crossing.h"
#include "transport/surface_event.h"
#include "transport/variance/direct_beam.h"
#include "transport/volume_event.h"

enum { MOST_EVENTS = 64 };
static const float CONE_VERSINE = 0.0152f;  /* 1 - cos 10 degrees */
static const float CONE = 2 * PI * 0.0152f; /* steradians */
static const float RARE = 1.0f / AUDIT_CLASS_RATIO;

AuditScene audit_scene(const Scene *scene) {
    AuditScene both = {scene, *scene};
    Lights *lights = &both.unlit.lights;
    lights->distant_count = lights->local_count = lights->are_bounded = 0;
    lights->sun_behind_windows = NULL;
    return both;
}

Path audit_path(const Scene *scene, const View *view, float light_path_rate, Vec2 at, Random name) {
    Path path = {.ray = {.throughput = grey(1), .random = name}};
    path.sobol.scramble = random_bits(&path.ray.random);
    Vec2 lens = uniform2(&path.ray.random);
    if (!camera_ray(&view->camera, at, lens, &path.ray.origin, &path.ray.direction))
        path.ray.throughput = grey(0);
    if (has_light_paths(scene)) start_path_ends(scene, view, light_path_rate, at, lens, &path, true);
    Mask too_nested = false; /* the passes refuse that */
    if (stack_depth(scene))
        path.medium_stack = medium_stack_at_camera(&scene->geometry, view, &path.ray, &too_nested);
    return path;
}

/* `light` is a mean, and `size` what a sample of the passes brings when it does find that light. */
static void add_light(RareLight *sums, double light, double size) {
    if (!(light > 0 && isfinite(light * size))) return;
    sums->light += light;
    sums->squares += light * size;
    sums->count++;
}

static void record(RareLight classes[AUDIT_CLASSES], float rarity, double light, double size) {
    if (rarity > 0 && rarity < RARE)
        add_light(&classes[(int)fminf(logf(rarity) / logf(RARE), AUDIT_SAMPLED_CLASS) - 1], light, size);
}

typedef struct {
    bool goes_on, scattered;
    float lobe; /* one over the density of the new direction, in steradians; 0 if it is specular */
    Spectrum emitted;
} Meeting;

static Meeting meet_surface(const AuditScene *scene, Path *path) {
    ShadowRay distant, local;
    Mask too_nested;
    int32_t bounces = path->surface_bounces;
    Meeting meeting;
    path->inverse_pdf = fminf(path->inverse_pdf, 0); /* no local light was sampled */
    meeting.goes_on =
        surface_event(&scene->unlit, path, true, &meeting.emitted, &distant, &local, &too_nested) &&
        !too_nested;
    meeting.scattered = meeting.goes_on && path->surface_bounces > bounces;
    meeting.lobe = is_in_chain(path) ? 0 : fmaxf(path->inverse_pdf, 0);
    return meeting;
}

static bool is_wide(Meeting meeting) { return meeting.scattered && meeting.lobe >= RARE * CONE; }

/* What is left of the path's throughput when it has gone straight to the light. */
static Spectrum shadowed(const Scene *scene, Path path, const LightSample *light) {
    Ray *ray = &path.ray;
    ray->direction = light->direction, ray->length = light->distance;
    for (int event = 0; event < MOST_EVENTS; event++) {
        float reach = ray->length;
        find_surface(scene, ray, &path.medium_stack, reach, &path.hit, true);
        attenuate_exactly(scene, ray, path.hit, &path.medium_stack);
        if (path.hit.shape < 0) return ray->throughput;
        if (!cross_null_interface(scene, ray, &path.medium_stack, &path.hit, reach, 0, true).crossed) break;
    }
    return grey(0);
}

static bool is_within(Vec3 direction, const Sun *sun, float versine) {
    return versine_between(direction, splat3(sun->toward)) < versine;
}

/* Whether a path that leaves through a window toward the sun also arrives there. */
static bool reaches_sun(const AuditScene *scene, const Sun *sun, Path path) {
    path.ray.direction = splat3(sun->toward);
    for (int event = 0; event < MOST_EVENTS; event++) {
        find_surface(&scene->unlit, &path.ray, &path.medium_stack, FAR, &path.hit, true);
        if (path.hit.shape < 0) return event > 0 && is_within(path.ray.direction, sun, sun->versine);
        if (event == 0 && !(scene->unlit.geometry.shapes[path.hit.shape].flags & SHAPE_WINDOW)) break;
        Meeting meeting = meet_surface(scene, &path);
        if (!meeting.goes_on || is_wide(meeting)) break;
    }
    return false;
}

/* Where a path last scattered widely. */
typedef struct {
    Path path; /* as it left */
    bool on_surface;
} Receiver;

/* The passes aim at the sun behind windows, and so find it if the glass does not turn the light. */
static bool is_aimed_at(const AuditScene *scene, const Receiver *receiver, Vec3 toward) {
    enum { TRIES = 16 }; /* glass may also reflect a path */
    const Sun *sun = scene->lit->lights.sun_behind_windows;
    if (!sun || !receiver->on_surface || !is_within(toward, sun, 2 * sun->versine) ||
        !is_within(receiver->path.ray.direction, sun, 2 * CONE_VERSINE))
        return false;
    Path path = receiver->path;
    for (int i = 0; i < TRIES; i++) {
        path.sobol.scramble = random_bits(&path.ray.random);
        if (reaches_sun(scene, sun, path)) return true;
    }
    return false;
}

/* The radiance that a lamp reflects, over what it emits. Glass around it can focus its own light back onto
 * it, and manifold sampling finds only what it emits. What light paths find does not count. */
static float reflected_share(const AuditScene *scene, Path path, Vec3 toward) {
    enum { EVENTS = 16 };
    float emitted = 0, reflected = 0;
    path.ray.direction = toward, path.ray.throughput = grey(1);
    for (int event = 0; event < EVENTS; event++) {
        find_surface(&scene->unlit, &path.ray, &path.medium_stack, FAR, &path.hit, true);
        if (path.hit.shape < 0) break;
        path.chain.is_open = false;
        Path alone = path;
        alone.ends.camera_end = 0;
        Meeting meeting = meet_surface(scene, &path);
        if (emitted > 0)
            reflected += spectrum_sum(meeting.emitted);
        else
            emitted = spectrum_sum(meet_surface(scene, &alone).emitted);
        if (!meeting.goes_on) break;
    }
    return emitted > 0 ? reflected / emitted : 0;
}

/* The share of a light sample that is not left to the light paths. */
static float camera_share_of(const Scene *scene, const Path *path, const LightSample *light) {
    if (!has_light_paths(scene)) return 1;
    const PathEnds *ends = &path->ends;
    LightEnd end = sampled_light_end(scene, light, path->ray.origin);
    if (ends->is_chained)
        end = behind_chain(scene, end, light->distance >= FAR,
                           sub(along(path->ray.origin, light->direction, light->distance), ends->receiver));
    return camera_share(scene, ends->camera_end * ends->pdf, end, ends->pdf, path->ray.bounces);
}

/* Path space regularisation (Kaplanyan and Dachsbacher, 2013): the lobe is widened to a cone, which a sample
 * of the light can then fall into. Of the paths in that cone, the share `rarity` find the light. */
static void connect_blurred(const AuditScene *scene, const Receiver *receiver, const Path *path, float lobe,
                            LightSample light, RareLight classes[AUDIT_CLASSES]) {
    if (!(versine_between(path->ray.direction, light.direction) < CONE_VERSINE &&
          spectrum_max(light.weight) > 0))
        return;
    float light_angle = light.pdf < FAR ? 1 / light.pdf : 0, rarity = (light_angle + lobe) / CONE;
    if (rarity >= RARE || is_aimed_at(scene, receiver, light.direction)) return;
    double mean = spectrum_dot(shadowed(scene->lit, *path, &light), light.weight) / CONE;
    double size = spectrum_dot(path->ray.throughput, light.weight) / CONE; /* times the rarity */
    float share = camera_share_of(scene->lit, path, &light);
    ChainJacobian jacobian = chain_jacobian(path, 1 / light.distance);
    bool sampled =
        light_angle > 0 ? manifold_density(&jacobian) > 0 : !scene->lit->lights.omit_point_caustics;
    if (!(is_in_chain(path) && sampled)) {
        record(classes, rarity, share * mean, share * size / rarity);
        return;
    }
    /* Manifold sampling finds the chain, so the light has only to fall into the receiver's lobe. */
    float found = (light_angle + path->chain.inverse_pdf) / CONE;
    record(classes, found, share * mean, share * size / found);
    if (light_angle == 0) return;
    add_light(&classes[AUDIT_SAMPLED_CLASS], mean, size / rarity);
    if (light.distance < FAR && mean > 0)
        record(classes, rarity, mean * reflected_share(scene, *path, light.direction), size / rarity);
}

static void connect_to_all(const AuditScene *scene, const Receiver *receiver, Path *path, float lobe,
                           RareLight classes[AUDIT_CLASSES]) {
    const Lights *lights = &scene->lit->lights;
    Vec2 u = uniform2(&path->ray.random);
    if (lights->distant_count)
        connect_blurred(scene, receiver, path, lobe, sample_distant_light(lights, u, true), classes);
    if (lights->local_count)
        connect_blurred(scene, receiver, path, lobe,
                        sample_local_light(scene->lit, path->ray.origin, u, true, NULL), classes);
}

static bool scatter_in(const Scene *scene, Path *path, int32_t medium) {
    if (path->ray.bounces >= scene->max_bounces) return false;
    Scatterer scatterer = scatterer_of(&scene->media, medium, true);
    move_to_collision(scene, &path->ray, &path->medium_stack, &scatterer, true);
    scatter_path(scene, path, &scatterer.phase, true);
    return spectrum_max(path->ray.throughput) > 0;
}

bool audit_caustics(const AuditScene *scene, Path path, RareLight classes[AUDIT_CLASSES]) {
    const Scene *unlit = &scene->unlit;
    Receiver receiver = {0};
    bool receives = false;
    for (int event = 0; event < MOST_EVENTS; event++) {
        find_surface(unlit, &path.ray, &path.medium_stack, FAR, &path.hit, true);
        int32_t medium = fly_to_collision(unlit, &path.ray, path.hit, &path.medium_stack);
        if (medium >= 0) {
            if (!scatter_in(scene->lit, &path, medium)) break;
            receives = true, receiver.on_surface = false;
            continue;
        }
        if (path.hit.shape < 0) break;
        Meeting meeting = meet_surface(scene, &path);
        if (!meeting.goes_on) break;
        if (is_wide(meeting))
            receives = true, receiver = (Receiver){path, true};
        else if (receives && meeting.scattered)
            connect_to_all(scene, &receiver, &path, meeting.lobe, classes);
    }
    return receives;
}

/* The chance that a path of the passes flies the whole length. Its throughput takes the rest. */
static float chance_of_passing(const Scene *scene, Path *path) {
    Ray ray = path->ray;
    ray.throughput = grey(1);
    attenuate_exactly(scene, &ray, path->hit, &path->medium_stack);
    int32_t medium = stack_depth(scene) ? medium_within(scene, path->medium_stack, true) : -1;
    float chance =
        medium >= 0 && only_absorbs(&scene->media, medium, true) ? 1 : spectrum_max(ray.throughput);
    path->ray.throughput = spectrum_mul(path->ray.throughput, spectrum_scale(ray.throughput, 1 / chance));
    return chance;
}

void audit_unscattered(const AuditScene *scene, Path path, RareLight classes[AUDIT_CLASSES]) {
    const Scene *unlit = &scene->unlit;
    float chance = 1;
    double beam = spectrum_sum(split_direct_beam(scene->lit, &path, true));
    for (int event = 0; event < MOST_EVENTS; event++) {
        find_surface(unlit, &path.ray, &path.medium_stack, FAR, &path.hit, true);
        bool escapes = path.hit.shape < 0;
        Spectrum sky =
            distant_radiance(&unlit->lights, path.ray.direction, fminf(path.inverse_pdf, 0), escapes);
        if (escapes && spectrum_max(sky) == 0 && beam == 0) return;
        chance *= chance_of_passing(unlit, &path);
        if (!(chance > 1e-30f)) return;
        if (escapes && path.inverse_pdf < 0 && chance < RARE)
            add_light(&classes[AUDIT_SAMPLED_CLASS], chance * beam, beam);
        Meeting meeting = escapes ? (Meeting){.emitted = spectrum_mul(path.ray.throughput, sky)}
                                  : meet_surface(scene, &path);
        record(classes, chance, (double)chance * spectrum_sum(meeting.emitted),
               spectrum_sum(meeting.emitted));
        if (!meeting.goes_on || is_wide(meeting)) return;
    }
}
